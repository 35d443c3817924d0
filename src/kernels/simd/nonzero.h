// The list of a pixel's non-zero features, which scatter and correlate both walk. Making it costs
// one comparison for each vector, less than keeping lists in step with halos and delays would.
#ifndef HC_KERNELS_SIMD_NONZERO_H
#define HC_KERNELS_SIMD_NONZERO_H

#include "kernels/simd/vector.h"

enum { NONZERO_CAPACITY = 256, BITS_IN_A_WORD = 64, ENTRIES_AT_ONCE = 8 };

typedef struct {
    uint64_t words[NONZERO_CAPACITY / BITS_IN_A_WORD];
} nonzero_set;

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

// Marks up to NONZERO_CAPACITY features, and counts the marks.
KERNEL_INLINE int find_nonzero(const float *values, int features, nonzero_set *set) {
    int count = 0;
    for (uint64_t *bits = set->words; features > 0; bits++) {
        *bits = features >= BITS_IN_A_WORD ? nonzero_word(values, BITS_IN_A_WORD)
                                           : nonzero_word(values, features);
        count += __builtin_popcountll(*bits);
        values += BITS_IN_A_WORD;
        features -= BITS_IN_A_WORD;
    }
    return count;
}

// Writing a few entries too many costs less than the branch that would stop at the last.
KERNEL_INLINE void list_marked(const nonzero_set *set, int first, int end, nonzero_list *list) {
    int *next = list->feature;
    for (const uint64_t *word = set->words; first < end; word++, first += BITS_IN_A_WORD) {
        int *entry = next;
        next += __builtin_popcountll(*word);
        for (uint64_t bits = *word; bits;) {
            UNROLLED for (int i = 0; i < ENTRIES_AT_ONCE; i++, bits &= bits - 1) {
                *entry++ = first + __builtin_ctzll(bits | (uint64_t)1 << (BITS_IN_A_WORD - 1));
            }
        }
    }
    list->count = (int)(next - list->feature);
}

// Lists features from `first` up to `end`, but looks at no more than the list can hold.
KERNEL_INLINE void list_nonzero(const float *pixel, int first, int end, nonzero_list *list) {
    nonzero_set set;
    end = hc_min(end, first + NONZERO_CAPACITY);
    find_nonzero(pixel + first, end - first, &set);
    list_marked(&set, first, end, list);
}

// The entries of one axis of a patch that land on `count` pixels from `first` on.
KERNEL_INLINE hc_span clip_patch(hc_axis axis, int head, int first, int count) {
    return (hc_span){hc_max(0, first - head), hc_min(axis.patch, first + count - head)};
}

#endif
