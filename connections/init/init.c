#include "connections/init/init.h"

#include "base/text.h"
#include "io/checkpoint/origins.h"
#include "io/npy.h"
#include "io/pvp/weights.h"

const hc_param hc_weight_init_params[] = {
    {"initWeightsFile", HC_FIELD(hc_weight_init, file),
     .help = "a PVP or .npy file to read the weights from, whatever the type"},
    {"frameNumber", HC_FIELD(hc_weight_init, frame), .when = {"initWeightsFile", HC_SET},
     .help = "its frame; -1 is the last"},
    HC_END,
};

static bool load_npy(hc_comm comm, const char *path, hc_weights *weights) {
    hc_shape patch = hc_patch_shape(&weights->geometry);
    int features = weights->geometry.pre_features;
    if (weights->per_neuron || weights->kernels != features || weights->arbors != 1)
        return hc_fail("%s cannot be used: a .npy file holds one arbor of shared weights, of a "
                       "connection whose pre layer is no denser than its post layer",
                       path);
    hc_npy_shape shape = {5, {features, patch.nz, patch.ny, patch.nx, patch.nf}};
    return hc_npy_load(comm, path, shape, hc_weights_write(weights, 0));
}

bool hc_initialize_weights(hc_method *method, hc_conn *conn) {
    const hc_weight_init *init = (hc_weight_init *)method;
    if (hc_is_empty(init->file))
        return method->type->apply(method, &conn->object);
    if (hc_is_superseded(conn->object.column, init->file))
        return true;
    hc_comm all = conn->object.column->grid.all;
    hc_path path = hc_path_expand(init->file);
    if (hc_ends_with(path.text, ".npy") && init->frame != 0)
        return hc_fail_at(&conn->object, "frameNumber",
                          "frameNumber must be 0: a .npy file has no frames");
    return (hc_ends_with(path.text, ".npy")
                ? load_npy(all, path.text, conn->weights)
                : hc_pvp_load_weights(all, path.text, init->frame, conn->weights)) ||
           hc_blame(&conn->object, "initWeightsFile");
}
