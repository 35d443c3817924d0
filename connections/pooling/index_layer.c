#include "connections/pooling/indices.h"

#include <string.h>

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_head_params),
    HC_INCLUDE(hc_layer_init_and_tail_params),
    HC_END,
};

// Whether an update can take indices that were found in an earlier step.
static bool lags(const hc_index_layer *self) {
    const hc_layer *pooled = self->pooled;
    return self->has_argmax && (pooled->phase > self->base.phase || pooled->trigger.layer ||
                                pooled->period != pooled->object.column->dt);
}

// In the pooled layer's phase it updates after that layer, whatever their order in the file.
static void follow_pooled_layer(hc_index_layer *self) {
    hc_list layers = self->base.object.column->layers;
    int own = hc_list_find(layers, self), pooled = hc_list_find(layers, self->pooled);
    if (pooled < own || self->pooled->phase != self->base.phase)
        return;
    memmove(layers.items + own, layers.items + own + 1, (size_t)(pooled - own) * sizeof(void *));
    layers.items[pooled] = self;
}

static bool allocate(hc_object *object) {
    hc_index_layer *self = (hc_index_layer *)object;
    hc_shape shape = self->base.subdomain.shape;
    if (!hc_tensor_create(&self->latest, &object->column->pool, shape, (hc_point){.x = 0}))
        return false;
    hc_fill(hc_tensor_write(&self->latest), hc_shape_size(shape), HC_NO_INDEX);
    if (self->has_argmax)
        follow_pooled_layer(self);
    return !lags(self) || hc_declare(object, "_LatestIndices",
                                     (hc_state){.kind = HC_STATE_FIELD,
                                                .flags = HC_STATE_OURS,
                                                .domain = self->base.domain,
                                                .data = &self->latest,
                                                .levels = 1});
}

static void integrate(const hc_layer *layer, const hc_row *row) {
    const hc_tensor *latest = &((const hc_index_layer *)layer)->latest;
    memcpy(row->potential, hc_row_in(latest, row), (size_t)row->count * sizeof *row->potential);
}

const hc_layer_type hc_pooling_index_layer = {
    .type = {"PoolingIndexLayer", HC_LAYER, "Where each maximum of a PoolingConn came from, or -1.",
             sizeof(hc_index_layer), params, .allocate = allocate},
    .integrate = integrate,
};
