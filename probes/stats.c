#include "probes/stats.h"

#include "base/text.h"

const hc_choice hc_stats_buffers[] = {{"Activity", HC_OF_ACTIVITY},
                                      {"MembranePotential", HC_OF_POTENTIAL},
                                      {"A", HC_OF_ACTIVITY},
                                      {"V", HC_OF_POTENTIAL},
                                      {NULL, 0}};

const hc_param hc_stats_floor_params[] = {
    {"nnzThreshold", HC_FIELD(hc_stats_probe, floor), .help = "count only magnitudes above this"},
    HC_END,
};

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_probe_params),
    {"buffer", HC_FIELD(hc_stats_probe, buffer), .choices = hc_stats_buffers, .text = "Activity",
     .flags = HC_ANY_CASE, .help = "what to measure"},
    HC_INCLUDE(hc_stats_floor_params),
    {"immediateMPIAssembly", HC_FIELD(hc_stats_probe, writes_at_once),
     .help = "write each line to its file at once"},
    HC_END,
};

static bool resolve(hc_object *object) {
    hc_stats_probe *self = (hc_stats_probe *)object;
    const hc_layer *target = self->text.probe.target;
    if (self->buffer == HC_OF_POTENTIAL && !target->potential_owner)
        return hc_fail_at(object, "buffer", "buffer asks for V, but %s is a %s, which has none",
                          target->object.name, target->object.type->keyword);
    // A borrowed V changes whether or not this layer updates.
    self->text.probe.reads_other_layers =
        self->buffer == HC_OF_POTENTIAL && target->potential_owner != target;
    return true;
}

void hc_stats_sum_row(const hc_probe *probe, const hc_row *row, hc_sum *sums) {
    const hc_stats_probe *self = (const hc_stats_probe *)probe;
    const float *values = self->buffer == HC_OF_POTENTIAL ? row->potential : row->activity;
    row->kernels->add_terms(HC_VALUES, row->count, 1, values, NULL, &sums[HC_STATS_VALUES]);
    row->kernels->add_terms(HC_SQUARES, row->count, 1, values, NULL, &sums[HC_STATS_SQUARES]);
    hc_sum_show(&sums[HC_STATS_VALUES], row->count, values);
    hc_sum_add(&sums[HC_STATS_COUNT],
               row->kernels->norm(row->count, values, HC_COUNT_ABOVE, self->floor));
}

hc_statistics hc_statistics_of(const hc_probe *probe, int element) {
    const hc_sum *sums = hc_sums_totals(&probe->sums, element), *values = &sums[HC_STATS_VALUES];
    return (hc_statistics){hc_sum_value(values), hc_sum_value(&sums[HC_STATS_SQUARES]),
                           hc_sum_value(&sums[HC_STATS_COUNT]), hc_sum_least(values),
                           hc_sum_greatest(values)};
}

static void print_line(const hc_stats_probe *self, int element) {
    const hc_probe *probe = &self->text.probe;
    const char *message = hc_is_empty(self->text.message) ? "" : self->text.message;
    bool is_rate = probe->target->sparse && self->buffer == HC_OF_ACTIVITY;
    long long neurons = hc_element_size(probe->target->domain.shape);
    hc_statistics all = hc_statistics_of(probe, element);
    double mean = all.sum / (double)neurons, variance = all.squares / (double)neurons - mean * mean;
    hc_probe_print(&self->text, element,
                   "%s%st==%6.1f b==%d N==%lld Total==%f Min==%f Avg==%f%s Max==%f sigma==%f "
                   "nnz==%.0f",
                   message, message[0] ? ":" : "", probe->object.column->time, element, neurons,
                   all.sum, all.least, is_rate ? 1000 * mean : mean, is_rate ? " Hz (/dt ms)" : "",
                   all.greatest, variance < 0 ? 0 : sqrt(variance), all.count);
}

void hc_stats_report(hc_probe *probe) {
    const hc_stats_probe *self = (hc_stats_probe *)probe;
    for (int b = 0; b < probe->object.column->shape.nb; b++)
        print_line(self, b);
    if (self->writes_at_once)
        hc_probe_flush(&self->text);
}

const hc_probe_type hc_statistics_probe = {
    .type = {"StatsProbe", HC_PROBE, "The sum, extremes, mean and deviation of a layer's A or V.",
             sizeof(hc_stats_probe), params, resolve, .allocate = hc_layer_probe_allocate},
    HC_STATS_OPERATIONS,
};
