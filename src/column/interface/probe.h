// The probe interface. A probe has a value for each batch element, and every rank knows them all.
#ifndef HC_COLUMN_INTERFACE_PROBE_H
#define HC_COLUMN_INTERFACE_PROBE_H

#include "column/interface/layer.h"
#include "column/interface/state.h"

// When in a step a probe is evaluated.
typedef enum { HC_BEFORE_LAYERS, HC_AFTER_LAYERS, HC_AFTER_LEARNING } hc_probe_stage;

enum { HC_MOST_PROBE_SUMS = 3 };

typedef struct {
    hc_type type;
    hc_probe_stage stage;
    // For a probe of a layer: adds the terms of one row to its `sum_count` sums (mpi/sums.h). Runs
    // on many threads at once.
    void (*sum_row)(const hc_probe *probe, const hc_row *row, hc_sum *sums);
    int sum_count;
    // Sets `values`. For a probe of a layer they already hold its first sum, so a type that needs
    // no more leaves this out.
    void (*evaluate)(hc_probe *probe);
    // Writes the lines for the present values.
    void (*report)(hc_probe *probe);
    bool gives_time_scales; // its values are steps for LCA layers
    bool sums_terms;        // other probes may name it as their energyProbe
    bool lacks_value;       // it only writes lines, so no other probe can use it
} hc_probe_type;

struct hc_probe {
    hc_object object;
    hc_layer *target; // NULL for a probe of other probes
    hc_trigger trigger;
    hc_probe *energy; // the probe that this one is a term of
    double coefficient;

    // These are set as probes resolve.
    bool needed_every_step;  // another probe reads it, whatever the trigger says
    bool reads_other_layers; // so it cannot be summed while its target updates
    bool is_remembered;      // a later step reads its values, however old they are by then

    double *values; // for each batch element
    hc_sums sums;   // of its target; the totals are valid during `evaluate` and `report`
    bool row_sums_are_current, awaits_totals;
    hc_state *remembered; // the checkpoint entry of the values, if they cannot be recomputed
    int64_t failures;     // evaluations at which a probe that checks something has found it wrong
};

static inline const hc_probe_type *hc_probe_type_of(const hc_probe *probe) {
    return (const hc_probe_type *)probe->object.type;
}

// Empties the sums, to which each row of the target must then be added once.
void hc_probe_begin_sums(hc_probe *probe);
// An hc_row_work that sums one row of the target. Its context is the probe.
void hc_probe_take_row(void *context, const hc_row *row);

// Whether it is evaluated at the present time.
bool hc_probe_is_due(const hc_probe *probe);

// Refuses a probe without a value that `reader` names in its parameter `param`.
bool hc_probe_check_value(const hc_probe *probe, const hc_object *reader, const char *param);
// Sets the values without writing them. A probe of a layer must have its totals.
void hc_probe_evaluate(hc_probe *probe);
// Leaves an error if any probe has had a failure.
bool hc_probes_have_passed(const hc_column *column);

// For the engine. The last two are collective.
bool hc_probe_allocate(hc_probe *probe);
void hc_sum_due_probes(hc_layer *layer);
// All due probes of layers share one reduction, and the other stages need none.
void hc_evaluate_probes(hc_column *column, hc_probe_stage stage);
// Recomputes the values that a checkpoint does not hold, and writes nothing.
void hc_restore_probes(hc_column *column);

#endif
