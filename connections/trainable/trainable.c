#include "connections/trainable/trainable.h"

#include "base/path.h"
#include "base/text.h"
#include "column/step/threads.h"
#include "connections/init/init.h"
#include "io/checkpoint/origins.h"
#include "io/weights/file.h"
#include "mpi/sums.h"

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
    hc_column *column = conn->object.column;
    if (self->bias.is_learned &&
        !(self->bias_sums =
              hc_pool_alloc(&column->pool, (int64_t)column->threads * conn->post->domain.shape.nf,
                            sizeof(hc_sum))))
        return false;
    return hc_conn_add_output(conn, "", conn->weights) && hc_allocate_parameters(&conn->object) &&
           (self->has_bias || hc_weights_allocate(&self->bias.values, &column->pool));
}

// Rows without gaps between them are taken as one, since the kernel wants long runs.
static void sum_rows(void *context, int64_t first, int64_t end, int thread) {
    const hc_backward *job = context;
    hc_shape shape = job->post->shape;
    int64_t rows = job->post->stride_b == hc_element_size(shape) ? end - first : 1;
    hc_sum *sums = ((hc_trainable *)job->conn)->bias_sums + (int64_t)thread * shape.nf;
    for (; first < end; first += rows)
        job->conn->object.column->kernels->add_terms(
            HC_VALUES, rows * shape.nx * shape.nf, shape.nf,
            hc_read_at(
                job->post, (int)(first / shape.ny / shape.nz),
                hc_start_of_row((hc_box){.shape = shape}, first % ((int64_t)shape.nz * shape.ny))),
            NULL, sums);
}

void hc_find_bias_gradient(hc_trainable *self, const hc_backward *job) {
    const hc_column *column = job->conn->object.column;
    int64_t features = job->conn->post->domain.shape.nf, count = column->threads * features;
    hc_sum *sums = self->bias_sums;
    if (!sums)
        return;
    memset(sums, 0, (size_t)count * sizeof *sums);
    if (hc_counts_in_sums(&column->grid, job->conn->post->domain))
        hc_parallel_for(column, hc_row_count(job->post->shape), sum_rows, (void *)job);
    for (int64_t i = features; i < count; i++)
        hc_sum_merge(&sums[i % features], &sums[i]);
    hc_reduce_sums(column->grid.all, sums, features);
    for (int64_t f = 0; f < features; f++)
        hc_gradient_of(&self->bias)[f] = job->scale * (float)hc_sum_value(&sums[f]);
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
