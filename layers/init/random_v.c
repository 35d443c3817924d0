// UniformRandomV, DiscreteUniformRandomV and GaussianRandomV.
#include "base/random.h"
#include "column/interface/layer.h"
#include "column/step/threads.h"

typedef struct {
    hc_method method;
    float min, max, mean, deviation, sigma;
    int value_count;
} random_v;

#define FIELD(member) HC_FIELD(random_v, member)

static const hc_param uniform_params[] = {
    {"minV", FIELD(min), .help = "the smallest value"},
    {"maxV", FIELD(max), .like = "minV", .number = 1, .help = "the largest"},
    HC_END,
};

static const hc_param discrete_params[] = {
    HC_INCLUDE(uniform_params),
    {"numValues", FIELD(value_count), .number = 2, HC_AT_LEAST(2),
     .help = "how many values there are, evenly spaced"},
    HC_END,
};

static const hc_param gaussian_params[] = {
    {"meanV", FIELD(mean), .help = "the mean"},
    {"maxV", FIELD(deviation), .number = 1, .help = "the standard deviation"},
    {"sigmaV", FIELD(sigma), .like = "maxV", .flags = HC_UNPRINTED,
     .help = "another name for the standard deviation, which wins over maxV"},
    HC_END,
};

typedef struct {
    const random_v *self;
    float (*draw)(const random_v *self, hc_taus *generator);
    hc_layer *layer;
    uint32_t first_seed;
} filling;

// A pixel's generator serves all batch elements in turn, those of other ranks too.
static void fill_pixels(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const filling *job = context;
    hc_tensor *potential = &job->layer->potential;
    hc_shape whole = job->layer->domain.shape;
    hc_box subdomain = job->layer->subdomain;
    for (int64_t pixel = first; pixel < end; pixel++) {
        hc_point at = hc_point_at(subdomain.shape, pixel);
        int64_t row = (int64_t)(subdomain.origin.z + at.z) * whole.ny + subdomain.origin.y + at.y;
        hc_taus generator = hc_taus_seeded(job->first_seed +
                                           (uint32_t)(row * whole.nx + subdomain.origin.x + at.x));
        for (int64_t i = 0; i < (int64_t)subdomain.first_element * whole.nf; i++)
            job->draw(job->self, &generator);
        for (int b = 0; b < subdomain.shape.nb; b++) {
            float *v = hc_write_at(potential, b, at);
            for (int f = 0; f < whole.nf; f++)
                v[f] = job->draw(job->self, &generator);
        }
    }
}

static bool fill(hc_method *method, hc_object *owner, float (*draw)(const random_v *, hc_taus *)) {
    hc_layer *layer = (hc_layer *)owner;
    hc_column *column = owner->column;
    hc_shape whole = layer->domain.shape;
    filling job = {(random_v *)method, draw, layer,
                   hc_column_take_seeds(column, hc_shape_size(whole) / whole.nf)};
    hc_parallel_for(column, hc_element_size(layer->subdomain.shape) / whole.nf, fill_pixels, &job);
    return true;
}

static float draw_uniform(const random_v *self, hc_taus *generator) {
    return self->min + hc_taus_uniform(generator) * (self->max - self->min);
}

static bool apply_uniform(hc_method *method, hc_object *owner) {
    return fill(method, owner, draw_uniform);
}

const hc_method_type hc_uniform_random_v = {
    .type = {"UniformRandomV", HC_INIT_V, "Uniform random values.", sizeof(random_v),
             .params = uniform_params},
    .apply = apply_uniform,
};

static bool check_discrete(hc_method *method, hc_object *owner) {
    const random_v *self = (random_v *)method;
    return self->max >= self->min ||
           hc_fail_at(owner, "maxV", "maxV = %g is below minV = %g", self->max, self->min);
}

static float draw_discrete(const random_v *self, hc_taus *generator) {
    double level = (double)(((uint64_t)self->value_count * hc_taus_next(generator)) >> 32);
    return (float)(self->min + level * ((double)self->max - self->min) / (self->value_count - 1));
}

static bool apply_discrete(hc_method *method, hc_object *owner) {
    return fill(method, owner, draw_discrete);
}

const hc_method_type hc_discrete_uniform_random_v = {
    .type = {"DiscreteUniformRandomV", HC_INIT_V, "Random picks among evenly spaced values.",
             sizeof(random_v), .params = discrete_params},
    .check = check_discrete,
    .apply = apply_discrete,
};

static bool check_gaussian(hc_method *method, hc_object *owner) {
    (void)owner;
    random_v *self = (random_v *)method;
    self->deviation = self->sigma;
    return true;
}

static float draw_gaussian(const random_v *self, hc_taus *generator) {
    return self->mean + self->deviation * hc_taus_gaussian(generator);
}

static bool apply_gaussian(hc_method *method, hc_object *owner) {
    return fill(method, owner, draw_gaussian);
}

const hc_method_type hc_gaussian_random_v = {
    .type = {"GaussianRandomV", HC_INIT_V, "Normally distributed values.", sizeof(random_v),
             .params = gaussian_params},
    .check = check_gaussian,
    .apply = apply_gaussian,
};
