// The probe interface. A probe has a value for each batch element, and every rank knows them all.
#ifndef HC_COLUMN_PROBE_H
#define HC_COLUMN_PROBE_H

#include "column/layer.h"
#include "column/state.h"

typedef enum { HC_BEFORE_LAYERS, HC_AFTER_LAYERS, HC_AFTER_LEARNING } hc_probe_stage;

typedef struct {
    hc_type type;
    hc_probe_stage stage;
    // For a probe of a layer: its sum over one row's activity. Runs on many threads at once.
    double (*sum_row)(const hc_probe *probe, const hc_row *row);
    // Sets `values`. For a probe of a layer they already hold the sums over all rows of all ranks,
    // and if that is all, it leaves this out.
    void (*evaluate)(hc_probe *probe);
    // Writes the lines for the present values.
    void (*report)(hc_probe *probe);
    bool gives_time_scales, sums_terms;
} hc_probe_type;

struct hc_probe {
    hc_object object;
    hc_layer *target;
    hc_trigger trigger;
    hc_probe *energy; // the probe that this one is a term of
    double coefficient;

    // These are set as probes resolve.
    bool needed_every_step;  // by another probe, whatever the trigger says
    bool reads_other_layers; // so it cannot be summed while its target updates
    bool is_remembered;      // a later step reads its values, however old they are by then

    double *values;
    double *row_sums;
    bool row_sums_are_current;
    hc_state *remembered;
};

static inline const hc_probe_type *hc_probe_type_of(const hc_probe *probe) {
    return (const hc_probe_type *)probe->object.type;
}

// Whether it is evaluated at the present time.
bool hc_probe_is_due(const hc_probe *probe);

// For the engine. The last three are collective.
bool hc_probe_allocate(hc_probe *probe);
void hc_sum_due_probes(hc_layer *layer);
void hc_evaluate_probes(hc_column *column, hc_probe_stage stage);
// Recomputes the values that a checkpoint does not hold, and writes nothing.
void hc_restore_probes(hc_column *column);

#endif
