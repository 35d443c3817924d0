#include "connections/patches/inbox.h"

#include "column/step/threads.h"
#include "connections/patches/rows.h"

#include <string.h>

bool hc_inbox_allocate(hc_inbox *inbox, const hc_conn *conn) {
    hc_column *column = conn->object.column;
    hc_shape shape = hc_subdomain_of(&column->grid, conn->post->domain).shape;
    inbox->conn = conn;
    int64_t totals = conn->post->domain.replicated ? hc_shape_size(shape) : 0;
    inbox->totals = hc_pool_alloc(&column->pool, totals, sizeof *inbox->totals);
    return inbox->totals &&
           hc_tensor_create(&inbox->sums, &column->pool, shape, (hc_point){.x = 0});
}

void hc_inbox_deliver(const hc_inbox *inbox, const hc_delivery *order) {
    const hc_tensor *sums = &inbox->sums;
    hc_rows post = order->post;
    if (order->arbor == 0)
        inbox->conn->object.column->kernels->add_scaled(
            post.count * sums->stride_y, order->scale,
            hc_tensor_read(sums) + hc_tensor_offset(sums, order->element, post.z, post.y, 0),
            post.values);
}

static void clear_values(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    memset((float *)context + first, 0, (size_t)(end - first) * sizeof(float));
}

void hc_inbox_clear(hc_inbox *inbox) {
    hc_parallel_for(inbox->conn->object.column, hc_shape_size(inbox->sums.shape), clear_values,
                    hc_tensor_write(&inbox->sums));
}

void hc_inbox_combine(hc_inbox *inbox) {
    int64_t count = hc_shape_size(inbox->sums.shape);
    float *sums = hc_tensor_write(&inbox->sums);
    hc_reduce_vectors(&inbox->conn->object.column->grid, inbox->conn->pre->domain, sums, 1,
                      inbox->sums.shape.nf, inbox->totals);
    for (int64_t i = 0; i < count; i++)
        sums[i] = (float)inbox->totals[i];
}

// `box` is some rows of one slice.
static void spread_into_box(hc_inbox *inbox, int arbor, hc_box box) {
    const hc_conn *conn = inbox->conn;
    const hc_axis *axis = conn->weights->geometry.axis;
    hc_patch_job job = {
        .weights = conn->weights,
        .pre = {hc_published(conn->pre, conn->delay_steps[arbor]), conn->pre->subdomain.origin},
        .post = {&inbox->sums, conn->post->subdomain.origin},
        .pixels = hc_senders(conn).shape.nx,
        .box = box};
    hc_span slices = hc_sources(axis[HC_Z], box.origin.z, 1);
    hc_span rows = hc_sources(axis[HC_Y], box.origin.y, box.shape.ny);
    hc_patch_slice slice;
    job.start = hc_senders(conn).origin;
    for (job.start.z = slices.first; job.start.z < slices.end; job.start.z++)
        for (job.start.y = rows.first; job.start.y < rows.end; job.start.y++)
            if (hc_slice_of(&job, box.origin.z, &slice))
                conn->object.column->kernels->patches.spread(
                    &slice.row, hc_tensor_read(job.pre.tensor) + slice.pre,
                    hc_weights_read(job.weights, arbor) + slice.weights,
                    hc_tensor_write(&inbox->sums) + slice.post);
}

// Threads take rows of the post subdomain, and read the rows of the patches that land there.
static void spread_into_rows(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    hc_inbox *inbox = context;
    hc_box subdomain = inbox->conn->post->subdomain, box = subdomain;
    while (first < end) {
        hc_span rows;
        box.origin.z = (int)hc_take_run(&first, end, subdomain.shape.ny, &rows);
        box.origin.y = subdomain.origin.y + rows.first;
        box.shape.ny = rows.end - rows.first;
        for (int arbor = 0; arbor < inbox->conn->arbors; arbor++)
            spread_into_box(inbox, arbor, box);
    }
}

void hc_spread_patches(hc_inbox *inbox) {
    hc_inbox_clear(inbox);
    hc_parallel_for(inbox->conn->object.column,
                    (int64_t)inbox->sums.shape.nz * inbox->sums.shape.ny, spread_into_rows, inbox);
}
