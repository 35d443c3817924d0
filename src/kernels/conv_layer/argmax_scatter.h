// The input's gradient behind a max-pool. One row of the kernel, for a group of output features and
// a few vectors of input features, is copied to where it fits the first cache. The sums then slide
// along a row of the input in registers.
//
// Each value is summed by group, then by row of the kernel, then along x, whatever box it lies in.
#ifndef HC_KERNELS_CONV_LAYER_ARGMAX_SCATTER_H
#define HC_KERNELS_CONV_LAYER_ARGMAX_SCATTER_H

#include "kernels/conv_layer/argmax.h"

// A row of the kernel takes up to 24 kB.
enum { ROW_FEATURES = 64, ROW_FLOATS = 96, MOST_ROW_VECTORS = ROW_FLOATS / 3 / LANES };

// Its values are [feature][tap][vector].
typedef struct {
    vec of[ROW_FEATURES * ROW_FLOATS / LANES];
} kernel_row;

// The vectors of input features whose sums fit the registers.
KERNEL_INLINE int widest_row(const int taps) {
    return hc_min(ROW_FLOATS / LANES, REGISTERS - 3) / taps;
}

typedef struct {
    const hc_pooled_gradient *gradient;
    hc_field input;
    hc_box box;
    hc_span sums[HC_AXES]; // the outputs before pooling that reach the box
    hc_span features;
    uint64_t lists[HC_MOST_SCATTERED_SUMS]; // for each, a bit for the features whose maximum it is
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
                              vec (*sum)[MOST_ROW_VECTORS], const int taps, const int vectors) {
    for (; bits; bits &= bits - 1) {
        uint64_t f = (unsigned)__builtin_ctzll(bits);
        const vec *weight = weights->of + f * taps * vectors;
        KEEP_IN_REGISTER(weight);
        vec value = vec_all(values[f]);
        UNROLLED for (int x = 0; x < taps; x++) {
            UNROLLED for (int v = 0; v < vectors; v++) {
                sum[x][v] = vec_fma(value, *weight++, sum[x][v]);
            }
        }
    }
}

KERNEL_INLINE void add_pixel(vec scale, const vec *sum, float *to, int lanes, const int vectors) {
    UNROLLED for (int v = 0; v < vectors; v++, to += LANES, lanes -= LANES) {
        if (lanes > 0)
            vec_add_scaled(scale, sum[v], to, hc_min(LANES, lanes));
    }
}

// `values` are those of the row's first pooled pixel.
KERNEL_INLINE void slide_along(const scattered_box *job, const uint64_t *list, const float *values,
                               const kernel_row *weights, float *row, int lanes, const int taps,
                               const int vectors) {
    int64_t outputs = job->gradient->geometry->filters, inputs = job->gradient->geometry->channels;
    int64_t x = job->sums[HC_X].first, end = job->sums[HC_X].end, at = x - job->box.origin.x;
    vec sum[HC_LARGEST_SCATTERED_PATCH][MOST_ROW_VECTORS] = {{{0}}};
    for (; x < end; x++, at++) {
        // A mispredicted end of a list would otherwise be followed by a wait for these.
        const float *pooled = values + (x >> 1) * outputs;
        UNROLLED for (int f = 0; f < ROW_FEATURES; f += 2 * LINE_FLOATS) {
            __builtin_prefetch(pooled + outputs + f + (x & 1) * LINE_FLOATS);
        }
        UNROLLED for (int f = 0; f < vectors * LANES; f += LINE_FLOATS) {
            __builtin_prefetch(row + (at + 3) * inputs + f);
        }
        sum_maxima(*list++, pooled, weights, sum, taps, vectors);
        if (at >= 0)
            add_pixel(vec_all(job->gradient->scale), sum[0], row + at * inputs, lanes, vectors);
        UNROLLED for (int tap = 0; tap < taps; tap++) {
            UNROLLED for (int v = 0; v < vectors; v++) {
                sum[tap][v] = tap + 1 < taps ? sum[tap + 1][v] : vec_all(0);
            }
        }
    }
    UNROLLED for (int tap = 0; tap < taps - 1; tap++, at++) {
        if (at >= 0 && at < job->box.shape.nx)
            add_pixel(vec_all(job->gradient->scale), sum[tap], row + at * inputs, lanes, vectors);
    }
}

static int64_t list_index(const scattered_box *job, int z, int y) {
    hc_span ys = job->sums[HC_Y];
    int64_t row = (z - job->sums[HC_Z].first) * (ys.end - ys.first) + y - ys.first;
    return row * (job->sums[HC_X].end - job->sums[HC_X].first);
}

// The outputs from which one tap reaches the box.
static hc_span sums_of_tap(const scattered_box *job, int axis, int tap) {
    int first = job->box.origin.at[axis] - tap;
    return (hc_span){hc_max(first, job->sums[axis].first),
                     hc_min(first + job->box.shape.extent[axis], job->sums[axis].end)};
}

static void copy_kernel_row(const scattered_box *job, const float *from, int lanes, int vectors,
                            kernel_row *copy) {
    hc_shape patch = hc_patch_shape(job->gradient->geometry);
    int64_t size = hc_element_size(patch);
    vec *to = copy->of;
    for (int64_t f = job->features.first; f < job->features.end; f++)
        for (int64_t x = 0; x < patch.nx; x++)
            for (int at = 0; at < vectors * LANES; at += LANES)
                *to++ = at < lanes ? vec_load(from + f * size + x * patch.nf + at) : vec_all(0);
}

// One row of the kernel, whose weights are given, for some channels.
KERNEL_INLINE void scatter_rows(const scattered_box *job, hc_point tap, const float *weights,
                                int channel, int lanes, const int taps, const int vectors) {
    const hc_pooled_gradient *gradient = job->gradient;
    hc_span zs = sums_of_tap(job, HC_Z, tap.z), ys = sums_of_tap(job, HC_Y, tap.y);
    kernel_row copy;
    copy_kernel_row(job, weights + channel, lanes, vectors, &copy);
    for (int z = zs.first; z < zs.end; z++) {
        for (int y = ys.first; y < ys.end; y++) {
            hc_point pooled = {.z = z / gradient->pool.z, .y = y / gradient->pool.y};
            float *row = job->input.origin + (z + tap.z - job->box.origin.z) * job->input.stride_z +
                         (y + tap.y - job->box.origin.y) * job->input.stride_y + channel;
            slide_along(job, job->lists + list_index(job, z, y),
                        gradient_at(gradient, pooled) + job->features.first, &copy, row, lanes,
                        taps, vectors);
        }
    }
}

// These return the number of channels that they have done.
static __attribute__((noinline)) int scatter_widely(const scattered_box *job, hc_point tap,
                                                    const float *weights, int channel) {
    scatter_rows(job, tap, weights, channel, widest_row(3) * LANES, 3, widest_row(3));
    return widest_row(3) * LANES;
}

static __attribute__((noinline)) int scatter_narrowly(const scattered_box *job, hc_point tap,
                                                      const float *weights, hc_span channels) {
    int lanes = hc_min(widest_row(5) * LANES, channels.end - channels.first);
    if (job->gradient->geometry->axis[HC_X].patch == 5)
        scatter_rows(job, tap, weights, channels.first, lanes, 5, widest_row(5));
    else
        scatter_rows(job, tap, weights, channels.first, lanes, 3, widest_row(5));
    return lanes;
}

static void list_argmax(scattered_box *job) {
    hc_point pool = job->gradient->pool;
    uint64_t *list = job->lists;
    for (int z = job->sums[HC_Z].first; z < job->sums[HC_Z].end; z++) {
        for (int y = job->sums[HC_Y].first; y < job->sums[HC_Y].end; y++) {
            hc_point pooled = {.z = z / pool.z, .y = y / pool.y};
            int place = (z % pool.z * pool.y + y % pool.y) * 2;
            for (int x = job->sums[HC_X].first; x < job->sums[HC_X].end; x++) {
                pooled.x = x / 2;
                *list++ = features_at(argmax_at(job->gradient, pooled) + job->features.first,
                                      job->features.end - job->features.first, place + x % 2);
            }
        }
    }
}

static void scatter_group(const scattered_box *job, const float *weights, hc_span channels) {
    hc_shape patch = hc_patch_shape(job->gradient->geometry);
    for (int64_t row = 0; row < (int64_t)patch.nz * patch.ny; row++) {
        hc_point tap = hc_point_at(patch, row * patch.nx);
        const float *taps = weights + row * patch.nx * patch.nf;
        for (hc_span left = channels; left.first < left.end;)
            left.first += patch.nx == 3 && left.end - left.first >= widest_row(3) * LANES
                              ? scatter_widely(job, tap, taps, left.first)
                              : scatter_narrowly(job, tap, taps, left);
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
    for (int f = 0, filters = gradient->geometry->filters; f < filters; f += ROW_FEATURES) {
        job.features = (hc_span){f, hc_min(filters, f + ROW_FEATURES)};
        list_argmax(&job);
        scatter_group(&job, weights, channels);
    }
}

#endif
