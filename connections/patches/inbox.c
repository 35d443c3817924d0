#include "connections/patches/inbox.h"

#include "column/step/tiles.h"
#include "connections/patches/rows.h"

#include <string.h>

// Threads share out a broadcast layer's features in whole cache lines.
enum { FEATURES_IN_A_LINE = 16 };

bool hc_inbox_allocate(hc_inbox *inbox, const hc_conn *conn) {
    hc_column *column = conn->object.column;
    hc_shape shape = hc_subdomain_of(&column->grid, conn->post->domain).shape;
    inbox->conn = conn;
    if (!hc_tensor_create(&inbox->sums, &column->pool, shape, (hc_point){.x = 0}))
        return false;
    if (!conn->post->domain.replicated)
        return true;
    inbox->totals = hc_pool_alloc(&column->pool, hc_shape_size(shape), sizeof(double));
    hc_shape pre = hc_subdomain_of(&column->grid, conn->pre->domain).shape;
    shape.nz = pre.nz;
    shape.ny = pre.ny;
    return inbox->totals &&
           hc_tensor_create(&inbox->from_rows, &column->pool, shape, (hc_point){.x = 0});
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

static void clear(const hc_column *column, hc_tensor *tensor) {
    hc_parallel_for(column, hc_shape_size(tensor->shape), clear_values, hc_tensor_write(tensor));
}

void hc_inbox_clear(hc_inbox *inbox) {
    clear(inbox->conn->object.column, &inbox->sums);
}

// Sets the sums of a broadcast layer from the rows of `parts` on all ranks.
static void add_up(hc_inbox *inbox, const hc_tensor *parts) {
    const hc_conn *conn = inbox->conn;
    hc_shape shape = parts->shape;
    int64_t count = hc_shape_size(inbox->sums.shape), rows = (int64_t)shape.nz * shape.ny;
    const float *from = hc_tensor_read(parts);
    memset(inbox->totals, 0, (size_t)count * sizeof *inbox->totals);
    for (int64_t row = 0; row < shape.nb * rows; row++, from += shape.nf) {
        double *totals = inbox->totals + row / rows * shape.nf;
        for (int f = 0; f < shape.nf; f++)
            totals[f] += from[f];
    }
    if (!conn->pre->domain.replicated)
        hc_sum_doubles(conn->object.column->grid.slice, inbox->totals, count);
    float *sums = hc_tensor_write(&inbox->sums);
    for (int64_t i = 0; i < count; i++)
        sums[i] = (float)inbox->totals[i];
}

void hc_inbox_combine(hc_inbox *inbox) {
    if (inbox->conn->post->domain.replicated)
        add_up(inbox, &inbox->sums);
}

static hc_patch_job job_for(const hc_conn *conn, int arbor, hc_placed post, hc_box box) {
    return (hc_patch_job){
        .weights = conn->weights,
        .pre = {hc_published(conn->pre, conn->delay_steps[arbor]), conn->pre->subdomain.origin},
        .post = post,
        .pixels = hc_senders(conn).shape.nx,
        .box = box};
}

static void spread(const hc_patch_job *job, int arbor, const hc_patch_slice *slice, float *sums) {
    job->weights->column->kernels->spread_patches(
        &slice->row, hc_tensor_read(job->pre.tensor) + slice->pre,
        hc_weights_read(job->weights, arbor) + slice->weights, sums + slice->post);
}

// `box` is some rows of one slice.
static void spread_into_box(hc_inbox *inbox, int arbor, hc_box box) {
    const hc_conn *conn = inbox->conn;
    const hc_axis *axis = conn->weights->geometry.axis;
    hc_patch_job job =
        job_for(conn, arbor, (hc_placed){&inbox->sums, conn->post->subdomain.origin}, box);
    hc_span slices = hc_sources(axis[HC_Z], box.origin.z, 1);
    hc_span rows = hc_sources(axis[HC_Y], box.origin.y, box.shape.ny);
    hc_patch_slice slice;
    job.start = hc_senders(conn).origin;
    for (job.start.z = slices.first; job.start.z < slices.end; job.start.z++)
        for (job.start.y = rows.first; job.start.y < rows.end; job.start.y++)
            if (hc_slice_of(&job, box.origin.z, &slice))
                spread(&job, arbor, &slice, hc_tensor_write(&inbox->sums));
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

// A broadcast layer has only one row, so each row of the pre subdomain gets sums of its own.
static void spread_from_row(hc_inbox *inbox, int arbor, int64_t row, hc_span features) {
    const hc_conn *conn = inbox->conn;
    hc_patch_job job =
        job_for(conn, arbor, (hc_placed){.tensor = &inbox->from_rows}, conn->post->subdomain);
    hc_patch_slice slice;
    job.start = hc_start_of_row(hc_senders(conn), row);
    if (!hc_slice_of(&job, 0, &slice))
        return;
    slice.row.columns = features;
    slice.post = row * inbox->from_rows.stride_y + features.first;
    spread(&job, arbor, &slice, hc_tensor_write(&inbox->from_rows));
}

static void spread_from_rows(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    hc_inbox *inbox = context;
    int features = inbox->sums.shape.nf;
    while (first < end) {
        hc_span lines;
        int64_t row = hc_take_run(&first, end, hc_ceil_div(features, FEATURES_IN_A_LINE), &lines);
        hc_span span = {lines.first * FEATURES_IN_A_LINE,
                        hc_min(features, lines.end * FEATURES_IN_A_LINE)};
        for (int arbor = 0; arbor < inbox->conn->arbors; arbor++)
            spread_from_row(inbox, arbor, row, span);
    }
}

void hc_spread_patches(hc_inbox *inbox) {
    const hc_column *column = inbox->conn->object.column;
    if (!inbox->conn->post->domain.replicated) {
        hc_inbox_clear(inbox);
        hc_parallel_for(column, (int64_t)inbox->sums.shape.nz * inbox->sums.shape.ny,
                        spread_into_rows, inbox);
        return;
    }
    hc_shape shape = inbox->from_rows.shape;
    clear(column, &inbox->from_rows);
    hc_parallel_for(column,
                    (int64_t)shape.nz * shape.ny * hc_ceil_div(shape.nf, FEATURES_IN_A_LINE),
                    spread_from_rows, inbox);
    add_up(inbox, &inbox->from_rows);
}
