#include "connections/normalize/normalize.h"

#define FIELD(member) HC_FIELD(hc_normalizer, member)

const hc_param hc_normalizer_params[] = {
    {"strength", FIELD(strength), .number = 1, .help = "the size that each kernel gets"},
    {"normalizeArborsIndividually", FIELD(each_arbor), .help = "each arbor by itself"},
    {"normalizeOnInitialize", FIELD(at_start), .number = true, .help = "normalise at time 0"},
    {"normalizeOnWeightUpdate", FIELD(after_learning), .number = true,
     .help = "normalise after each update"},
    {"rMinX", FIELD(hole_x), .help = "half the width of a central block that becomes 0"},
    {"rMinY", FIELD(hole_y), .help = "half its height; both must exceed 0.5"},
    {"nonnegativeConstraintFlag", FIELD(nonnegative), .help = "negative weights become 0"},
    {"normalize_cutoff", FIELD(cutoff), .help = "weights below this share of the largest become 0"},
    {"normalizeFromPostPerspective", FIELD(per_post_neuron),
     .help = "multiply strength by the ratio of post to pre neurons"},
    HC_END,
};

const hc_method_type hc_no_normalizer = {
    .type = {"none", HC_NORMALIZER, "Leaves the weights as they are.", .size = sizeof(hc_method)},
};

static bool is_in_hole(float radius, int side, int at) {
    double rim = ceil((side - floor(2.0 * radius)) / 2);
    return at >= rim && at < side - rim;
}

static void clear_centres(const hc_normalizer *self, hc_shape patch, float *values, int64_t count) {
    for (int64_t pixel = 0; pixel < count / patch.nf; pixel++) {
        hc_point at = hc_point_at(patch, pixel);
        if (is_in_hole(self->hole_x, patch.nx, at.x) && is_in_hole(self->hole_y, patch.ny, at.y))
            hc_fill(values + pixel * patch.nf, patch.nf, 0);
    }
}

static void clear_small(float share, float *values, int64_t count) {
    float largest = 0;
    for (int64_t i = 0; i < count; i++)
        largest = fmaxf(largest, fabsf(values[i]));
    for (int64_t i = 0; i < count; i++)
        values[i] = fabsf(values[i]) < share * largest ? 0 : values[i];
}

static void constrain(const hc_normalizer *self, hc_weights *weights) {
    float *values = hc_weights_write(weights, 0);
    int64_t count = weights->arbors * hc_arbor_size(weights);
    if (self->hole_x > 0.5F && self->hole_y > 0.5F)
        clear_centres(self, hc_patch_shape(&weights->geometry), values, count);
    for (int64_t i = 0; self->nonnegative && i < count; i++)
        values[i] = values[i] < 0 ? 0 : values[i];
    if (self->cutoff > 0)
        clear_small(self->cutoff, values, count);
}

static void scale(hc_unit unit, float factor) {
    for (int patch = 0; patch < unit.patches; patch++)
        for (int64_t i = 0; i < unit.size; i++)
            unit.first[patch * unit.stride + i] *= factor;
}

void hc_normalize(hc_normalizer *self, hc_conn *conn,
                  double (*size_of)(const hc_kernels *kernels, hc_unit unit)) {
    const hc_column *column = conn->object.column;
    hc_weights *weights = conn->weights;
    if (column->step == 0 ? !self->at_start : !self->after_learning)
        return;
    constrain(self, weights);
    double target = self->strength;
    if (self->per_post_neuron)
        target *= (double)hc_element_size(conn->post->domain.shape) /
                  (double)hc_element_size(conn->pre->domain.shape);
    hc_unit unit = {hc_weights_write(weights, 0), self->each_arbor ? 1 : weights->arbors,
                    weights->patch_size, hc_arbor_size(weights)};
    int64_t units = weights->kernels * (weights->arbors / unit.patches), left_alone = 0;
    for (int64_t i = 0; i < units; i++, unit.first += unit.size) {
        double size = size_of(column->kernels, unit);
        if (fabs(size) <= self->smallest_size)
            left_alone++;
        else
            scale(unit, (float)(target / size));
    }
    if (left_alone > 0 && !self->has_warned)
        hc_warn_at(
            &conn->object, "normalizeMethod",
            "at t = %g, %lld of %lld kernels are too small to normalise, and stay as they are",
            column->time, (long long)left_alone, (long long)units);
    self->has_warned |= left_alone > 0;
}
