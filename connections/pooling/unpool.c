#include "connections/pooling/unpool.h"

#include "connections/pooling/indices.h"

#include <string.h>

static bool allocate_border(hc_unpooling *self, hc_column *column) {
    hc_domain domain = self->conn->pre->domain;
    hc_point halo = hc_geometry_halo(&self->original->reach);
    if (halo.x == 0 && halo.y == 0 && halo.z == 0)
        return true;
    if (!hc_tensor_create(&self->bordered, &column->pool, self->conn->pre->subdomain.shape, halo))
        return false;
    self->halo_plan =
        hc_halo_plan_create(&column->pool, &column->grid, domain, &self->bordered, HC_FIXED_BORDER);
    if (self->halo_plan)
        hc_halo_fill_outside(self->halo_plan, &self->bordered, HC_NO_INDEX);
    return self->halo_plan != NULL;
}

bool hc_unpooling_allocate(hc_unpooling *self) {
    hc_column *column = self->conn->object.column;
    hc_shape subdomain = self->conn->post->subdomain.shape;
    self->goes_long_way = true;
    hc_shape largest = hc_share(self->conn->post->domain, column->grid.size, (hc_place){0}).shape;
    self->offers = hc_pool_alloc(&column->pool, hc_shape_size(largest), sizeof *self->offers);
    return self->offers &&
           hc_arrays_create(&self->arrivals, &column->pool, column->threads,
                            (int64_t)subdomain.nx * subdomain.nf) &&
           hc_tensor_create(&self->arrived, &column->pool, subdomain, (hc_point){.x = 0}) &&
           allocate_border(self, column);
}

static void share_indices(hc_unpooling *self) {
    const hc_tensor *own = hc_published(self->original->index_layer, 0);
    hc_copy_box(own, (hc_box){.shape = own->shape}, &self->bordered, 0);
    hc_halo_exchange(self->halo_plan, &self->bordered);
}

// Once there are no strays, none can come, and so the search for them ends.
void hc_unpooling_prepare(hc_conn *conn) {
    hc_unpooling *self = (hc_unpooling *)conn;
    if (!self->original)
        hc_windows_prepare(conn);
    if (self->goes_long_way && !conn->post->domain.replicated)
        self->goes_long_way =
            hc_any(conn->object.column->grid.slice, hc_unpooling_has_strays(self));
    if (self->goes_long_way)
        hc_unpool_long_way(self);
    else if (self->halo_plan)
        share_indices(self);
}

// A post row, and the index of its first neuron.
typedef struct {
    float *arrivals;
    int first, nx, features;
} target_row;

// Each neuron looks at the same feature of one of the pixels that reach it, which `indices` and
// `values` give for x = 0. Its own index rounds just as the one that names it did.
static inline __attribute__((always_inline)) void take_tap(const int features, target_row row,
                                                           hc_axis axis, const float *indices,
                                                           const float *values) {
    int cell = hc_cell(axis, -axis.pad);
    for (int x = 0; x < row.nx; x++, row.first += features, row.arrivals += features) {
#pragma omp simd
        for (int f = 0; f < features; f++) {
            uint32_t offered, held;
            memcpy(&offered, values + f, sizeof offered);
            memcpy(&held, row.arrivals + f, sizeof held);
            offered &= -(uint32_t)(indices[f] == (float)(row.first + f));
            // Without the sign, bits are in the order of the magnitudes, with a NaN above all.
            held ^= (held ^ offered) & -(uint32_t)(offered << 1 > held << 1);
            memcpy(row.arrivals + f, &held, sizeof held);
        }
        if (++cell == axis.shrink) {
            cell = 0;
            indices += (int64_t)axis.stretch * features;
            values += (int64_t)axis.stretch * features;
        }
    }
}

static void take_row(target_row row, hc_axis axis, const float *indices, const float *values) {
    for (int tap = 0; tap < axis.patch; tap++) {
        int64_t start = (int64_t)(hc_head(axis, 0) + tap) * row.features;
        if (row.features == 1)
            take_tap(1, row, axis, indices + start, values + start);
        else if (row.features == 3)
            take_tap(3, row, axis, indices + start, values + start);
        else
            take_tap(row.features, row, axis, indices + start, values + start);
    }
}

static void gather_row(const hc_unpooling *self, const hc_delivery *order, int y, target_row row) {
    const hc_axis *axis = self->original->geometry.axis;
    hc_field values = order->pre;
    hc_field indices = hc_field_of(self->halo_plan ? &self->bordered
                                                   : hc_published(self->original->index_layer, 0),
                                   order->element);
    int64_t first_z = hc_head(axis[HC_Z], order->post.z), first_y = hc_head(axis[HC_Y], y);
    for (int64_t z = first_z; z < first_z + axis[HC_Z].patch; z++)
        for (int64_t j = first_y; j < first_y + axis[HC_Y].patch; j++)
            take_row(row, axis[HC_X], indices.origin + z * indices.stride_z + j * indices.stride_y,
                     values.origin + z * values.stride_z + j * values.stride_y);
}

void hc_unpooling_deliver(const hc_conn *conn, const hc_delivery *order) {
    const hc_unpooling *self = (const hc_unpooling *)conn;
    if (!self->original) {
        hc_windows_deliver(conn, order);
        return;
    }
    const hc_layer *numbered = self->original->base.conn.pre;
    hc_rows post = order->post;
    target_row row = {hc_array_at(&self->arrivals, order->thread), .nx = post.nx,
                      .features = numbered->domain.shape.nf};
    int64_t length = (int64_t)row.nx * row.features;
    for (int i = 0; i < post.count; i++) {
        hc_point start = {.z = post.z, .y = post.y + i};
        const float *arrived = row.arrivals;
        if (self->goes_long_way) {
            arrived = hc_read_at(&self->arrived, order->element, start);
        } else {
            row.first = (int)hc_index_at(numbered, start);
            memset(row.arrivals, 0, (size_t)length * sizeof *row.arrivals);
            gather_row(self, order, start.y, row);
        }
        float *out = post.values + i * length, scale = order->scale;
        for (int64_t at = 0; at < length; at++)
            out[at] += scale * arrived[at];
    }
}
