#include "connections/patches/pairs.h"

#include "column/step/threads.h"
#include "connections/patches/rows.h"

#include <string.h>

// How far into its neighbours' subdomains the patches on a rank reach.
static hc_point post_margin(const hc_conn *conn) {
    const hc_geometry *geometry = &conn->weights->geometry;
    hc_place ranks = conn->object.column->grid.size;
    hc_point halo = hc_geometry_halo(geometry);
    return (hc_point){.z = ranks.z > 1 ? -hc_head(geometry->axis[HC_Z], -halo.z) : 0,
                      .y = ranks.y > 1 ? -hc_head(geometry->axis[HC_Y], -halo.y) : 0,
                      .x = ranks.x > 1 ? -hc_head(geometry->axis[HC_X], -halo.x) : 0};
}

static bool create_for_batch(hc_tensor *tensor, const hc_layer *layer, hc_point halo) {
    hc_column *column = layer->object.column;
    hc_shape shape = layer->subdomain.shape;
    shape.nb = column->shape.nb;
    return hc_tensor_create(tensor, &column->pool, shape, halo);
}

bool hc_pairs_allocate(hc_pairs *pairs, const hc_conn *conn) {
    hc_column *column = conn->object.column;
    hc_point margin = post_margin(conn);
    bool splits_batch = column->grid.size.b > 1;
    if (splits_batch &&
        !create_for_batch(&pairs->pre, conn->pre, hc_geometry_halo(&conn->weights->geometry)))
        return false;
    if (!splits_batch && margin.x == 0 && margin.y == 0 && margin.z == 0)
        return true;
    if (!create_for_batch(&pairs->post, conn->post, margin))
        return false;
    pairs->post_halo = hc_halo_plan_create(&column->pool, &column->grid, conn->post->domain,
                                           &pairs->post, HC_FIXED_BORDER);
    return pairs->post_halo != NULL;
}

// Fills `all` with a subdomain and a margin around it, of all batch elements.
static void collect(hc_comm across_batch, const hc_tensor *own, hc_point margin, hc_tensor *all) {
    float *values = hc_tensor_write(all);
    float *start = values - hc_tensor_offset(all, 0, all->halo.z, all->halo.y, all->halo.x);
    size_t size = (size_t)(all->shape.nb * all->stride_b) * sizeof *values;
    if (across_batch.size > 1)
        memset(start, 0, size);
    hc_box box = hc_box_with_halo((hc_box){.shape = own->shape}, margin);
    hc_copy_box(own, box, all, across_batch.rank * box.shape.nb);
    hc_or_bytes(across_batch, start, size);
}

typedef struct {
    hc_patch_job patches;
    float rate;
    float *arbor;
} imprint;

// Threads take pre neurons: rows of them, or some features of a row.
static void imprint_rows(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const imprint *all = context;
    hc_patch_job job = all->patches;
    hc_box held = job.weights->held;
    while (first < end) {
        hc_span features;
        hc_patch_slice slice;
        job.start = hc_start_of_row(held, hc_take_run(&first, end, held.shape.nf, &features));
        for (int z = job.box.origin.z; z < job.box.origin.z + job.box.shape.nz; z++) {
            if (!hc_slice_of(&job, z, &slice))
                continue;
            slice.row.features = features;
            job.weights->column->kernels->patches.imprint(
                &slice.row, all->rate, hc_tensor_read(job.pre.tensor) + slice.pre,
                hc_tensor_read(job.post.tensor) + slice.post, all->arbor + slice.weights);
        }
    }
}

void hc_pairs_imprint(hc_pairs *pairs, const hc_conn *conn, int delay, float rate, float *arbor) {
    hc_shape held = conn->weights->held.shape;
    hc_comm across_batch = conn->object.column->grid.across_batch;
    hc_patch_job job = {.weights = conn->weights,
                        .pre = {hc_published(conn->pre, delay), conn->pre->subdomain.origin},
                        .post = {hc_published(conn->post, 0), conn->post->subdomain.origin}};
    if (across_batch.size > 1) {
        collect(across_batch, job.pre.tensor, pairs->pre.halo, &pairs->pre);
        job.pre.tensor = &pairs->pre;
    }
    if (pairs->post_halo) {
        collect(across_batch, job.post.tensor, (hc_point){.x = 0}, &pairs->post);
        hc_halo_exchange(pairs->post_halo, &pairs->post);
        job.post.tensor = &pairs->post;
    }
    hc_box_intersect(hc_box_with_halo(conn->post->subdomain, post_margin(conn)),
                     (hc_box){.shape = conn->post->domain.shape}, &job.box);
    hc_parallel_for(conn->object.column, (int64_t)held.nz * held.ny * held.nf, imprint_rows,
                    &(imprint){job, rate, arbor});
}
