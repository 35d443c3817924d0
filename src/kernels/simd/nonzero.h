// The list of a pixel's non-zero features, which scatter and correlate both walk. Making it costs
// one comparison for each vector, less than keeping lists in step with halos and delays would.
#ifndef HC_KERNELS_SIMD_NONZERO_H
#define HC_KERNELS_SIMD_NONZERO_H

#include "kernels/simd/vector.h"

enum { NONZERO_CAPACITY = 256, BITS_IN_A_WORD = 64 };

typedef struct {
    int count;
    int feature[NONZERO_CAPACITY];
} nonzero_list;

KERNEL_INLINE uint64_t nonzero_word(const float *values, const int count) {
    uint64_t bits = 0;
    FOR_EACH_VECTOR(count, bits |= (uint64_t)vec_nonzero_bits(vec_load_some(values + at, lanes))
                                   << at);
    return bits;
}

// Lists features from `first` up to `end`, but looks at no more than the list can hold.
KERNEL_INLINE void list_nonzero(const float *pixel, int first, int end, nonzero_list *list) {
    int count = 0;
    end = hc_min(end, first + NONZERO_CAPACITY);
    for (int word = first; word < end; word += BITS_IN_A_WORD) {
        uint64_t bits = end - word >= BITS_IN_A_WORD ? nonzero_word(pixel + word, BITS_IN_A_WORD)
                                                     : nonzero_word(pixel + word, end - word);
        for (; bits; bits &= bits - 1)
            list->feature[count++] = word + __builtin_ctzll(bits);
    }
    list->count = count;
}

// The entries of one axis of a patch that land on `count` post neurons from `first` on.
KERNEL_INLINE hc_span clip_patch(hc_axis axis, int head, int first, int count) {
    return (hc_span){hc_max(0, first - head), hc_min(axis.patch, first + count - head)};
}

#endif
