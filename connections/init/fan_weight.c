// GlorotUniformWeight and HeNormalWeight, as Keras defines them: scaled by the number of weights
// into and out of a neuron.
#include "base/random.h"
#include "connections/init/init.h"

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

// The generators of neighbouring seeds are correlated, so one serves the whole connection.
static bool fill(hc_conn *conn, double scale, float (*draw)(hc_taus *)) {
    hc_taus generator =
        hc_taus_seeded((uint32_t)hc_scramble(hc_column_take_seeds(conn->object.column, 1), 0));
    float *values = hc_weights_write(conn->weights, 0);
    for (int64_t i = 0; i < conn->arbors * hc_arbor_size(conn->weights); i++)
        values[i] = (float)scale * draw(&generator);
    return true;
}

static double fan_in(const hc_conn *conn) {
    return (double)hc_arbor_size(conn->weights) / conn->post->domain.shape.nf;
}

static double fan_out(const hc_conn *conn) {
    hc_shape senders = hc_cell_shape(&conn->weights->geometry);
    senders.nf = conn->pre->domain.shape.nf;
    return (double)hc_arbor_size(conn->weights) / (double)hc_element_size(senders);
}

static bool apply_glorot(hc_method *method, hc_object *owner) {
    (void)method;
    hc_conn *conn = (hc_conn *)owner;
    return fill(conn, sqrt(6 / (fan_in(conn) + fan_out(conn))), uniform);
}

static bool apply_he(hc_method *method, hc_object *owner) {
    (void)method;
    return fill((hc_conn *)owner, sqrt(2 / fan_in((hc_conn *)owner)), truncated_normal);
}

const hc_method_type hc_glorot_uniform_weight = {
    .type = {"GlorotUniformWeight", HC_INIT_WEIGHTS, "Uniform, up to sqrt(6 / (fan in + fan out)).",
             sizeof(hc_weight_init), .params = hc_weight_init_params},
    .apply = apply_glorot,
};

const hc_method_type hc_he_normal_weight = {
    .type = {"HeNormalWeight", HC_INIT_WEIGHTS,
             "Truncated normal, with deviation sqrt(2 / fan in).", sizeof(hc_weight_init),
             .params = hc_weight_init_params},
    .apply = apply_he,
};
