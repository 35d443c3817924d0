#include "connections/pooling/windows.h"

#include "connections/pooling/indices.h"

static bool tabulate_places(hc_pooling *self, hc_pool *pool) {
    const hc_layer *pre = self->base.conn.pre;
    hc_shape window = hc_patch_shape(&self->reach);
    int64_t count = hc_pixel_count(window);
    self->place_indices = hc_pool_alloc(pool, count, sizeof *self->place_indices);
    for (int64_t place = 0; self->place_indices && place < count; place++)
        self->place_indices[place] =
            hc_index_at(pre, hc_point_at(window, place)) - hc_index_at(pre, (hc_point){.x = 0});
    return self->place_indices != NULL;
}

void hc_windows_resolve(hc_pooling *self, hc_geometry reach) {
    hc_shape window = hc_patch_shape(&reach);
    self->base.conn.arbors = 1;
    self->reach = reach;
    self->rule = HC_WINDOW_SUM;
    self->gain = self->kind == HC_AVERAGE_POOLING
                     ? (float)(1 / ((double)window.nz * window.ny * window.nx))
                     : 1;
}

bool hc_windows_allocate(hc_object *object) {
    hc_pooling *self = (hc_pooling *)object;
    const hc_conn *conn = &self->base.conn;
    hc_column *column = object->column;
    if (conn->channel < 0)
        return true;
    if (hc_pools_whole_layer(self))
        return hc_whole_window_allocate(self);
    if (self->rule == HC_WINDOW_SUM)
        return true;
    self->places = hc_pool_alloc(&column->pool, hc_shape_size(conn->post->subdomain.shape),
                                 sizeof *self->places);
    return self->places && (!self->indices || tabulate_places(self, &column->pool));
}

void hc_windows_prepare(hc_conn *conn) {
    if (hc_pools_whole_layer((hc_pooling *)conn))
        hc_whole_window_pool((hc_pooling *)conn);
}

static void deliver_totals(const hc_pooling *self, const hc_delivery *order) {
    int64_t features = self->reach.filters, first = order->element * features;
    for (int64_t f = 0; f < features; f++) {
        order->post.values[f] += order->scale * self->gain * (float)self->whole.totals[first + f];
        if (self->indices)
            hc_tensor_write(self->indices)[first + f] = (float)self->whole.argmax[first + f];
    }
}

static void write_indices(const hc_pooling *self, hc_point post, int nx, const int32_t *places,
                          float *indices) {
    hc_point corner = hc_patch_corner(&self->reach, post);
    int64_t features = self->reach.filters;
    int64_t row = hc_index_at(self->base.conn.pre, corner) - corner.x * features;
    for (int x = 0; x < nx; x++, places += features, indices += features) {
        int64_t first = row + hc_head(self->reach.axis[HC_X], x) * features;
        for (int64_t f = 0; f < features; f++)
            indices[f] = places[f] == HC_NO_PLACE
                             ? HC_NO_INDEX
                             : (float)(first + f + self->place_indices[places[f]]);
    }
}

void hc_windows_deliver(const hc_conn *conn, const hc_delivery *order) {
    const hc_pooling *self = (const hc_pooling *)conn;
    if (hc_pools_whole_layer(self)) {
        deliver_totals(self, order);
        return;
    }
    const hc_layer *post = self->base.conn.post;
    const hc_axis *axis = self->reach.axis;
    hc_shape subdomain = post->subdomain.shape;
    hc_field pre = order->pre;
    hc_window_row row = {self->rule,       NULL,       pre.stride_z, pre.stride_y, axis[HC_Z].patch,
                         axis[HC_Y].patch, axis[HC_X], subdomain.nf, subdomain.nx};
    int64_t length = (int64_t)subdomain.nx * subdomain.nf;
    bool keeps_places = self->places && (self->indices || post->is_training);
    for (int i = 0; i < order->post.count; i++) {
        hc_point at = {.z = order->post.z, .y = order->post.y + i};
        hc_point corner = hc_patch_corner(&self->reach, at);
        int64_t offset =
            (((int64_t)order->element * subdomain.nz + at.z) * subdomain.ny + at.y) * length;
        row.input = pre.origin + corner.z * pre.stride_z + corner.y * pre.stride_y;
        self->base.conn.object.column->kernels->pool_row(
            &row, order->scale * self->gain, order->post.values + i * length,
            keeps_places ? self->places + offset : NULL);
        if (keeps_places && self->indices)
            write_indices(self, at, subdomain.nx, self->places + offset,
                          hc_tensor_write(self->indices) + offset);
    }
}
