// The input's gradient behind a max-pool. One row of the kernel, for a group of output features and
// a few vectors of input features, is copied to where it fits the first cache. The sums then slide
// along a row of the input in registers.
//
// Each value is summed by group, then by row of the kernel, then along x, whatever box it lies in.
#ifndef HC_KERNELS_CONV_LAYER_ARGMAX_SCATTER_H
#define HC_KERNELS_CONV_LAYER_ARGMAX_SCATTER_H

#include "kernels/conv_layer/argmax.h"

enum { ROW_VECTORS = 2, ROW_FEATURES = 64 };

typedef struct {
    vec of[HC_LARGEST_SCATTERED_PATCH][ROW_FEATURES][ROW_VECTORS];
} kernel_row;

// The features whose maximum is at each of two neighbouring outputs, as a bit for each.
typedef struct {
    uint64_t features[2];
} pair_list;

typedef struct {
    const hc_pooled_gradient *gradient;
    hc_field input;
    hc_box box;
    hc_span sums[HC_AXES]; // the outputs before pooling that reach the box
    hc_span features, pairs;
    pair_list lists[HC_MOST_SCATTERED_PAIRS];
} scattered_box;

// A bit for each of up to 64 features, set if its maximum is at the place.
// Compares eight bytes at a time. Places are below 128, so no sum carries into the next byte.
static uint64_t features_at(const uint8_t *argmax, int count, int place) {
    const uint64_t ones = 0x0101010101010101U, gather_top_bits = 0x0002040810204081U;
    uint64_t bits = 0;
    int f = 0;
#if defined(__AVX2__) && !defined(HC_GENERIC_LANES)
    for (; f + 32 <= count; f += 32) {
        __m256i equal = _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)(argmax + f)),
                                          _mm256_set1_epi8((char)place));
        bits |= (uint64_t)(uint32_t)_mm256_movemask_epi8(equal) << f;
    }
#endif
    for (; f + 8 <= count; f += 8) {
        uint64_t eight;
        memcpy(&eight, argmax + f, sizeof eight);
        uint64_t equal = ~((eight ^ ones * (uint64_t)place) + ones * 0x7F) & ones * 0x80;
        bits |= equal * gather_top_bits >> 56 << f;
    }
    for (; f < count; f++)
        bits |= (uint64_t)(argmax[f] == place) << f;
    return bits;
}

KERNEL_INLINE void sum_maxima(uint64_t bits, const float *values, const kernel_row *weights,
                              vec (*sum)[ROW_VECTORS], const int taps) {
    for (; bits; bits &= bits - 1) {
        uint64_t f = (unsigned)__builtin_ctzll(bits);
        const vec(*weight)[ROW_VECTORS] = &weights->of[0][f];
        KEEP_IN_REGISTER(weight);
        vec value = vec_all(values[f]);
        UNROLLED for (int x = 0; x < taps; x++) {
            UNROLLED for (int v = 0; v < ROW_VECTORS; v++) {
                sum[x][v] = vec_fma(value, weight[x * ROW_FEATURES][v], sum[x][v]);
            }
        }
    }
}

KERNEL_INLINE void add_pixel(vec scale, const vec *sum, float *to, int lanes) {
    UNROLLED for (int v = 0; v < ROW_VECTORS; v++, to += LANES, lanes -= LANES) {
        if (lanes > 0)
            vec_add_scaled(scale, sum[v], to, hc_min(LANES, lanes));
    }
}

KERNEL_INLINE void slide_along(const scattered_box *job, const pair_list *list, const float *values,
                               const kernel_row *weights, float *row, int lanes, const int taps) {
    int64_t outputs = job->gradient->geometry->filters, inputs = job->gradient->geometry->channels;
    int64_t at = 2 * job->pairs.first - job->box.origin.x, width = job->box.shape.nx;
    vec scale = vec_all(job->gradient->scale);
    vec sum[HC_LARGEST_SCATTERED_PATCH + 1][ROW_VECTORS] = {{{0}}};
    for (const pair_list *end = list + (job->pairs.end - job->pairs.first); list < end;
         list++, values += outputs, at += 2) {
        // A mispredicted end of a list would otherwise be followed by a wait for these.
        UNROLLED for (int f = 0; f < ROW_FEATURES; f += LINE_FLOATS) {
            __builtin_prefetch(values + outputs + f);
        }
        UNROLLED for (int f = 0; f < ROW_VECTORS * LANES; f += LINE_FLOATS) {
            __builtin_prefetch(row + (at + 4) * inputs + f);
            __builtin_prefetch(row + (at + 5) * inputs + f);
        }
        sum_maxima(list->features[0], values, weights, sum, taps);
        sum_maxima(list->features[1], values, weights, sum + 1, taps);
        UNROLLED for (int x = 0; x < 2; x++) {
            if (at + x >= 0 && at + x < width)
                add_pixel(scale, sum[x], row + (at + x) * inputs, lanes);
        }
        UNROLLED for (int x = 0; x <= taps; x++) {
            UNROLLED for (int v = 0; v < ROW_VECTORS; v++) {
                sum[x][v] = x + 2 <= taps ? sum[x + 2][v] : vec_all(0);
            }
        }
    }
    UNROLLED for (int x = 0; x < taps - 1; x++) {
        if (at + x >= 0 && at + x < width)
            add_pixel(scale, sum[x], row + (at + x) * inputs, lanes);
    }
}

static int64_t list_index(const scattered_box *job, int z, int y) {
    hc_span ys = job->sums[HC_Y];
    int64_t row = (z - job->sums[HC_Z].first) * (ys.end - ys.first) + y - ys.first;
    return row * (job->pairs.end - job->pairs.first);
}

// The outputs from which one tap reaches the box.
static hc_span sums_of_tap(const scattered_box *job, int axis, int tap) {
    int first = job->box.origin.at[axis] - tap;
    return (hc_span){hc_max(first, job->sums[axis].first),
                     hc_min(first + job->box.shape.extent[axis], job->sums[axis].end)};
}

static __attribute__((noinline)) void scatter_rows(const scattered_box *job, hc_point tap,
                                                   const kernel_row *weights, int channel,
                                                   int lanes) {
    const hc_pooled_gradient *gradient = job->gradient;
    hc_span zs = sums_of_tap(job, HC_Z, tap.z), ys = sums_of_tap(job, HC_Y, tap.y);
    for (int z = zs.first; z < zs.end; z++) {
        for (int y = ys.first; y < ys.end; y++) {
            hc_point pooled = {
                .z = z / gradient->pool.z, .y = y / gradient->pool.y, .x = job->pairs.first};
            const float *values = gradient_at(gradient, pooled) + job->features.first;
            float *row = job->input.origin + (z + tap.z - job->box.origin.z) * job->input.stride_z +
                         (y + tap.y - job->box.origin.y) * job->input.stride_y + channel;
            const pair_list *list = job->lists + list_index(job, z, y);
            if (gradient->geometry->axis[HC_X].patch == 5)
                slide_along(job, list, values, weights, row, lanes, 5);
            else if (lanes == ROW_VECTORS * LANES)
                slide_along(job, list, values, weights, row, ROW_VECTORS * LANES, 3);
            else
                slide_along(job, list, values, weights, row, lanes, 3);
        }
    }
}

static void list_argmax(scattered_box *job) {
    hc_point pool = job->gradient->pool;
    hc_span xs = job->sums[HC_X];
    for (int z = job->sums[HC_Z].first; z < job->sums[HC_Z].end; z++) {
        for (int y = job->sums[HC_Y].first; y < job->sums[HC_Y].end; y++) {
            pair_list *lists = job->lists + list_index(job, z, y);
            hc_point pooled = {.z = z / pool.z, .y = y / pool.y, .x = job->pairs.first};
            int place = (z % pool.z * pool.y + y % pool.y) * 2;
            for (; pooled.x < job->pairs.end; pooled.x++, lists++) {
                const uint8_t *argmax = argmax_at(job->gradient, pooled) + job->features.first;
                for (int i = 0, x = 2 * pooled.x; i < 2; i++, x++)
                    lists->features[i] =
                        x < xs.first || x >= xs.end
                            ? 0
                            : features_at(argmax, job->features.end - job->features.first,
                                          place + i);
            }
        }
    }
}

static void copy_kernel_row(const scattered_box *job, hc_shape patch, const float *from, int lanes,
                            kernel_row *to) {
    int64_t size = hc_element_size(patch);
    from += job->features.first * size;
    for (int f = 0; f < job->features.end - job->features.first; f++, from += size) {
        for (int64_t x = 0; x < patch.nx; x++) {
            UNROLLED for (int v = 0, at = 0; v < ROW_VECTORS; v++, at += LANES) {
                to->of[x][f][v] = at < lanes ? vec_load(from + x * patch.nf + at) : vec_all(0);
            }
        }
    }
}

static void scatter_group(const scattered_box *job, const float *weights, hc_span channels) {
    hc_shape patch = hc_patch_shape(job->gradient->geometry);
    kernel_row copy;
    for (int64_t row = 0; row < (int64_t)patch.nz * patch.ny; row++) {
        for (int first = channels.first; first < channels.end; first += ROW_VECTORS * LANES) {
            int lanes = hc_min(ROW_VECTORS * LANES, channels.end - first);
            copy_kernel_row(job, patch, weights + row * patch.nx * patch.nf + first, lanes, &copy);
            scatter_rows(job, hc_point_at(patch, row * patch.nx), &copy, first, lanes);
        }
    }
}

static void argmax_scatter(const hc_pooled_gradient *gradient, const float *weights, hc_field input,
                           hc_box box, hc_span channels) {
    scattered_box job;
    job.gradient = gradient;
    job.input = input;
    job.box = box;
    for (int a = 0; a < HC_AXES; a++)
        job.sums[a] = (hc_span){hc_max(0, box.origin.at[a] + 1 - gradient->geometry->axis[a].patch),
                                hc_min(gradient->size.at[a] * gradient->pool.at[a],
                                       box.origin.at[a] + box.shape.extent[a])};
    job.pairs = (hc_span){job.sums[HC_X].first / 2, (job.sums[HC_X].end + 1) / 2};
    for (int f = 0, filters = gradient->geometry->filters; f < filters; f += ROW_FEATURES) {
        job.features = (hc_span){f, hc_min(filters, f + ROW_FEATURES)};
        list_argmax(&job);
        scatter_group(&job, weights, channels);
    }
}

#endif
