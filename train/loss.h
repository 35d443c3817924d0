// The difference between an output layer and a target layer, which a trainer minimises.
//
// A new loss is a file in train/losses that defines an hc_loss_type, and a line in
// library/types/training.def. Like any method, it may have parameters of its own.
#ifndef HC_TRAIN_LOSS_H
#define HC_TRAIN_LOSS_H

#include "column/interface/layer.h"
#include "mpi/sums.h"

// The sums of a batch element: the terms of the loss and what they count for in its mean, the
// absolute errors and their number, and targets that make no sense. A type's own follow.
enum { HC_LOSSES, HC_WEIGHTS, HC_ERRORS, HC_COUNTED, HC_NONSENSE, HC_LOSS_SUMS };

// Sums over some batch elements, on all ranks.
typedef struct {
    double losses, weights, magnitudes, count;
    double sample_losses, samples; // of a loss that is taken of each batch element as a whole
} hc_errors;

typedef struct {
    hc_layer *output, *target;
    hc_method *method;

    hc_sums sums;
    hc_tensor rows;  // for each thread
    float *slopes;   // `slopes_per_class` for each class and element of the whole batch
    hc_errors batch; // the one that was measured last
} hc_loss;

// One row of pixels, with their features next to each other.
typedef struct {
    const hc_kernels *kernels;
    int64_t count;
    int features, element; // the latter within the whole batch
    // Class numbers have become one-hot vectors. Where a target is ignored, it and its error are 0.
    const float *output, *target, *error;
    const float *logits, *counts; // only for classes; the second is 0 where ignored, and else 1
} hc_loss_row;

typedef struct {
    hc_method_type method;
    // The `activation` that a loss for classes needs of the output. Its gradient is of the logits.
    const char *activation;
    int sums_per_class, slopes_per_class;
    // Adds a row to its batch element's sums. Runs on many threads at once, as does the last.
    void (*measure)(const hc_loss *loss, const hc_loss_row *row, hc_sum *sums);
    // Optional. The loss of a batch element as a whole, from its totals. It may set `slopes`.
    double (*conclude)(hc_loss *loss, int element);
    // Adds the derivative of the batch's loss.
    void (*differentiate)(const hc_loss *loss, const hc_loss_row *row, float *gradient);
} hc_loss_type;

// The method of a loss for classes.
typedef struct {
    hc_method method;
    hc_array weights;    // may be empty
    float ignored_label; // NaN if there is none
} hc_class_loss;

extern const hc_param hc_loss_params[], hc_class_loss_params[];

static inline const hc_loss_type *hc_loss_type_of(const hc_loss *loss) {
    return (const hc_loss_type *)loss->method->type;
}

static inline bool hc_is_for_classes(const hc_loss *loss) {
    return hc_loss_type_of(loss)->activation != NULL;
}

static inline bool hc_has_class_numbers(const hc_loss *loss) {
    return loss->target->domain.shape.nf != loss->output->domain.shape.nf;
}

// These two are for classes alone.
static inline float hc_ignored_label(const hc_loss *loss) {
    return ((const hc_class_loss *)loss->method)->ignored_label;
}

static inline double hc_class_weight(const hc_loss *loss, int feature) {
    hc_array weights = ((const hc_class_loss *)loss->method)->weights;
    return weights.count > 0 ? weights.values[feature] : 1;
}

bool hc_loss_resolve(hc_loss *loss, const hc_object *owner);
// Those of the output's features, with commas between, if the target's table has any; or else "".
const char *hc_feature_names(const hc_loss *loss);
bool hc_loss_allocate(hc_loss *loss);
// Collective. Adds the errors of the first `elements` of the batch. Fails, on all ranks, if a
// target is no class or no share.
bool hc_loss_measure(hc_loss *loss, int64_t elements, hc_errors *errors);
// After the whole batch has been measured: sets a row of the gradient, and takes it through the
// output layer's `backpropagate`. Runs on many threads at once.
void hc_loss_backpropagate(const hc_loss *loss, const hc_row *row, float *gradient);

// A mean over nothing, as when all targets are ignored, is 0.
static inline double hc_mean_of(double sum, double count) {
    return count > 0 ? sum / count : 0;
}

static inline double hc_mean_loss(const hc_errors *errors) {
    return hc_mean_of(errors->losses, errors->weights) +
           hc_mean_of(errors->sample_losses, errors->samples);
}

static inline double hc_mean_absolute_error(const hc_errors *errors) {
    return hc_mean_of(errors->magnitudes, errors->count);
}

#endif
