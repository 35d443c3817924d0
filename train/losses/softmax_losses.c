// Cross-entropy as PyTorch has it, the soft Dice loss as MONAI has it, and their sum.
#include "train/loss.h"

// Dice's sums, each for all classes in turn.
enum { OVERLAP, PREDICTED, TRUE, DICE_SUMS };
// Its derivative by a probability is the first times the target, plus the second.
enum { BY_TARGET, BY_ITSELF, DICE_SLOPES };

static const double SMOOTHING = 1e-5;

// A logarithm is that of the likeliest class, which is never small, plus a difference of logits.
static void measure_entropy(const hc_loss *loss, const hc_loss_row *row, hc_sum *sums) {
    for (int64_t at = 0; at < row->count; at += row->features) {
        const float *logits = row->logits + at;
        float largest = logits[0], likeliest = row->output[at];
        for (int f = 1; f < row->features; f++) {
            largest = logits[f] > largest ? logits[f] : largest;
            likeliest = row->output[at + f] > likeliest ? row->output[at + f] : likeliest;
        }
        double weight = 0, shortfall = 0;
        for (int f = 0; f < row->features; f++) {
            double share = hc_class_weight(loss, f) * row->target[at + f];
            weight += share;
            shortfall += share * ((double)largest - logits[f]);
        }
        hc_sum_add(sums + HC_LOSSES, shortfall - weight * logf(likeliest));
        hc_sum_add(sums + HC_WEIGHTS, hc_has_class_numbers(loss) ? weight : 1);
    }
}

static void differentiate_entropy(const hc_loss *loss, const hc_loss_row *row, float *gradient) {
    double scale = hc_mean_of(1, loss->batch.weights);
    for (int64_t at = 0; at < row->count; at += row->features) {
        double weight = 0;
        for (int f = 0; f < row->features; f++)
            weight += hc_class_weight(loss, f) * row->target[at + f];
        for (int f = 0; f < row->features; f++)
            gradient[at + f] += (float)(scale * (weight * row->output[at + f] -
                                                 hc_class_weight(loss, f) * row->target[at + f]));
    }
}

static int dice_sum(int which, int classes) {
    return HC_LOSS_SUMS + which * classes;
}

static float *dice_slopes(const hc_loss *loss, int element, int which) {
    return loss->slopes + ((int64_t)element * DICE_SLOPES + which) * loss->output->domain.shape.nf;
}

static void measure_dice(const hc_loss *loss, const hc_loss_row *row, hc_sum *sums) {
    (void)loss;
    const float *factors[DICE_SUMS][2] = {[OVERLAP] = {row->output, row->target},
                                          [PREDICTED] = {row->output, row->counts},
                                          [TRUE] = {row->target, row->counts}};
    for (int i = 0; i < DICE_SUMS; i++)
        row->kernels->add_terms(HC_PRODUCTS, row->count, row->features, factors[i][0],
                                factors[i][1], sums + dice_sum(i, row->features));
}

static double conclude_dice(hc_loss *loss, int element) {
    hc_shape shape = loss->output->domain.shape;
    double missed = 0, totals[DICE_SUMS];
    for (int f = 0; f < shape.nf; f++) {
        for (int i = 0; i < DICE_SUMS; i++)
            totals[i] = hc_sums_total(&loss->sums, element, dice_sum(i, shape.nf) + f);
        double size = totals[PREDICTED] + totals[TRUE] + SMOOTHING;
        double dice = (2 * totals[OVERLAP] + SMOOTHING) / size;
        double weight = hc_class_weight(loss, f) / shape.nf;
        missed += weight * (1 - dice);
        dice_slopes(loss, element, BY_TARGET)[f] = (float)(-2 * weight / size / shape.nb);
        dice_slopes(loss, element, BY_ITSELF)[f] = (float)(dice * weight / size / shape.nb);
    }
    return missed;
}

static void differentiate_dice(const hc_loss *loss, const hc_loss_row *row, float *gradient) {
    const float *by_target = dice_slopes(loss, row->element, BY_TARGET);
    const float *by_itself = dice_slopes(loss, row->element, BY_ITSELF);
    for (int64_t at = 0; at < row->count; at += row->features) {
        const float *p = row->output + at, *t = row->target + at;
        float mean = 0;
        for (int f = 0; f < row->features; f++)
            mean += p[f] * (by_target[f] * t[f] + by_itself[f]);
        for (int f = 0; f < row->features; f++)
            gradient[at + f] +=
                row->counts[at] * p[f] * (by_target[f] * t[f] + by_itself[f] - mean);
    }
}

static void measure_both(const hc_loss *loss, const hc_loss_row *row, hc_sum *sums) {
    measure_dice(loss, row, sums);
    measure_entropy(loss, row, sums);
}

static void differentiate_both(const hc_loss *loss, const hc_loss_row *row, float *gradient) {
    differentiate_dice(loss, row, gradient);
    differentiate_entropy(loss, row, gradient);
}

#define SOFTMAX_LOSS(keyword, help)                                                                \
    .method.type = {keyword, HC_LOSS, help, sizeof(hc_class_loss), hc_class_loss_params},          \
    .activation = "softmax"
#define WITH_DICE                                                                                  \
    .sums_per_class = DICE_SUMS, .slopes_per_class = DICE_SLOPES, .conclude = conclude_dice

const hc_loss_type hc_cross_entropy_loss = {
    SOFTMAX_LOSS("crossEntropy", "The mean over all pixels of -sum(t log p), for a softmax p."),
    .measure = measure_entropy,
    .differentiate = differentiate_entropy,
};

const hc_loss_type hc_dice_loss = {
    SOFTMAX_LOSS("dice", "1 less the mean soft Dice coefficient of each sample and class."),
    WITH_DICE,
    .measure = measure_dice,
    .differentiate = differentiate_dice,
};

const hc_loss_type hc_dice_cross_entropy_loss = {
    SOFTMAX_LOSS("diceCrossEntropy", "The sum of dice and crossEntropy."),
    WITH_DICE,
    .measure = measure_both,
    .differentiate = differentiate_both,
};
