#include "connections/pooling/indices.h"
#include "connections/pooling/unpool.h"

#define FIELD(member) HC_FIELD(hc_weighted_conn, member)

static const hc_param params[] = {
    HC_INCLUDE(hc_conn_head_params),
    {"receiveGpu", HC_FIELD(hc_object, wants_gpu), .flags = HC_UNPRINTED,
     .help = "accepted; delivery runs on the CPU"},
    {"updateGSynFromPostPerspective", FIELD(prefers_gather), .help = "the result is the same"},
    {"originalConnName", FIELD(original), .flags = HC_REQUIRED,
     .help = "the PoolingConn that it reverses"},
    HC_END,
};

static bool check_alike(const hc_weighted_conn *self, const hc_layer *own, const hc_layer *theirs) {
    hc_domain found = own->domain, wanted = theirs->domain;
    return (hc_same_element_shape(found.shape, wanted.shape) &&
            found.replicated == wanted.replicated) ||
           hc_fail_at(&self->conn.object, "originalConnName",
                      "%s is %s, but needs the shape and the broadcastFlag of %s in the original "
                      "%s (originalConnName), which is %s",
                      own->object.name, hc_format_shape_against(found.shape, wanted.shape).text,
                      theirs->object.name, self->original->object.name,
                      hc_format_shape_against(wanted.shape, found.shape).text);
}

static bool resolve(hc_object *object) {
    hc_unpooling *self = (hc_unpooling *)object;
    hc_weighted_conn *base = &self->sums.base;
    hc_conn *conn = &base->conn, *original = base->original;
    const hc_pooling *pooling = (hc_pooling *)original;
    if (hc_conn_type_of(original) != &hc_pooling_conn)
        return hc_fail_at(object, "originalConnName",
                          "originalConnName = \"%s\" names a %s, but needs a PoolingConn",
                          original->object.name, original->object.type->keyword);
    if (!hc_resolve(&original->object) || !check_alike(base, conn->pre, original->post) ||
        !check_alike(base, conn->post, original->pre))
        return false;
    hc_layer_claim_halo(conn->pre, hc_geometry_halo(&pooling->reach));
    self->sums.kind = pooling->kind;
    hc_windows_resolve(&self->sums, pooling->geometry);
    if (pooling->kind != HC_MAX_POOLING) {
        conn->joint = HC_SHIFTED;
        return true;
    }
    if (!pooling->index_layer)
        return hc_fail_at(object, "originalConnName",
                          "to reverse a maximum, its original %s needs needPostIndexLayer = true",
                          original->object.name);
    hc_layer_keep_published(pooling->index_layer, 0, conn->post->phase);
    self->conn = conn;
    self->original = pooling;
    return true;
}

// Rounding to float must leave an index nearer to its own pixel than to any other.
static bool check_index_range(const hc_unpooling *self) {
    const hc_layer *numbered = self->original->base.conn.pre;
    hc_shape extended = hc_extended_layer(numbered).shape;
    int64_t size = hc_element_size(extended);
    if (size <= HC_EXACT_INDICES)
        return true;
    return (size / extended.nf < HC_EXACT_INDICES / 2 && size < INT32_MAX) ||
           hc_fail("%s is %s with its halo, but an index layer's floats tell apart fewer than 2^23 "
                   "pixels and 2^31 neurons",
                   numbered->object.name, hc_format_shape(extended).text);
}

static bool allocate(hc_object *object) {
    hc_unpooling *self = (hc_unpooling *)object;
    if (!self->original || self->conn->channel < 0)
        return hc_windows_allocate(object);
    return check_index_range(self) && hc_unpooling_allocate(self);
}

const hc_conn_type hc_transpose_pooling_conn = {
    .type = {"TransposePoolingConn", HC_CONNECTION,
             "Sends values back the way that a PoolingConn took them.", sizeof(hc_unpooling),
             params, resolve, .allocate = allocate},
    .prepare = hc_unpooling_prepare,
    .deliver = hc_unpooling_deliver,
};
