#include "column/interface/state.h"

#include "column/interface/weights.h"

hc_state *hc_declare(hc_object *owner, const char *suffix, hc_state state) {
    hc_column *column = owner->column;
    state.owner = owner;
    state.name = hc_pool_format(&column->pool, "%s%s", owner->name, suffix);
    hc_state *kept = state.name ? hc_list_new(&column->pool, &column->states, sizeof *kept) : NULL;
    if (kept)
        *kept = state;
    return kept;
}

hc_state *hc_declare_number(hc_object *owner, const char *suffix, hc_number_type type, void *value,
                            unsigned flags) {
    return hc_declare(owner, suffix,
                      (hc_state){.kind = HC_STATE_NUMBERS,
                                 .flags = flags,
                                 .data = value,
                                 .number_type = type,
                                 .count = 1});
}

hc_state *hc_declare_weights(hc_object *owner, const char *suffix, struct hc_weights *weights,
                             unsigned flags) {
    return hc_declare(owner, suffix,
                      (hc_state){.kind = HC_STATE_WEIGHTS, .flags = flags, .data = weights});
}

bool hc_is_left_out(const hc_state *state) {
    return (state->flags & HC_STATE_UNCHANGING) && state->owner->column->checkpoints.lean;
}

hc_spread hc_state_level(const hc_state *state, int level) {
    hc_tensor *subdomain = state->level ? state->level(state->owner, level) : state->data;
    return (hc_spread){&state->owner->column->grid, state->domain, subdomain,
                       state->flags & HC_STATE_WITH_HALO};
}

int64_t hc_state_band_capacity(const hc_column *column) {
    int64_t capacity = 0;
    HC_EACH (const hc_state, state, column->states)
        if (state->kind == HC_STATE_SHARD)
            capacity = hc_max64(capacity, hc_piece_capacity(state->like));
        else if (state->kind == HC_STATE_FIELD)
            capacity =
                hc_max64(capacity, hc_band_capacity(hc_spread_window(hc_state_level(state, 0))));
    return capacity;
}
