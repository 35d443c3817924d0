// GlorotUniformWeight and HeNormalWeight, as Keras defines them: scaled by the number of weights
// into and out of a neuron.
#include "connections/init/patches.h"
#include "io/weights/parameter.h"

typedef struct {
    hc_weight_init init;
    float scale;
    float (*draw)(hc_taus *generator);
} fan_weight;

// What is left of a unit normal's deviation when it is cut off at 2.
static const float TRUNCATED_DEVIATION = 0.87962566F;

static float uniform(hc_taus *generator) {
    return 2 * hc_taus_uniform(generator) - 1;
}

static float truncated_normal(hc_taus *generator) {
    for (;;) {
        float value = hc_taus_gaussian(generator);
        if (fabsf(value) <= 2)
            return value / TRUNCATED_DEVIATION;
    }
}

// The generators of neighbouring seeds are correlated, so each only seeds another.
static void fill_patch(const hc_method *method, const hc_patch *patch) {
    const fan_weight *self = (const fan_weight *)method;
    hc_taus generator = hc_taus_seeded((uint32_t)hc_scramble(hc_taus_next(patch->generator), 0));
    for (int64_t i = 0; i < patch->size; i++)
        patch->values[i] = self->scale * self->draw(&generator);
}

// One generator serves all shared weights.
static bool fill(hc_method *method, hc_conn *conn, double scale, float (*draw)(hc_taus *)) {
    fan_weight *self = (fan_weight *)method;
    self->scale = (float)scale;
    self->draw = draw;
    if (conn->weights->per_neuron)
        return hc_draw_patches(method, &conn->object);
    hc_taus generator =
        hc_taus_seeded((uint32_t)hc_scramble(hc_column_take_seeds(conn->object.column, 1), 0));
    float *values = hc_weights_write(conn->weights, 0);
    for (int64_t i = 0; i < conn->arbors * hc_arbor_size(conn->weights); i++)
        values[i] = self->scale * draw(&generator);
    return true;
}

// Keras takes the fans from the last two axes of the weights' array, also where it is transposed.
static double weights_along(const hc_conn *conn, int from_the_end) {
    hc_npy_shape shape = ((const hc_parameter *)conn->object.parameters.items[0])->npy_shape;
    return (double)hc_arbor_size(conn->weights) / (double)shape.size[shape.axes - from_the_end];
}

static double fan_in(const hc_conn *conn) {
    if (conn->object.parameters.count > 0)
        return weights_along(conn, 1);
    hc_geometry back = hc_reverse_geometry(&conn->weights->geometry);
    return (double)hc_element_size(hc_patch_shape(&back));
}

static double fan_out(const hc_conn *conn) {
    if (conn->object.parameters.count > 0)
        return weights_along(conn, 2);
    const hc_geometry *geometry = &conn->weights->geometry;
    return (double)hc_element_size(hc_patch_shape(geometry)) * geometry->filters /
           conn->pre->domain.shape.nf;
}

static bool apply_glorot(hc_method *method, hc_object *owner) {
    hc_conn *conn = (hc_conn *)owner;
    return fill(method, conn, sqrt(6 / (fan_in(conn) + fan_out(conn))), uniform);
}

static bool apply_he(hc_method *method, hc_object *owner) {
    return fill(method, (hc_conn *)owner, sqrt(2 / fan_in((hc_conn *)owner)), truncated_normal);
}

const hc_patch_init_type hc_glorot_uniform_weight = {
    .method.type = {"GlorotUniformWeight", HC_INIT_WEIGHTS,
                    "Uniform, up to sqrt(6 / (fan in + fan out)).", sizeof(fan_weight),
                    .params = hc_weight_init_params},
    .method.apply = apply_glorot,
    .fill = fill_patch,
};

const hc_patch_init_type hc_he_normal_weight = {
    .method.type = {"HeNormalWeight", HC_INIT_WEIGHTS,
                    "Truncated normal, with deviation sqrt(2 / fan in).", sizeof(fan_weight),
                    .params = hc_weight_init_params},
    .method.apply = apply_he,
    .fill = fill_patch,
};
