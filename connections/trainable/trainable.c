#include "connections/trainable/trainable.h"

#include "base/path.h"
#include "base/text.h"
#include "connections/init/init.h"
#include "io/checkpoint/origins.h"
#include "io/weights/file.h"

#include <limits.h>

#define FIELD(member) HC_FIELD(hc_trainable, member)

const hc_param hc_trainable_tail_params[] = {
    {"useBias", FIELD(has_bias), .number = true, .help = "add a bias for each post feature"},
    {"initBiasFile", FIELD(bias_file), .when = {"useBias", HC_SET},
     .help = "a .npy or PVP file of the initial bias, which is otherwise 0"},
    {"weightInitType", FIELD(initializer), .family = HC_INIT_WEIGHTS, .text = "GlorotUniformWeight",
     .help = "how the weights start; a file is a .npy file, or a PVP file of a run"},
    {"plasticityFlag", FIELD(base.is_plastic), .number = true,
     .help = "false freezes weights and bias; gradients still pass through"},
    HC_INCLUDE(hc_conn_output_params),
    HC_END,
};

bool hc_trainable_resolve(hc_trainable *self) {
    hc_conn *conn = &self->base.conn;
    const hc_geometry *geometry = &self->weights.values.geometry;
    int64_t count = hc_product(hc_element_size(hc_cell_shape(geometry)),
                               hc_element_size(hc_patch_shape(geometry)));
    if (count > INT_MAX)
        return hc_fail_at(&conn->object, NULL, "it would have %.4g weights; the limit is 2^31",
                          (double)count);
    conn->arbors = self->weights.values.arbors = 1;
    conn->weights = &self->weights.values;
    self->bias = hc_feature_parameter(conn->post->domain.shape.nf);
    self->bias.is_bias = true;
    bool is_frozen = !self->base.is_plastic;
    return hc_add_parameter(&conn->object, &self->weights, "_W", is_frozen) &&
           (!self->has_bias || hc_add_parameter(&conn->object, &self->bias, "_bias", is_frozen));
}

// Without useBias the bias is there all the same, as zeros that nothing changes.
bool hc_trainable_allocate(hc_trainable *self) {
    hc_conn *conn = &self->base.conn;
    return hc_conn_add_output(conn, "", conn->weights) && hc_allocate_parameters(&conn->object) &&
           (self->has_bias || hc_weights_allocate(&self->bias.values, &conn->object.column->pool));
}

static bool load(hc_conn *conn, hc_parameter *parameter, const char *param, const char *file) {
    hc_object *object = &conn->object;
    hc_path path = hc_path_expand(file);
    if (hc_is_superseded(object->column, file))
        return true;
    if (hc_has_weight_frames(object->column->grid.all, path.text, &parameter->values))
        return hc_read_weight_file(conn, &parameter->values, param,
                                   parameter->is_bias ? NULL : "frameNumber");
    if (!parameter->is_bias && ((hc_weight_init *)((hc_trainable *)conn)->initializer)->frame > 0)
        return hc_fail_at(object, "frameNumber", "frameNumber must be 0: %s has no frames", file);
    return hc_import_parameter(parameter, path.text) || hc_blame(object, param);
}

bool hc_trainable_initialize(hc_object *object) {
    hc_trainable *self = (hc_trainable *)object;
    hc_conn *conn = &self->base.conn;
    const char *file = ((hc_weight_init *)self->initializer)->file;
    return (hc_is_empty(file) ? self->initializer->type->apply(self->initializer, object)
                              : load(conn, &self->weights, "initWeightsFile", file)) &&
           (hc_is_empty(self->bias_file) ||
            load(conn, &self->bias, "initBiasFile", self->bias_file));
}
