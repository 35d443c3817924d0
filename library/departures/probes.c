// Where probes depart from PetaVision's.
#include "column/interface/probe.h"
#include "layers/transfer.h"
#include "library/departures/rows.h"

void hc_probe_departures_in_params(const hc_probe *probe) {
    const hc_object *o = &probe->object;
    note(o, value_of(o, "maskLayerName") != 0, "maskLayerName", "ignores maskLayerName");
    note(o,
         is_type(o, "L0NormLCAProbe L1NormLCAProbe FirmThresholdCostFnLCAProbe") &&
             hc_threshold_of(probe->target) && hc_threshold_of(probe->target)->width < 0 &&
             o->index < probe->target->object.index,
         "targetLayer", "overlooks a negative VWidth in a probe that stands before its layer");
    note(o,
         is_type(o, "ColumnEnergyProbe QuotientProbe") && probe->trigger.layer &&
             value_of(o, "textOutputFlag") != 0,
         "triggerLayerName", "writes a column probe's lines at every step, whatever its trigger");
    note(o, hc_probe_type_of(probe)->gives_time_scales && !probe->trigger.layer, NULL,
         "keeps a time scale without a trigger at baseMin");
}

void hc_probe_departures_in_run(const hc_probe *probe) {
    const hc_object *o = &probe->object;
    const hc_layer *target = probe->target;
    if (!target)
        return;
    bool is_norm = hc_find_binding(o, "energyProbe");
    note(o, target->domain.replicated && is_split(o->column), "targetLayer",
         "counts a broadcast layer once for each rank");
    note(o, is_norm && target->history.depth > 1 && target->period > 0 && !target->unchanging,
         "targetLayer", "repeats stale norms of a layer that is read with a delay");
}
