#include "base/random.h"
#include "column/layer.h"

typedef struct {
    hc_method method;
    float min, max;
} uniform_random_v;

static const hc_param params[] = {
    {"minV", HC_FIELD(uniform_random_v, min), .help = "the smallest value"},
    {"maxV", HC_FIELD(uniform_random_v, max), .like = "minV", .number = 1, .help = "the largest"},
    HC_END,
};

// A pixel's generator serves all batch elements in turn, those of other ranks too.
static void fill_pixel(const uniform_random_v *self, hc_layer *layer, hc_point at, uint32_t seed) {
    hc_box tile = layer->tile;
    hc_taus generator = hc_taus_seeded(seed);
    for (int64_t i = 0; i < (int64_t)tile.first_element * tile.shape.nf; i++)
        hc_taus_next(&generator);
    for (int b = 0; b < tile.shape.nb; b++) {
        float *v = hc_tensor_write(&layer->potential) +
                   hc_tensor_offset(&layer->potential, b, at.z, at.y, at.x);
        for (int f = 0; f < tile.shape.nf; f++)
            v[f] = self->min + hc_taus_uniform(&generator) * (self->max - self->min);
    }
}

static bool apply(hc_method *method, hc_object *owner) {
    hc_layer *layer = (hc_layer *)owner;
    hc_shape whole = layer->domain.shape;
    hc_box tile = layer->tile;
    uint32_t first = hc_column_take_seeds(owner->column, hc_shape_size(whole) / whole.nf);
    for (int64_t pixel = 0; pixel < hc_element_size(tile.shape) / whole.nf; pixel++) {
        hc_point at = hc_point_at(tile.shape, pixel);
        int64_t row = (int64_t)at.z * whole.ny + tile.origin.y + at.y;
        fill_pixel((uniform_random_v *)method, layer, at,
                   first + (uint32_t)(row * whole.nx + tile.origin.x + at.x));
    }
    return true;
}

const hc_method_type hc_uniform_random_v = {
    .type = {"UniformRandomV", HC_INIT_V, "Uniform random values.", sizeof(uniform_random_v),
             .params = params},
    .apply = apply,
};
