// Correlate: each non-zero output adds its multiple of its patch of the input to its filter's sums.
#ifndef HC_KERNELS_CONVOLUTION_CORRELATE_H
#define HC_KERNELS_CONVOLUTION_CORRELATE_H

#include "kernels/simd/nonzero.h"

typedef struct {
    const hc_geometry *geometry;
    hc_field input;
    hc_box box;
    int first_filter;
    bool counts;
    float scale, *sums;
} correlate_job;

static void correlate_pixel(const correlate_job *job, const float *pixel, hc_point at,
                            const nonzero_list *list) {
    const hc_axis *axis = job->geometry->axis;
    int64_t nf = job->geometry->channels, row_size = axis[HC_X].patch * nf;
    int64_t slice_size = row_size * axis[HC_Y].patch, patch_size = slice_size * axis[HC_Z].patch;
    hc_point head;
    hc_span inside[HC_AXES];
    for (int a = 0; a < HC_AXES; a++) {
        head.at[a] = hc_head(axis[a], at.at[a]);
        inside[a] =
            clip_patch(axis[a], head.at[a], job->box.origin.at[a], job->box.shape.extent[a]);
    }
    int64_t count = (inside[HC_X].end - inside[HC_X].first) * nf;
    const float *input = job->input.origin + (head.x + inside[HC_X].first) * nf;
    float *first_sums = job->sums +
                        (hc_first_kernel(job->geometry, at) - job->first_filter) * patch_size +
                        inside[HC_X].first * nf;
    for (int i = 0; i < list->count; i++) {
        vec value = vec_all(job->scale * (job->counts ? 1 : pixel[list->feature[i]]));
        float *sums = first_sums + list->feature[i] * patch_size;
        for (int z = inside[HC_Z].first; z < inside[HC_Z].end; z++)
            for (int y = inside[HC_Y].first; y < inside[HC_Y].end; y++)
                array_add_scaled(count, value,
                                 input + (head.z + z) * job->input.stride_z +
                                     (head.y + y) * job->input.stride_y,
                                 sums + z * slice_size + y * row_size);
    }
}

static void correlate(const hc_geometry *geometry, hc_field output, hc_field input, hc_box box,
                      hc_span filters, bool counts, float scale, float *sums) {
    correlate_job job = {geometry, input, box, filters.first, counts, scale, sums};
    hc_span sources[HC_AXES];
    for (int a = 0; a < HC_AXES; a++)
        sources[a] = hc_sources(geometry->axis[a], box.origin.at[a], box.shape.extent[a]);
    hc_point at;
    for (at.z = sources[HC_Z].first; at.z < sources[HC_Z].end; at.z++) {
        for (at.y = sources[HC_Y].first; at.y < sources[HC_Y].end; at.y++) {
            const float *row = output.origin + at.z * output.stride_z + at.y * output.stride_y;
            for (at.x = sources[HC_X].first; at.x < sources[HC_X].end; at.x++) {
                const float *pixel = row + (int64_t)at.x * geometry->filters;
                int before = (int)hc_first_kernel(geometry, at);
                int end = hc_min(geometry->filters, filters.end - before);
                for (int first = hc_max(0, filters.first - before); first < end;
                     first += NONZERO_CAPACITY) {
                    nonzero_list list;
                    list_nonzero(pixel, first, end, &list);
                    if (list.count > 0)
                        correlate_pixel(&job, pixel, at, &list);
                }
            }
        }
    }
}

#endif
