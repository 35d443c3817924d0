#include "io/npy.h"
#include "layers/samples/layer.h"

typedef struct {
    hc_sample_layer samples;
    hc_npy_reader readers[HC_SAMPLE_SETS];
} npy_layer;

static const hc_param params[] = {
    HC_INCLUDE(hc_sample_params),
    HC_INCLUDE(hc_layer_output_params),
    HC_END,
};

static hc_npy_shape file_shape(hc_domain domain) {
    hc_shape shape = domain.shape;
    if (domain.replicated)
        return (hc_npy_shape){2, {HC_NPY_ANY_SIZE, shape.nf}};
    return (hc_npy_shape){5, {HC_NPY_ANY_SIZE, shape.nz, shape.ny, shape.nx, shape.nf}};
}

static bool open_file(hc_sample_layer *source, hc_sample_set set, const char *path,
                      int64_t *count) {
    hc_npy_reader *reader = &((npy_layer *)source)->readers[set];
    if (!hc_npy_open(reader, path) || !hc_npy_match_shape(reader, file_shape(source->layer.domain)))
        return false;
    source->value_size = hc_max(source->value_size, hc_sample_value_size(reader->type));
    *count = reader->shape.size[0];
    return true;
}

static bool decode(hc_sample_layer *source, hc_sample_set set, int64_t index, hc_slot *slot) {
    return hc_npy_read_sample(&((npy_layer *)source)->readers[set], index, &slot->record,
                              &slot->samples->numbers) ||
           hc_blame(&source->layer.object, hc_sample_path_param(set));
}

static void release(hc_object *object) {
    hc_sample_release(object);
    for (int set = 0; set < HC_SAMPLE_SETS; set++)
        hc_npy_close(&((npy_layer *)object)->readers[set]);
}

const hc_sample_type hc_npy_layer = {
    .layer = {.type = {"NpyLayer", HC_LAYER,
                       "Shows the samples of a .npy file of shape (N, nz, ny, nx, nf), or (N, nf) "
                       "for a broadcast layer.",
                       sizeof(npy_layer), params, hc_sample_resolve, hc_sample_allocate,
                       hc_sample_initialize, .release = release},
              .load = hc_sample_load},
    .open = open_file,
    .decode = decode,
};
