// Scatter: for each pre pixel, the patches of its non-zero features are summed in registers, and
// the sum is added to the output once. Patches are read as flat arrays, so the vectors are full
// even when the post layer has one or three features.
#ifndef HC_KERNELS_SIMD_SCATTER_H
#define HC_KERNELS_SIMD_SCATTER_H

#include "kernels/simd/nonzero.h"

enum { SCATTER_BLOCK = SCATTER_VECTORS * LANES };

// One pre pixel's share: a rectangle of one slice of its patches, and where that lands.
typedef struct {
    const float *pixel;
    const float *weights; // the first row of the rectangle in the patch of feature 0
    int64_t patch_size, row_size;
    int64_t size;       // of the rectangle's rows, at their full length
    int64_t first, end; // the part of each row that is inside the layer
    float *out;         // where entry `first` of the first row goes
    int64_t out_stride;
} scatter_job;

KERNEL_INLINE void sum_patches(const scatter_job *job, const nonzero_list *list, int64_t start,
                               float *block, const int vectors) {
    vec sum[SCATTER_VECTORS];
    UNROLLED for (int v = 0; v < vectors; v++) sum[v] = vec_all(0);
    for (int i = 0; i < list->count; i++) {
        int feature = list->feature[i];
        const float *weights = job->weights + feature * job->patch_size + start;
        vec input = vec_all(job->pixel[feature]);
        UNROLLED for (int v = 0; v < vectors; v++, weights += LANES) {
            sum[v] = vec_fma(input, vec_load(weights), sum[v]);
        }
    }
    UNROLLED for (int v = 0; v < vectors; v++, block += LANES) vec_store(block, sum[v]);
}

KERNEL_INLINE void scatter_pixel(const scatter_job *job, const nonzero_list *list, vec scale) {
    _Alignas(vec) float block[SCATTER_BLOCK];
    int64_t row_start = 0;
    float *out = job->out;
    for (int64_t start = 0; start < job->size; start += SCATTER_BLOCK) {
        int64_t end = hc_min64(start + SCATTER_BLOCK, job->size);
        int needed = hc_ceil_div((int)(end - start), LANES);
        UNROLLED for (int vectors = SCATTER_VECTORS; vectors >= 1; vectors--) {
            if (needed == vectors)
                sum_patches(job, list, start, block, vectors);
        }
        for (; row_start < end; row_start += job->row_size, out += job->out_stride) {
            int64_t from = hc_max64(start, row_start + job->first);
            int64_t to = hc_min64(end, row_start + job->end);
            if (from < to)
                array_add_scaled(to - from, scale, block + (from - start),
                                 out + (from - row_start - job->first));
            if (row_start + job->row_size > end)
                break; // the next block goes on with this row
        }
    }
}

static void scatter_row(const hc_geometry *geometry, const float *weights, const float *row,
                        hc_point pre, float scale, hc_rows post) {
    const hc_axis *axis = geometry->axis;
    int features = geometry->pre_features;
    int64_t nf = geometry->post_features;
    int top = hc_head(axis[HC_Y], pre.y);
    hc_span rows = clip_patch(axis[HC_Y], top, post.y, post.count);
    scatter_job job = {.row_size = axis[HC_X].patch * nf, .out_stride = post.nx * nf};
    job.patch_size = job.row_size * axis[HC_Y].patch * axis[HC_Z].patch;
    job.size = (rows.end - rows.first) * job.row_size;
    int64_t slice = post.z - hc_head(axis[HC_Z], pre.z);
    weights += (slice * axis[HC_Y].patch + rows.first) * job.row_size;
    float *out = post.values + (top + rows.first - post.y) * job.out_stride;

    hc_span sources = hc_sources(axis[HC_X], 0, post.nx);
    for (pre.x = sources.first; pre.x < sources.end; pre.x++) {
        job.pixel = row + (int64_t)pre.x * features;
        for (int first = 0; first < features; first += NONZERO_CAPACITY) {
            nonzero_list list;
            list_nonzero(job.pixel, first, features, &list);
            if (list.count == 0)
                continue;
            int left = hc_head(axis[HC_X], pre.x);
            hc_span columns = clip_patch(axis[HC_X], left, 0, post.nx);
            job.weights = weights + hc_first_kernel(geometry, pre) * job.patch_size;
            job.first = columns.first * nf;
            job.end = columns.end * nf;
            job.out = out + (left + columns.first) * nf;
            scatter_pixel(&job, &list, vec_all(scale));
        }
    }
}

static void scatter(const hc_geometry *geometry, const float *weights, hc_field pre, float scale,
                    hc_rows post) {
    hc_span slices = hc_sources(geometry->axis[HC_Z], post.z, 1);
    hc_span rows = hc_sources(geometry->axis[HC_Y], post.y, post.count);
    for (int z = slices.first; z < slices.end; z++)
        for (int y = rows.first; y < rows.end; y++)
            scatter_row(geometry, weights, pre.origin + z * pre.stride_z + y * pre.stride_y,
                        (hc_point){.z = z, .y = y}, scale, post);
}

#endif
