#include "connections/pooling/indices.h"
#include "connections/pooling/unpool.h"

typedef struct {
    hc_conn conn;
    bool prefers_gather;
    hc_conn *original;
    hc_windows sums;     // after a sum or an average
    hc_unpooling maxima; // after a maximum
} transpose_pooling_conn;

#define FIELD(member) HC_FIELD(transpose_pooling_conn, member)

static const hc_param params[] = {
    HC_INCLUDE(hc_conn_layer_params),
    HC_INCLUDE(hc_conn_channel_params),
    {"receiveGpu", HC_FIELD(hc_object, wants_gpu), .flags = HC_UNPRINTED,
     .help = "accepted; delivery runs on the CPU"},
    {"updateGSynFromPostPerspective", FIELD(prefers_gather), .help = "the result is the same"},
    {"originalConnName", FIELD(original), .flags = HC_REQUIRED,
     .help = "the PoolingConn that it reverses"},
    HC_END,
};

static bool check_alike(const transpose_pooling_conn *self, const hc_layer *own,
                        const hc_layer *theirs) {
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

static bool resolve_maxima(transpose_pooling_conn *self, const hc_pooling *original) {
    hc_layer *indices = original->index_layer;
    if (!indices)
        return hc_fail_at(&self->conn.object, "originalConnName",
                          "to reverse a maximum, its original %s needs needPostIndexLayer = true",
                          self->original->object.name);
    hc_layer_keep_published(indices, 0, self->conn.post->phase);
    self->maxima = (hc_unpooling){&self->conn, original};
    return true;
}

static bool resolve(hc_object *object) {
    transpose_pooling_conn *self = (transpose_pooling_conn *)object;
    hc_conn *conn = &self->conn;
    const hc_pooling *original = (hc_pooling *)self->original;
    if (hc_conn_type_of(self->original) != &hc_pooling_conn)
        return hc_fail_at(object, "originalConnName",
                          "originalConnName = \"%s\" names a %s, but needs a PoolingConn",
                          self->original->object.name, self->original->object.type->keyword);
    if (!hc_resolve(&self->original->object) ||
        !check_alike(self, conn->pre, self->original->post) ||
        !check_alike(self, conn->post, self->original->pre))
        return false;
    conn->arbors = 1;
    hc_layer_claim_halo(conn->pre, hc_geometry_halo(&original->windows.reach));
    if (original->kind == HC_MAX_POOLING)
        return resolve_maxima(self, original);
    hc_shape patch = hc_patch_shape(&original->geometry);
    self->sums = (hc_windows){conn, original->geometry, HC_WINDOW_SUM, .gain = 1};
    if (original->kind == HC_AVERAGE_POOLING)
        self->sums.gain = (float)(1 / ((double)patch.nz * patch.ny * patch.nx));
    return true;
}

// Rounding to float must leave an index nearer to its own pixel than to any other.
static bool check_index_range(const transpose_pooling_conn *self) {
    const hc_layer *numbered = self->original->pre;
    hc_shape extended = hc_shape_with_halo(numbered->domain.shape, numbered->halo);
    int64_t size = hc_element_size(extended);
    if (size <= HC_EXACT_INDICES)
        return true;
    return (size / extended.nf < HC_EXACT_INDICES / 2 && size < INT32_MAX) ||
           hc_fail("%s is %s with its halo, but an index layer's floats tell apart fewer than 2^23 "
                   "pixels and 2^31 neurons",
                   numbered->object.name, hc_format_shape(extended).text);
}

static bool allocate(hc_object *object) {
    transpose_pooling_conn *self = (transpose_pooling_conn *)object;
    if (self->conn.channel < 0)
        return true;
    return self->maxima.conn ? check_index_range(self) && hc_unpooling_allocate(&self->maxima)
                             : hc_windows_allocate(&self->sums);
}

static void prepare(hc_conn *conn) {
    transpose_pooling_conn *self = (transpose_pooling_conn *)conn;
    if (self->maxima.conn)
        hc_unpooling_prepare(&self->maxima);
    else
        hc_windows_prepare(&self->sums);
}

static void deliver(const hc_conn *conn, const hc_delivery *order) {
    const transpose_pooling_conn *self = (const transpose_pooling_conn *)conn;
    if (self->maxima.conn)
        hc_unpooling_deliver(&self->maxima, order);
    else
        hc_windows_deliver(&self->sums, order);
}

const hc_conn_type hc_transpose_pooling_conn = {
    .type = {"TransposePoolingConn", HC_CONNECTION,
             "Sends values back the way that a PoolingConn took them.",
             sizeof(transpose_pooling_conn), params, resolve, .allocate = allocate},
    .prepare = prepare,
    .deliver = deliver,
};
