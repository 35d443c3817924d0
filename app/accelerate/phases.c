// Gives each layer a later phase than its sources, so that one step takes an input all the way to
// the code, its reconstruction and its error. The old column had a whole period for that.
#include "app/accelerate/conversion.h"

#include "app/accelerate/dependence.h"
#include "column/interface/probe.h"

static int phase_after(const hc_conversion *c, const hc_layer *source) {
    return source ? c->phases[source->object.index] + 1 : 0;
}

// The layers that are added for a code, to sum its inputs and to mask them, come just before it.
static int phase_of_code(const hc_conversion *c, const hc_loop *loop) {
    int phase = 0;
    bool adds_layers = hc_needs_masks(loop);
    HC_EACH (const hc_error_term, term, loop->terms) {
        adds_layers |= !hc_has_plain_input(c, term);
        HC_EACH (const hc_summand, summand, term->summands)
            phase = hc_max(phase, phase_after(c, summand->conn->pre));
        if (term->masker)
            phase =
                hc_max(phase, phase_after(c, hc_layer_of(&term->masker->object, "maskLayerName")));
    }
    return phase + adds_layers;
}

static int earliest_phase(const hc_conversion *c, const hc_layer *layer) {
    if (hc_is_one_of(&layer->object, "InputRegionLayer"))
        return c->phases[layer->original->object.index];
    HC_EACH (const hc_loop, loop, c->loops)
        if (loop->code == layer)
            return phase_of_code(c, loop);
    int phase = 0;
    HC_EACH (const hc_object, reader, layer->object.named_by)
        phase |= hc_is_one_of(reader, "FilenameParsingLayer") &&
                 hc_layer_of(reader, "inputLayerName") == layer; // which must come first
    const hc_layer *source;
    for (int i = 0; (source = hc_source_layer(layer, i)); i++)
        phase = hc_max(phase, phase_after(c, source));
    return phase;
}

// Returns the first layer whose phase had to rise, or NULL.
static const hc_layer *raise_phases(const hc_conversion *c) {
    const hc_layer *raised = NULL;
    HC_EACH (const hc_layer, layer, c->old->layers) {
        int phase = earliest_phase(c, layer);
        if (!raised && phase > c->phases[layer->object.index])
            raised = layer;
        c->phases[layer->object.index] = phase;
    }
    return raised;
}

// A probe is summed just after its target's phase.
static bool check_probe_masks(const hc_conversion *c) {
    HC_EACH (const hc_probe, probe, c->old->probes) {
        const hc_layer *mask = hc_layer_of(&probe->object, "maskLayerName");
        if (mask && phase_after(c, mask) > phase_after(c, probe->target))
            return hc_fail_at(&probe->object, "maskLayerName",
                              "its mask %s would be a step behind %s", mask->object.name,
                              probe->target->object.name);
    }
    return true;
}

bool hc_order_phases(hc_conversion *c) {
    c->phases = hc_pool_alloc(c->document->pool, c->old->objects.count + 1, sizeof *c->phases);
    if (!c->phases)
        return false;
    const hc_layer *raised;
    for (int round = 0; (raised = raise_phases(c)); round++)
        if (round > c->old->layers.count)
            return hc_fail_at(&raised->object, NULL,
                              "it lies in or behind a circle of layers that is no LCA loop, and "
                              "which one step cannot settle");
    HC_EACH (const hc_layer, layer, c->old->layers)
        if (!hc_is_one_of(&layer->object, "InputRegionLayer"))
            hc_change_number(c, &layer->object, "phase", c->phases[layer->object.index]);
    return check_probe_masks(c);
}
