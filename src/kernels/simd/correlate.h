// Correlate: each non-zero pre value adds its multiple of the post window to its kernel.
#ifndef HC_KERNELS_SIMD_CORRELATE_H
#define HC_KERNELS_SIMD_CORRELATE_H

#include "kernels/simd/nonzero.h"

typedef struct {
    const hc_geometry *geometry;
    hc_field post;
    hc_point post_size;
    bool count_only;
    float *sums;
} correlate_job;

static void correlate_pixel(const correlate_job *job, const float *pixel, hc_point pre,
                            const nonzero_list *list) {
    const hc_axis *axis = job->geometry->axis;
    int64_t nf = job->geometry->post_features, row_size = axis[HC_X].patch * nf;
    int64_t slice_size = row_size * axis[HC_Y].patch, patch_size = slice_size * axis[HC_Z].patch;
    hc_point head;
    hc_span inside[HC_AXES];
    for (int a = 0; a < HC_AXES; a++) {
        head.at[a] = hc_head(axis[a], pre.at[a]);
        inside[a] = clip_patch(axis[a], head.at[a], 0, job->post_size.at[a]);
    }
    int64_t count = (inside[HC_X].end - inside[HC_X].first) * nf;
    const float *post = job->post.origin + (head.x + inside[HC_X].first) * nf;
    float *kernels =
        job->sums + hc_first_kernel(job->geometry, pre) * patch_size + inside[HC_X].first * nf;
    for (int i = 0; i < list->count; i++) {
        vec input = vec_all(job->count_only ? 1 : pixel[list->feature[i]]);
        float *kernel = kernels + list->feature[i] * patch_size;
        for (int z = inside[HC_Z].first; z < inside[HC_Z].end; z++)
            for (int y = inside[HC_Y].first; y < inside[HC_Y].end; y++)
                array_add_scaled(count, input,
                                 post + (head.z + z) * job->post.stride_z +
                                     (head.y + y) * job->post.stride_y,
                                 kernel + z * slice_size + y * row_size);
    }
}

static void correlate(const hc_geometry *geometry, hc_field pre, hc_field post, hc_point post_size,
                      hc_span features, bool count_only, float *sums) {
    correlate_job job = {geometry, post, post_size, count_only, sums};
    hc_span sources[HC_AXES];
    for (int a = 0; a < HC_AXES; a++)
        sources[a] = hc_sources(geometry->axis[a], 0, post_size.at[a]);
    hc_point at;
    for (at.z = sources[HC_Z].first; at.z < sources[HC_Z].end; at.z++) {
        for (at.y = sources[HC_Y].first; at.y < sources[HC_Y].end; at.y++) {
            const float *row = pre.origin + at.z * pre.stride_z + at.y * pre.stride_y;
            for (at.x = sources[HC_X].first; at.x < sources[HC_X].end; at.x++) {
                const float *pixel = row + (int64_t)at.x * geometry->pre_features;
                for (int first = features.first; first < features.end; first += NONZERO_CAPACITY) {
                    nonzero_list list;
                    list_nonzero(pixel, first, features.end, &list);
                    if (list.count > 0)
                        correlate_pixel(&job, pixel, at, &list);
                }
            }
        }
    }
}

#endif
