// How well a network tells the classes of the validation set apart: its accuracy, the Dice
// coefficient of each class, and the confusion matrix. All are counts, so they have no order.
#ifndef HC_TRAIN_METRICS_H
#define HC_TRAIN_METRICS_H

#include "io/output/stream.h"
#include "train/loss.h"

// The confusion matrix of more classes than this is not kept.
enum { HC_MOST_CONFUSED_CLASSES = 1024, HC_NO_CLASS = -1 };

typedef struct {
    const hc_loss *loss;
    int confused_classes; // 0 without a confusion matrix
    int64_t *counts, count;
} hc_metrics;

// The loss must be one for classes.
bool hc_metrics_allocate(hc_metrics *metrics, const hc_loss *loss);
void hc_metrics_clear(const hc_metrics *metrics);
// Counts what the output and the target show in the first `elements` of the batch.
void hc_metrics_count(const hc_metrics *metrics, int64_t elements);
// Collective.
void hc_metrics_reduce(const hc_metrics *metrics);

double hc_accuracy(const hc_metrics *metrics);
// Only an output with pixels has Dice coefficients, one for each feature.
int hc_dice_count(const hc_loss *loss);
double hc_dice(const hc_metrics *metrics, int feature);
double hc_mean_dice(const hc_metrics *metrics);
// A line "epoch,truth,prediction,count" for each pair that has occurred.
void hc_print_confusion(const hc_metrics *metrics, int64_t epoch, hc_stream *log);

// The class that a pixel of the output or the target stands for, or HC_NO_CLASS if it is ignored.
// Where each feature is a yes or no, it is 1 + the first feature that says yes, or else 0.
int hc_class_of(const hc_loss *loss, const hc_layer *layer, const float *pixel);

#endif
