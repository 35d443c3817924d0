#include "train/metrics.h"

#include <string.h>

// The counts are the decisions that were right and all that were made, then three for each feature,
// and then the confusion matrix, with a row for each true class.
enum { RIGHT, DECISIONS, TOTALS };
enum { BOTH, TRULY, PREDICTED, PER_FEATURE };

static int features_of(const hc_loss *loss) {
    return loss->output->domain.shape.nf;
}

static bool is_binary(const hc_loss *loss) {
    return strcmp(hc_loss_type_of(loss)->activation, "sigmoid") == 0;
}

static int64_t *counts_of(const hc_metrics *metrics, int64_t feature) {
    return metrics->counts + TOTALS + PER_FEATURE * feature;
}

static int64_t *cell_of(const hc_metrics *metrics, int64_t truth, int prediction) {
    return counts_of(metrics, features_of(metrics->loss)) + truth * metrics->confused_classes +
           prediction;
}

bool hc_metrics_allocate(hc_metrics *metrics, const hc_loss *loss) {
    int64_t features = features_of(loss), classes = is_binary(loss) ? 2 : features;
    classes = classes <= HC_MOST_CONFUSED_CLASSES ? classes : 0;
    *metrics = (hc_metrics){loss, (int)classes,
                            .count = TOTALS + PER_FEATURE * features + classes * classes};
    metrics->counts =
        hc_pool_alloc(&loss->output->object.column->pool, metrics->count, sizeof(int64_t));
    return metrics->counts != NULL;
}

void hc_metrics_clear(const hc_metrics *metrics) {
    memset(metrics->counts, 0, (size_t)metrics->count * sizeof(int64_t));
}

static bool says_yes(float share) {
    return share > 0.5F;
}

int hc_class_of(const hc_loss *loss, const hc_layer *layer, const float *pixel) {
    int features = layer->domain.shape.nf, largest = 0;
    for (int f = 0; layer == loss->target && f < features; f++)
        if (pixel[f] == hc_ignored_label(loss))
            return HC_NO_CLASS;
    if (features != features_of(loss))
        return (int)pixel[0];
    if (is_binary(loss)) {
        for (int f = 0; f < features; f++)
            if (says_yes(pixel[f]))
                return 1 + f;
        return 0;
    }
    for (int f = 1; f < features; f++)
        largest = pixel[f] > pixel[largest] ? f : largest;
    return largest;
}

// Neighbouring pixels mostly agree, so threads meet at the counts only once for each run of them.
typedef struct {
    int truth, prediction;
    int64_t length;
} run;

static void add(int64_t *count, int64_t more) {
#pragma omp atomic
    *count += more;
}

// `feature` is the one that has said yes or no, or HC_NO_CLASS if the features are the classes.
static void add_run(const hc_metrics *metrics, int feature, run same) {
    if (same.length == 0 || same.truth == HC_NO_CLASS)
        return;
    bool is_right = same.truth == same.prediction, chooses = feature == HC_NO_CLASS;
    add(&metrics->counts[DECISIONS], same.length);
    add(&metrics->counts[RIGHT], is_right * same.length);
    if (chooses || same.truth) {
        int64_t *counts = counts_of(metrics, chooses ? same.truth : feature);
        add(&counts[TRULY], same.length);
        add(&counts[BOTH], is_right * same.length);
    }
    if (chooses || same.prediction)
        add(&counts_of(metrics, chooses ? same.prediction : feature)[PREDICTED], same.length);
    if (metrics->confused_classes > 0)
        add(cell_of(metrics, same.truth, same.prediction), same.length);
}

static run decision_at(const hc_loss *loss, int feature, const float *output, const float *target) {
    if (feature == HC_NO_CLASS)
        return (run){hc_class_of(loss, loss->target, target),
                     hc_class_of(loss, loss->output, output)};
    bool is_ignored = target[feature] == hc_ignored_label(loss);
    return (run){is_ignored ? HC_NO_CLASS : says_yes(target[feature]), says_yes(output[feature])};
}

static void count_pixels(const hc_metrics *metrics, const hc_row *row, int feature) {
    const hc_loss *loss = metrics->loss;
    const float *target = hc_row_at(loss->target, row->index).activity;
    run same = {0};
    for (int64_t x = 0; x < loss->output->subdomain.shape.nx; x++, same.length++) {
        run next = decision_at(loss, feature, row->activity + x * features_of(loss),
                               target + x * loss->target->domain.shape.nf);
        if (next.truth != same.truth || next.prediction != same.prediction) {
            add_run(metrics, feature, same);
            same = next;
        }
    }
    add_run(metrics, feature, same);
}

typedef struct {
    const hc_metrics *metrics;
    int64_t elements; // of the subdomain
} counting;

static void count_row(void *context, const hc_row *row) {
    const counting *job = context;
    const hc_loss *loss = job->metrics->loss;
    if (row->element >= job->elements)
        return;
    if (!is_binary(loss))
        count_pixels(job->metrics, row, HC_NO_CLASS);
    else
        for (int f = 0; f < features_of(loss); f++)
            count_pixels(job->metrics, row, f);
}

void hc_metrics_count(const hc_metrics *metrics, int64_t elements) {
    hc_layer *output = metrics->loss->output;
    if (hc_counts_in_sums(&output->object.column->grid, output->domain))
        hc_for_each_row(output, count_row,
                        &(counting){metrics, elements - output->subdomain.first_element});
}

void hc_metrics_reduce(const hc_metrics *metrics) {
    hc_sum_integers(metrics->loss->output->object.column->grid.all, metrics->counts,
                    metrics->count);
}

double hc_accuracy(const hc_metrics *metrics) {
    return hc_mean_of((double)metrics->counts[RIGHT], (double)metrics->counts[DECISIONS]);
}

int hc_dice_count(const hc_loss *loss) {
    return hc_element_size(loss->output->domain.shape) > features_of(loss) ? features_of(loss) : 0;
}

// A class that is rightly found nowhere has 1, as in the Dice loss.
double hc_dice(const hc_metrics *metrics, int feature) {
    const int64_t *counts = counts_of(metrics, feature);
    int64_t sizes = counts[TRULY] + counts[PREDICTED];
    return sizes > 0 ? 2 * (double)counts[BOTH] / (double)sizes : 1;
}

double hc_mean_dice(const hc_metrics *metrics) {
    double sum = 0;
    for (int f = 0; f < features_of(metrics->loss); f++)
        sum += hc_dice(metrics, f);
    return sum / features_of(metrics->loss);
}

void hc_print_confusion(const hc_metrics *metrics, int64_t epoch, hc_stream *log) {
    for (int truth = 0; log && truth < metrics->confused_classes; truth++)
        for (int prediction = 0; prediction < metrics->confused_classes; prediction++)
            if (*cell_of(metrics, truth, prediction) > 0)
                hc_stream_print(log, hc_path_format("%lld,%d,%d,%lld\n", (long long)epoch, truth,
                                                    prediction,
                                                    (long long)*cell_of(metrics, truth, prediction))
                                         .text);
}
