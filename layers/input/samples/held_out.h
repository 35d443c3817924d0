// Which samples a validationShare holds out: one from each of so many equal runs of the data set.
// So a set that is sorted by class gives some of each. The choice depends on the counts alone.
#ifndef HC_LAYERS_INPUT_SAMPLES_HELD_OUT_H
#define HC_LAYERS_INPUT_SAMPLES_HELD_OUT_H

#include "base/random.h"
#include "layers/input/input.h"

static inline int64_t hc_held_out_count(int64_t count, double share) {
    return hc_max64(1, hc_min64(count - 1, llround((double)count * share)));
}

// The sample that a run gives up. A fixed place in each would miss classes that take turns.
static inline int64_t hc_held_out_index(const int64_t counts[HC_SAMPLE_SETS], int64_t run) {
    int64_t runs = counts[HC_VALIDATION_SET], all = counts[HC_TRAINING_SET] + runs;
    int64_t first = run * all / runs, end = (run + 1) * all / runs;
    return first + (int64_t)(hc_scramble(0, (uint64_t)run) % (uint64_t)(end - first));
}

// The index in the whole data set of sample number `index` of the training or the validation set.
static inline int64_t hc_index_among_all(const int64_t counts[HC_SAMPLE_SETS], hc_sample_set set,
                                         int64_t index) {
    if (set == HC_VALIDATION_SET)
        return hc_held_out_index(counts, index);
    int64_t skipped = 0;
    for (int64_t end = counts[HC_VALIDATION_SET]; skipped < end;) {
        int64_t middle = (skipped + end) / 2;
        if (hc_held_out_index(counts, middle) - middle <= index)
            skipped = middle + 1;
        else
            end = middle;
    }
    return index + skipped;
}

#endif
