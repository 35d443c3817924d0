#include "connections/pooling/indices.h"
#include "connections/pooling/windows.h"

#include <strings.h>

#define FIELD(member) HC_FIELD(hc_pooling, member)

static const hc_param params[] = {
    HC_INCLUDE(hc_conn_head_params),
    {"receiveGpu", HC_FIELD(hc_object, wants_gpu), .help = "accepted; delivery runs on the CPU"},
    {"pvpatchAccumulateType", FIELD(kind_as_given), .flags = HC_REQUIRED,
     .help = "\"maxpooling\", \"sumpooling\" or \"avgpooling\""},
    {"updateGSynFromPostPerspective", FIELD(base.prefers_gather),
     .help = "the zeros of a sparse layer take part in a maximum"},
    {"needPostIndexLayer", FIELD(needs_indices), .help = "record where each maximum came from"},
    {"postIndexLayerName", FIELD(index_layer), .flags = HC_REQUIRED,
     .when = {"needPostIndexLayer", HC_SET},
     .help = "a PoolingIndexLayer of the post layer's shape"},
    HC_INCLUDE(hc_patch_params),
    HC_END,
};

static bool resolve_kind(hc_pooling *self) {
    static const char *const prefixes[] = {
        [HC_MAX_POOLING] = "max", [HC_SUM_POOLING] = "sum", [HC_AVERAGE_POOLING] = "avg"};
    const char *word = self->kind_as_given;
    for (int kind = 0; kind < HC_COUNT(prefixes); kind++) {
        self->kind = kind;
        if (strncasecmp(word, prefixes[kind], 3) == 0 &&
            strcasecmp(word + 3 + (word[3] == ' ' || word[3] == '_'), "pooling") == 0)
            return true;
    }
    return hc_fail_at(&self->base.conn.object, "pvpatchAccumulateType",
                      "pvpatchAccumulateType is \"%s\", but must be one of \"maxpooling\", "
                      "\"sumpooling\", \"avgpooling\"",
                      word);
}

static bool resolve_index_layer(hc_pooling *self) {
    const hc_conn *conn = &self->base.conn;
    hc_layer *layer = self->index_layer;
    if (hc_layer_type_of(layer) != &hc_pooling_index_layer)
        return hc_fail_at(&conn->object, "postIndexLayerName",
                          "postIndexLayerName = \"%s\" names a %s, but needs a PoolingIndexLayer",
                          layer->object.name, layer->object.type->keyword);
    if (!hc_resolve(&layer->object))
        return false;
    hc_domain own = layer->domain, post = conn->post->domain;
    if (!hc_same_element_shape(own.shape, post.shape) || own.replicated != post.replicated)
        return hc_fail_at(&conn->object, "postIndexLayerName",
                          "postIndexLayerName = \"%s\" is %s, but needs the shape and the "
                          "broadcastFlag of the post layer %s, which is %s",
                          layer->object.name, hc_format_shape_against(own.shape, post.shape).text,
                          conn->post->object.name,
                          hc_format_shape_against(post.shape, own.shape).text);
    hc_index_layer *indices = (hc_index_layer *)layer;
    if (conn->channel < 0 || (indices->has_argmax && self->kind != HC_MAX_POOLING))
        return true;
    indices->pooled = conn->post;
    indices->has_argmax = self->kind == HC_MAX_POOLING;
    if (indices->has_argmax)
        self->indices = &indices->latest;
    return true;
}

static bool resolve(hc_object *object) {
    hc_pooling *self = (hc_pooling *)object;
    hc_conn *conn = &self->base.conn;
    hc_geometry *geometry = &self->geometry;
    if (!resolve_kind(self) || !hc_weighted_geometry(&self->base, geometry))
        return false;
    if (geometry->filters != geometry->channels)
        return hc_fail_at(object, NULL, "its layers need the same nf, but %s has %d and %s has %d",
                          conn->pre->object.name, geometry->filters, conn->post->object.name,
                          geometry->channels);
    hc_layer_claim_halo(conn->pre, hc_geometry_halo(geometry));
    hc_windows_resolve(self, hc_reverse_geometry(geometry));
    if (self->kind == HC_MAX_POOLING)
        self->rule = conn->pre->sparse && !self->base.prefers_gather ? HC_WINDOW_MAX_OF_NONZERO
                                                                     : HC_WINDOW_MAX;
    conn->joint = self->index_layer ? HC_LINED_UP : HC_SHIFTED;
    return !self->index_layer || resolve_index_layer(self);
}

// The indices are due even if the post layer makes nothing of the channel.
static bool allocate(hc_object *object) {
    hc_list *inputs = &((hc_conn *)object)->post->inputs;
    bool is_missing = ((hc_pooling *)object)->indices && hc_list_find(*inputs, object) < 0;
    return (!is_missing || hc_list_add(&object->column->pool, inputs, object)) &&
           hc_windows_allocate(object) && hc_windows_allocate_gradient((hc_pooling *)object);
}

const hc_conn_type hc_pooling_conn = {
    .type = {"PoolingConn", HC_CONNECTION,
             "The maximum, sum or average of each feature over a window.", sizeof(hc_pooling),
             params, resolve, .allocate = allocate},
    .prepare = hc_windows_prepare,
    .deliver = hc_windows_deliver,
    .backpropagate = hc_windows_backpropagate,
    .backpropagate_row = hc_windows_backpropagate_row,
};
