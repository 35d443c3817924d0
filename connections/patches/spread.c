// Delivery through the patches of single neurons.
#include "column/step/threads.h"
#include "connections/patches/rows.h"
#include "connections/weighted.h"

// `box` is some rows of one slice.
static void spread_into_box(hc_weighted_conn *self, int arbor, hc_box box) {
    const hc_conn *conn = &self->conn;
    const hc_axis *axis = conn->weights->geometry.axis;
    hc_patch_job job = {
        .weights = conn->weights,
        .pre = {hc_published(conn->pre, conn->delay_steps[arbor]), conn->pre->subdomain.origin},
        .post = {&self->sums, conn->post->subdomain.origin},
        .box = box};
    hc_span slices = hc_sources(axis[HC_Z], box.origin.z, 1);
    hc_span rows = hc_sources(axis[HC_Y], box.origin.y, box.shape.ny);
    hc_patch_slice slice;
    job.start = conn->weights->held.origin;
    for (job.start.z = slices.first; job.start.z < slices.end; job.start.z++)
        for (job.start.y = rows.first; job.start.y < rows.end; job.start.y++)
            if (hc_slice_of(&job, box.origin.z, &slice))
                conn->object.column->kernels->patches.spread(
                    &slice.row, hc_tensor_read(job.pre.tensor) + slice.pre,
                    hc_weights_read(job.weights, arbor) + slice.weights,
                    hc_tensor_write(&self->sums) + slice.post);
}

// Threads take rows of the post subdomain, and read the rows of the patches that land there.
static void spread_into_rows(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    hc_weighted_conn *self = context;
    hc_box subdomain = self->conn.post->subdomain, box = subdomain;
    while (first < end) {
        hc_span rows;
        box.origin.z =
            subdomain.origin.z + (int)hc_take_run(&first, end, subdomain.shape.ny, &rows);
        box.origin.y = subdomain.origin.y + rows.first;
        box.shape.ny = rows.end - rows.first;
        for (int arbor = 0; arbor < self->conn.arbors; arbor++)
            spread_into_box(self, arbor, box);
    }
}

void hc_spread_patches(hc_weighted_conn *self) {
    hc_parallel_for(self->conn.object.column, (int64_t)self->sums.shape.nz * self->sums.shape.ny,
                    spread_into_rows, self);
}
