#include "connections/pooling/unpool.h"

#include "connections/pooling/indices.h"

#include <string.h>

// Values that miss a row go to slots behind it, which spares a branch that nothing could predict.
enum { MISS_SLOTS = 16 };

static bool allocate_border(hc_unpooling *self, hc_column *column) {
    hc_domain domain = self->conn->pre->domain;
    hc_point halo = hc_geometry_halo(&self->original->windows.reach);
    if (halo.x == 0 && halo.y == 0 && halo.z == 0)
        return true;
    if (!hc_tensor_create(&self->bordered, &column->pool, hc_tile_of(&column->grid, domain).shape,
                          halo))
        return false;
    self->halo_plan =
        hc_halo_plan_create(&column->pool, &column->grid, domain, &self->bordered, false);
    if (self->halo_plan)
        hc_halo_fill_outside(self->halo_plan, &self->bordered, HC_NO_INDEX);
    return self->halo_plan != NULL;
}

bool hc_unpooling_allocate(hc_unpooling *self) {
    hc_column *column = self->conn->object.column;
    hc_shape tile = hc_tile_of(&column->grid, self->conn->post->domain).shape;
    self->goes_long_way = true;
    self->row_capacity = (int64_t)tile.nx * tile.nf + 2L * MISS_SLOTS;
    self->arrivals =
        hc_pool_alloc(&column->pool, column->threads * self->row_capacity, sizeof *self->arrivals);
    self->offers = hc_pool_alloc(&column->pool, hc_shape_size(tile), sizeof *self->offers);
    self->winners = hc_pool_alloc(&column->pool, hc_shape_size(tile), sizeof *self->winners);
    return self->arrivals && self->offers && self->winners && allocate_border(self, column);
}

static void share_indices(hc_unpooling *self) {
    const hc_tensor *from = hc_published(self->original->index_layer, 0);
    hc_shape tile = from->shape;
    for (int b = 0; b < tile.nb; b++)
        for (int z = 0; z < tile.nz; z++)
            for (int y = 0; y < tile.ny; y++)
                memcpy(hc_tensor_write(&self->bordered) +
                           hc_tensor_offset(&self->bordered, b, z, y, 0),
                       hc_tensor_read(from) + hc_tensor_offset(from, b, z, y, 0),
                       (size_t)tile.nx * tile.nf * sizeof(float));
    hc_halo_exchange(self->halo_plan, &self->bordered);
}

// Once there are no strays, none can come, and so the search for them ends.
void hc_unpooling_prepare(hc_unpooling *self) {
    const hc_conn *conn = self->conn;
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
    int64_t first, length;
    int features;
    bool has_rounded_indices;
} target_row;

static inline void offer(target_row row, int64_t index, float value, int64_t number) {
    uint64_t at = (uint64_t)(index - row.first);
    float *slot =
        row.arrivals +
        (at < (uint64_t)row.length ? (int64_t)at : row.length + (number & (MISS_SLOTS - 1)));
    // The bits of magnitudes are in the order of the magnitudes, and a NaN is above all.
    uint32_t new_bits, old_bits;
    memcpy(&new_bits, &value, sizeof value);
    memcpy(&old_bits, slot, sizeof *slot);
    old_bits = new_bits << 1 > old_bits << 1 ? new_bits : old_bits;
    memcpy(slot, &old_bits, sizeof *slot);
}

static void offer_run(target_row row, const float *indices, const float *values, int64_t count) {
    if (row.has_rounded_indices)
        for (int64_t i = 0; i < count; i++)
            offer(row, hc_restore_index(indices[i], (int)(i % row.features), row.features),
                  values[i], i);
    else
        for (int64_t i = 0; i < count; i++)
            offer(row, (int64_t)indices[i], values[i], i);
}

static void gather_row(const hc_unpooling *self, const hc_delivery *order, int y, target_row row) {
    const hc_axis *axis = self->original->windows.reach.axis;
    hc_field values = order->pre;
    hc_field indices = hc_field_of(self->halo_plan ? &self->bordered
                                                   : hc_published(self->original->index_layer, 0),
                                   order->element);
    hc_span slices = hc_sources(axis[HC_Z], order->post.z, 1), rows = hc_sources(axis[HC_Y], y, 1),
            pixels = hc_sources(axis[HC_X], 0, order->post.nx);
    int64_t start = (int64_t)pixels.first * row.features;
    for (int64_t z = slices.first; z < slices.end; z++)
        for (int64_t j = rows.first; j < rows.end; j++)
            offer_run(row, indices.origin + z * indices.stride_z + j * indices.stride_y + start,
                      values.origin + z * values.stride_z + j * values.stride_y + start,
                      (int64_t)(pixels.end - pixels.first) * row.features);
}

void hc_unpooling_deliver(const hc_unpooling *self, const hc_delivery *order) {
    if (self->goes_long_way) {
        hc_deliver_long_way(self, order);
        return;
    }
    const hc_layer *numbered = self->original->base.conn.pre;
    hc_rows post = order->post;
    target_row row = {self->arrivals + order->thread * self->row_capacity,
                      .length = (int64_t)post.nx * numbered->domain.shape.nf,
                      .features = numbered->domain.shape.nf};
    for (int i = 0; i < post.count; i++) {
        row.first = hc_index_at(numbered, (hc_point){.z = post.z, .y = post.y + i});
        row.has_rounded_indices = row.first + 2 * row.length > HC_EXACT_INDICES;
        hc_fill(row.arrivals, row.length, 0);
        gather_row(self, order, post.y + i, row);
        // Not fused, so that the long way gives the same bits.
        float *out = post.values + i * row.length, scale = order->scale;
        for (int64_t at = 0; at < row.length; at++)
            out[at] += scale * row.arrivals[at];
    }
}
