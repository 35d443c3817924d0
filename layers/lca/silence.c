// The code is looked at just before the input changes, at intervals that double, so a long run
// takes only a few looks. One blank picture is no reason to warn, so it takes two in a row.
#include "layers/lca/silence.h"

typedef struct {
    hc_layer *layer;
    double settling_time;
    int64_t next_step, last_step;
    int silent_looks; // in a row
    bool has_been_active, has_warned;
} watcher;

// Collective.
static void look(watcher *self) {
    hc_layer *layer = self->layer;
    const hc_column *column = layer->object.column;
    bool is_active = false;
    for (int64_t i = 0; !is_active && i < hc_row_count(layer->subdomain.shape); i++) {
        hc_row row = hc_row_at(layer, i);
        is_active = row.kernels->norm(row.count, row.activity, HC_SUM_OF_MAGNITUDES, 0) != 0;
    }
    is_active = hc_any(column->grid.all, is_active);
    self->silent_looks = is_active ? 0 : self->silent_looks + 1;
    self->has_been_active |= is_active;
    self->last_step = column->step;
}

static void warn_if(watcher *self, bool is_silent) {
    const hc_object *object = &self->layer->object;
    if (is_silent && !self->has_warned)
        hc_warn_at(object, "VThresh",
                   "its code is all zero at t = %g; lower VThresh or timeConstantTau, show each "
                   "input for longer, or check the scale of the input and the weights",
                   object->column->time);
    self->has_warned |= is_silent;
}

static bool is_about_to_change(const hc_column *column) {
    bool has_changing_input = false;
    HC_EACH (const hc_layer, layer, column->layers) {
        if (!hc_layer_type_of(layer)->load || layer->unchanging || layer->period == 0)
            continue;
        if (hc_layer_is_due(layer, column->time + column->dt))
            return true;
        has_changing_input = true;
    }
    return !has_changing_input;
}

static bool after_step(hc_column *column, void *context) {
    watcher *self = context;
    if (column->step < self->next_step || column->is_dry_run || !is_about_to_change(column))
        return true;
    look(self);
    self->next_step = 2 * column->step;
    warn_if(self, self->silent_looks >= 2 && column->time >= self->settling_time);
    return true;
}

static bool after_last_step(hc_column *column, void *context) {
    watcher *self = context;
    if (column->stopping || column->step == 0 || (column->resuming && self->last_step == 0))
        return true;
    if (column->step > self->last_step)
        look(self);
    warn_if(self, !self->has_been_active);
    return true;
}

bool hc_watch_for_silence(hc_layer *layer, double settling_time) {
    hc_column *column = layer->object.column;
    watcher *self = hc_pool_alloc(&column->pool, 1, sizeof *self);
    if (self)
        *self = (watcher){layer, settling_time};
    return self && hc_column_attach(column, HC_AFTER_STEP, after_step, self) &&
           hc_column_attach(column, HC_AFTER_LAST_STEP, after_last_step, self);
}
