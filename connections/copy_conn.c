#include "connections/normalize/group.h"
#include "connections/weighted.h"

typedef struct {
    hc_weighted_conn base;
    bool compress_checkpoints;
    hc_weights weights;
    const hc_state *stored;
    double last_copy;
    // The weights as a layer whose features are a pixel's patches, if they need a halo exchange.
    hc_tensor as_layer;
    hc_halo_plan *halo_plan;
} copy_conn;

static const hc_param params[] = {
    HC_INCLUDE(hc_weighted_params),
    HC_INCLUDE(hc_conn_delay_params),
    HC_INCLUDE(hc_conn_output_params),
    {"writeCompressedCheckpoints", HC_FIELD(copy_conn, compress_checkpoints),
     .help = "one byte a weight in checkpoints, which makes resuming inexact"},
    {"normalizeMethod", HC_FIELD(copy_conn, base.normalizer), .family = HC_NORMALIZER,
     .flags = HC_REQUIRED, .text = "none", .help = "how the copy is normalised, or \"none\""},
    HC_INCLUDE(hc_borrower_params),
    HC_END,
};

static void take_copy(hc_weighted_conn *base) {
    copy_conn *self = (copy_conn *)base;
    const hc_column *column = base->conn.object.column;
    hc_weights_refresh(base->original->weights);
    hc_weights_copy(&self->weights, base->original->weights);
    if (self->halo_plan)
        hc_halo_exchange(self->halo_plan, &self->as_layer);
    self->last_copy = column->time;
    base->conn.has_learned = true;
}

static bool resolve(hc_object *object) {
    copy_conn *self = (copy_conn *)object;
    hc_conn *conn = &self->base.conn, *original = self->base.original;
    if (!hc_weighted_borrow(&self->base, conn->pre, conn->post))
        return false;
    hc_layer_tie_halos(conn->pre, original->pre);
    self->weights = hc_weights_like(original->weights);
    self->base.follow = take_copy;
    return hc_weighted_use(&self->base, &self->weights);
}

// A transpose has only some entries of the patches in a rank's halo, and a normaliser needs all.
static bool plan_exchange(copy_conn *self) {
    hc_weights *weights = &self->weights;
    hc_column *column = self->base.conn.object.column;
    if (!self->base.original->weights->transpose_of || !weights->per_neuron ||
        hc_joins_broadcast_layer(weights) || column->grid.slice.size == 1)
        return true;
    int64_t features = weights->held.shape.nf * weights->patch_size;
    if (features * weights->held.shape.nx > INT32_MAX)
        return hc_fail("a row of its patches is too large to pass between ranks");
    hc_domain domain = weights->pre;
    domain.shape.nf = (int)features;
    hc_tensor *layer = &self->as_layer;
    *layer = (hc_tensor){hc_subdomain_of(&column->grid, domain).shape,
                         hc_geometry_halo(&weights->geometry), hc_arbor_size(weights),
                         .stride_y = features * weights->held.shape.nx};
    layer->shape.nb = weights->arbors;
    layer->stride_z = layer->stride_y * weights->held.shape.ny;
    layer->origin = hc_weights_write(weights, 0) +
                    hc_tensor_offset(layer, 0, layer->halo.z, layer->halo.y, layer->halo.x);
    self->halo_plan =
        hc_halo_plan_create(&column->pool, &column->grid, domain, layer, HC_FIXED_BORDER);
    return self->halo_plan != NULL;
}

static bool allocate(hc_object *object) {
    copy_conn *self = (copy_conn *)object;
    hc_conn *conn = &self->base.conn;
    if (!hc_weights_allocate(&self->weights, &object->column->pool))
        return false;
    self->stored = hc_declare_weights(&conn->object, "_W", &self->weights,
                                      hc_weighted_storage(&self->base, self->compress_checkpoints));
    return self->stored && plan_exchange(self) && hc_weighted_allocate(object) &&
           hc_conn_add_output(conn, "", &self->weights) &&
           hc_declare_number(object, "_lastUpdateTime", HC_FLOAT64, &self->last_copy, 0);
}

static bool restore(hc_object *object) {
    copy_conn *self = (copy_conn *)object;
    const hc_conn *original = self->base.original;
    bool is_raw = !hc_is_normalized(&self->base.conn);
    if (is_raw && !self->base.is_plastic && !self->stored->loaded)
        self->weights.copy_of = original->weights;
    return true;
}

// The original hands its weights over as it learns, which may be before or after this.
static bool learn(hc_conn *conn) {
    return ((copy_conn *)conn)->last_copy == conn->object.column->time;
}

const hc_conn_type hc_copy_conn = {
    .type = {"CopyConn", HC_CONNECTION,
             "Copies another connection's weights before they are normalised.", sizeof(copy_conn),
             params, resolve, allocate, .restore = restore},
    HC_WEIGHTED_DELIVERY,
    .learn = learn,
    .normalize = hc_weighted_normalize,
};
