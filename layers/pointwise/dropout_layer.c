#include "column/interface/generators.h"
#include "layers/transfer.h"

enum { MOST_PERCENT = 99 };

typedef struct {
    hc_transfer_layer base;
    int percent;
    hc_generators generators;
    hc_halo_plan *generator_halo;
} dropout_layer;

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_head_params),
    {"probability", HC_FIELD(dropout_layer, percent),
     .help = "the chance that a neuron shows 0, in whole percent up to 99"},
    HC_INCLUDE(hc_transfer_params),
    HC_INCLUDE(hc_layer_init_and_tail_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    dropout_layer *self = (dropout_layer *)object;
    int percent = hc_max(0, hc_min(self->percent, MOST_PERCENT));
    if (percent != self->percent)
        hc_warn_at(object, "probability", "probability = %d becomes %d", self->percent, percent);
    self->percent = percent;
    return hc_transfer_resolve(object);
}

// Only a neuron's owner draws, so the copies in other ranks' halos have fallen behind.
static void refresh_halo(hc_object *object) {
    dropout_layer *self = (dropout_layer *)object;
    hc_halo_exchange(self->generator_halo, &self->generators.words);
}

static bool allocate(hc_object *object) {
    dropout_layer *self = (dropout_layer *)object;
    const hc_layer *layer = &self->base.layer;
    hc_generators *generators = &self->generators;
    if (!hc_generators_create(generators, object, layer->domain, layer->halo))
        return false;
    self->generator_halo =
        hc_halo_plan_create(&object->column->pool, &object->column->grid, generators->domain,
                            &generators->words, HC_FIXED_BORDER);
    hc_state *state = hc_generators_declare(generators, HC_STATE_OURS);
    if (state)
        state->before_saving = refresh_halo;
    return self->generator_halo && state;
}

static void activate(const hc_layer *layer, const hc_row *row) {
    const dropout_layer *self = (const dropout_layer *)layer;
    hc_generator *generators = hc_generators_at(&self->generators, row->element, row->z, row->y, 0);
    uint32_t percent = (uint32_t)self->percent;
    hc_transfer_activate(layer, row);
    for (int64_t i = 0; i < row->count; i++) {
        float kept = row->activity[i];
        row->activity[i] = hc_draw(&generators[i]) % 100 < percent ? 0 : kept;
    }
}

const hc_layer_type hc_dropout_layer = {
    .type = {"DropoutLayer", HC_LAYER, "An ANNLayer in which random neurons show 0.",
             sizeof(dropout_layer), params, .resolve = resolve, .allocate = allocate},
    .activate = activate,
};
