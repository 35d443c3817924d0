// A few slices of the first validation samples, as the classes that were predicted and the true
// ones, for a report to show. Their file has the shape (samples, slices, 2, rows, columns).
#ifndef HC_TRAIN_SLICES_H
#define HC_TRAIN_SLICES_H

#include "train/loss.h"

typedef struct {
    const hc_loss *loss;
    hc_shape shape; // of what is kept of the output
    int step;       // from one pixel that is kept to the next, along y and x
    float *classes;
} hc_slices;

bool hc_slices_allocate(hc_slices *slices, const hc_loss *loss);
// Takes what it needs of a batch, which begins with the validation sample `first`, and has only
// `elements` that count.
void hc_slices_take(const hc_slices *slices, int64_t first, int64_t elements);
// Collective.
bool hc_slices_save(const hc_slices *slices, int64_t samples, const char *path);

#endif
