#include "probes/norm.h"

#include "layers/transfer.h"

const hc_param hc_norm_params[] = {
    HC_INCLUDE(hc_layer_probe_params),
    {"maskLayerName", HC_FIELD(hc_norm_probe, mask),
     .help = "count only where this layer's activity is not 0"},
    HC_END,
};

static const hc_param energy_name_params[] = {
    {"energyProbe", HC_FIELD(hc_probe, energy),
     .help = "the ColumnEnergyProbe that it is a term of"},
    HC_END,
};

const hc_param hc_energy_term_params[] = {
    HC_INCLUDE(energy_name_params),
    {"coefficient", HC_FIELD(hc_probe, coefficient), .number = 1, .when = {"energyProbe", HC_SET},
     .help = "its factor in that sum"},
    HC_END,
};

const hc_param hc_lca_norm_params[] = {
    HC_INCLUDE(hc_norm_params),
    HC_INCLUDE(energy_name_params),
    HC_END,
};

static bool resolve_mask(hc_norm_probe *self) {
    hc_probe *probe = &self->text.probe;
    if (!hc_resolve(&self->mask->object))
        return false;
    hc_shape mask = self->mask->domain.shape, target = probe->target->domain.shape;
    probe->reads_other_layers = true;
    hc_layer_read_beside(probe->target, self->mask);
    if (mask.nf == 1)
        mask.nf = target.nf;
    return hc_same_element_shape(mask, target) ||
           hc_fail_at(
               &probe->object, "maskLayerName",
               "maskLayerName = \"%s\" is %s, but needs the size of %s, %s, or that with nf = 1",
               self->mask->object.name,
               hc_format_shape_against(self->mask->domain.shape, target).text,
               probe->target->object.name,
               hc_format_shape_against(target, self->mask->domain.shape).text);
}

bool hc_norm_resolve(hc_object *object) {
    hc_norm_probe *self = (hc_norm_probe *)object;
    const hc_probe *energy = self->text.probe.energy;
    if (energy && !hc_probe_type_of(energy)->sums_terms)
        return hc_fail_at(object, "energyProbe",
                          "energyProbe = \"%s\" names a %s, not a ColumnEnergyProbe",
                          energy->object.name, energy->object.type->keyword);
    return !self->mask || resolve_mask(self);
}

bool hc_lca_thresholds(const hc_object *object, hc_threshold *rule) {
    const hc_layer *target = ((const hc_probe *)object)->target;
    if (!hc_threshold_of(target))
        return hc_fail_at(object, "targetLayer",
                          "targetLayer = \"%s\" needs a transfer function that is set by VThresh",
                          target->object.name);
    *rule = hc_with_rising_ramp(*hc_threshold_of(target));
    return true;
}

// With so many features, a pixel's plain sum is a far cheaper term than each of its values.
enum { MANY_FEATURES = 32, PIXELS_AT_ONCE = 256 };

static void add_magnitudes_by_pixel(const hc_row *row, int features, hc_sum *sum) {
    float terms[PIXELS_AT_ONCE];
    for (int64_t at = 0; at < row->count; at += (int64_t)PIXELS_AT_ONCE * features) {
        int pixels = (int)hc_min64(PIXELS_AT_ONCE, (row->count - at) / features);
        row->kernels->sum_magnitudes(pixels, features, row->activity + at, terms);
        row->kernels->add_terms(HC_VALUES, pixels, 1, terms, NULL, sum);
    }
}

// A count is exact, so it may be taken of any stretch. A type's own sum is taken pixel by pixel.
static void add_stretch(const hc_norm_probe *self, const hc_row *row, int64_t first, int64_t end,
                        hc_sum *sum) {
    const hc_norm_probe_type *type = (const hc_norm_probe_type *)self->text.probe.object.type;
    const float *values = row->activity;
    int features = self->text.probe.target->domain.shape.nf;
    if (type->sum) {
        for (int64_t next = first - first % features; first < end; first = next) {
            next += features;
            hc_sum_add(sum, type->sum(self, hc_min64(next, end) - first, values + first));
        }
    } else if (type->norm == HC_COUNT_ABOVE) {
        hc_sum_add(sum, row->kernels->norm(end - first, values + first, type->norm, self->floor));
    } else if (type->norm == HC_SUM_OF_MAGNITUDES && features >= MANY_FEATURES && !self->mask) {
        add_magnitudes_by_pixel(row, features, sum);
    } else {
        row->kernels->add_terms(type->norm == HC_SUM_OF_SQUARES ? HC_SQUARES : HC_MAGNITUDES,
                                end - first, 1, values + first, NULL, sum);
    }
}

// Adds each stretch of the row in which the mask is not zero.
static void add_unmasked(const hc_norm_probe *self, const hc_row *row, hc_sum *sum) {
    const hc_tensor *activity = hc_published(self->mask, 0);
    const float *mask = hc_row_in(activity, row);
    int64_t count = (int64_t)activity->shape.nx * activity->shape.nf, covered = row->count / count;
    for (int64_t first = 0, end = 0; first < count; first = ++end) {
        while (end < count && mask[end] != 0)
            end++;
        if (end > first)
            add_stretch(self, row, first * covered, end * covered, sum);
    }
}

void hc_norm_sum_row(const hc_probe *probe, const hc_row *row, hc_sum *sum) {
    const hc_norm_probe *self = (const hc_norm_probe *)probe;
    if (self->mask)
        add_unmasked(self, row, sum);
    else
        add_stretch(self, row, 0, row->count, sum);
}

void hc_norm_report(hc_probe *probe) {
    const hc_column *column = probe->object.column;
    long long neurons = hc_element_size(probe->target->domain.shape);
    for (int b = 0; b < column->shape.nb; b++)
        hc_probe_print((hc_text_probe *)probe, b, "%6.3f, %d, %8lld, %f", column->time, b, neurons,
                       probe->values[b]);
}
