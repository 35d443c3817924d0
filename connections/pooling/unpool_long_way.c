// Unpooling to any neuron on any rank: for each rank's subdomain in turn, all ranks offer their
// values as integers, of which the largest wins.
#include "connections/pooling/indices.h"
#include "connections/pooling/unpool.h"

#include <string.h>

// An offer is the magnitude's bits, then how early the sender is, then the sign.
enum { EARLIEST = INT32_MAX };

static int64_t encode_offer(float value, int64_t sender) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (int64_t)(bits & INT32_MAX) << 32 | (EARLIEST - hc_min64(sender, EARLIEST)) << 1 |
           bits >> 31;
}

static float decode_offer(int64_t offer) {
    uint32_t bits = (uint32_t)(offer >> 32) | (uint32_t)(offer & 1) << 31;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

typedef struct {
    int element, feature;
    hc_point at;
    float held;    // by the index layer
    int64_t index; // that this stands for
} sender;

// The sender's feature tells what rounding took away from a large index.
static int64_t restore_index(float held, int feature, int features) {
    if (held > -1 && held < HC_EXACT_INDICES)
        return (int64_t)held;
    if (held >= HC_EXACT_INDICES && held <= 0x1p31F)
        return ((int64_t)held - feature + features / 2) / features * features + feature;
    return HC_NO_INDEX;
}

// Neuron `number` of the pre subdomain, counted over all its batch elements.
static sender sender_at(const hc_unpooling *self, int64_t number) {
    const hc_tensor *indices = hc_published(self->original->index_layer, 0);
    hc_shape subdomain = indices->shape;
    int64_t size = hc_element_size(subdomain);
    sender s = {(int)(number / size), (int)(number % subdomain.nf),
                hc_point_at(subdomain, number % size / subdomain.nf)};
    s.held = hc_read_at(indices, s.element, s.at)[s.feature];
    s.index = restore_index(s.held, s.feature, subdomain.nf);
    return s;
}

static bool is_stray(const hc_unpooling *self, sender s) {
    const hc_pooling *windows = self->original;
    if ((float)s.index != s.held || s.index % windows->reach.filters != s.feature)
        return true;
    if (windows->base.conn.post->domain.replicated)
        return false;
    hc_point target = hc_index_point(windows->base.conn.pre, s.index);
    hc_box window = {.origin = hc_patch_corner(&windows->reach, s.at),
                     .shape = hc_patch_shape(&windows->reach)};
    return !hc_box_contains(window, target);
}

bool hc_unpooling_has_strays(const hc_unpooling *self) {
    int64_t count = hc_shape_size(self->conn->pre->subdomain.shape);
    for (int64_t number = 0; number < count; number++) {
        sender s = sender_at(self, number);
        if (s.index >= 0 && is_stray(self, s))
            return true;
    }
    return false;
}

static void make_offer(const hc_unpooling *self, sender s, hc_box receiver) {
    const hc_layer *pre = self->conn->pre, *numbered = self->original->base.conn.pre;
    receiver.origin = hc_point_minus(receiver.origin, numbered->subdomain.origin);
    hc_point at = hc_index_point(numbered, s.index);
    if (!hc_box_contains(receiver, at))
        return;
    float value = hc_read_at(hc_published(pre, 0), s.element, s.at)[s.feature];
    int64_t *best = self->offers + s.element * hc_element_size(receiver.shape) +
                    hc_first_patch(receiver, at) + s.index % receiver.shape.nf;
    *best = hc_max64(*best, encode_offer(value, hc_index_at(pre, s.at) + s.feature));
}

void hc_unpool_long_way(hc_unpooling *self) {
    const hc_grid *grid = &self->conn->object.column->grid;
    const hc_layer *post = self->conn->post;
    int64_t senders = hc_shape_size(self->conn->pre->subdomain.shape);
    int turns = post->domain.replicated ? 1 : grid->slice.size;
    for (int turn = 0; turn < turns; turn++) {
        hc_place place = hc_place_at(grid->size, grid->at.b * grid->slice.size + turn);
        hc_box receiver = hc_share(post->domain, grid->size, place);
        int64_t count = hc_shape_size(receiver.shape);
        memset(self->offers, 0, (size_t)count * sizeof *self->offers);
        for (int64_t number = 0; number < senders; number++) {
            sender s = sender_at(self, number);
            if (s.index >= 0)
                make_offer(self, s, receiver);
        }
        hc_max_integers(grid->slice, self->offers, count);
        if (turns == 1 || hc_same_place(place, grid->at))
            for (int64_t i = 0; i < count; i++)
                hc_tensor_write(&self->arrived)[i] = decode_offer(self->offers[i]);
    }
}
