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
    int64_t offset = hc_tensor_offset(indices, s.element, s.at.z, s.at.y, s.at.x) + s.feature;
    s.held = hc_tensor_read(indices)[offset];
    s.index = restore_index(s.held, s.feature, subdomain.nf);
    return s;
}

static bool is_stray(const hc_unpooling *self, sender s) {
    const hc_windows *windows = &self->original->windows;
    if ((float)s.index != s.held || s.index % windows->reach.filters != s.feature)
        return true;
    if (windows->conn->post->domain.replicated)
        return false;
    hc_point target = hc_index_point(windows->conn->pre, s.index);
    hc_point corner = hc_window_corner(windows, s.at);
    for (int a = 0; a < HC_AXES; a++)
        target.at[a] -= corner.at[a];
    return !hc_is_inside(hc_patch_shape(&windows->reach), target);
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
    hc_point at = hc_index_point(numbered, s.index);
    for (int a = 0; a < HC_AXES; a++)
        at.at[a] += numbered->subdomain.origin.at[a] - receiver.origin.at[a];
    hc_shape subdomain = receiver.shape;
    if (!hc_is_inside(subdomain, at))
        return;
    const hc_tensor *values = hc_published(pre, 0);
    float value = hc_tensor_read(
        values)[hc_tensor_offset(values, s.element, s.at.z, s.at.y, s.at.x) + s.feature];
    int64_t pixel =
        (((int64_t)s.element * subdomain.nz + at.z) * subdomain.ny + at.y) * subdomain.nx + at.x;
    int64_t *best = self->offers + pixel * subdomain.nf + s.index % subdomain.nf;
    *best = hc_max64(*best, encode_offer(value, hc_index_at(pre, s.at) + s.feature));
}

void hc_unpool_long_way(hc_unpooling *self) {
    const hc_grid *grid = &self->conn->object.column->grid;
    const hc_layer *post = self->conn->post;
    int64_t senders = hc_shape_size(self->conn->pre->subdomain.shape);
    int64_t count = hc_shape_size(post->subdomain.shape);
    int turns = post->domain.replicated ? 1 : grid->size.x * grid->size.y;
    for (int turn = 0; turn < turns; turn++) {
        hc_place place = {turn % grid->size.x, turn / grid->size.x, grid->at.b};
        hc_box receiver = hc_share(post->domain, grid->size, place);
        memset(self->offers, 0, (size_t)count * sizeof *self->offers);
        for (int64_t number = 0; number < senders; number++) {
            sender s = sender_at(self, number);
            if (s.index >= 0)
                make_offer(self, s, receiver);
        }
        hc_max_integers(grid->slice, self->offers, count);
        if (turns == 1 || hc_same_place(place, grid->at))
            memcpy(self->winners, self->offers, (size_t)count * sizeof *self->offers);
    }
}

void hc_deliver_long_way(const hc_unpooling *self, const hc_delivery *order) {
    hc_shape subdomain = self->conn->post->subdomain.shape;
    hc_rows post = order->post;
    int64_t length = (int64_t)subdomain.nx * subdomain.nf;
    const int64_t *winners =
        self->winners +
        (((int64_t)order->element * subdomain.nz + post.z) * subdomain.ny + post.y) * length;
    for (int64_t i = 0; i < post.count * length; i++)
        post.values[i] += order->scale * decode_offer(winners[i]);
}
