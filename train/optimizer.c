#include "train/optimizer.h"

#include "base/path.h"
#include "column/step/threads.h"

enum { SGD, ADAM, CHUNK = 1 << 11 };

static const hc_choice kinds[] = {{"sgd", SGD}, {"adam", ADAM}, {NULL, 0}};

#define FIELD(member) HC_FIELD(hc_optimizer, member)
#define IF_ADAM .when = {"optimizer", HC_EQUAL_TO, "adam"}

const hc_param hc_optimizer_params[] = {
    {"optimizer", FIELD(kind), .choices = kinds, .text = "sgd",
     .help = "SGD as in Keras, or Adam as in PyTorch"},
    {"learningRate", FIELD(rate), .number = 0.001, HC_AT_LEAST(0), .flags = HC_CHANGEABLE,
     .help = "the rate after warm-up"},
    {"momentum", FIELD(momentum), HC_BETWEEN(0, 1), .when = {"optimizer", HC_EQUAL_TO, "sgd"},
     .help = "the share of the velocity that a step keeps"},
    {"beta1", FIELD(beta1), .number = 0.9, HC_BELOW_ONE, IF_ADAM,
     .help = "the memory of the mean gradient"},
    {"beta2", FIELD(beta2), .number = 0.999, HC_BELOW_ONE, IF_ADAM,
     .help = "the memory of its square"},
    {"epsilon", FIELD(epsilon), .number = 1e-8, HC_ABOVE(0), IF_ADAM,
     .help = "added to the divisor"},
    {"weightDecay", FIELD(weight_decay), HC_AT_LEAST(0), .flags = HC_CHANGEABLE,
     .help = "adds this multiple of a weight, but not of a bias, to its gradient"},
    {"warmupSteps", FIELD(warmup_steps), HC_AT_LEAST(0), .help = "steps over which the rate rises"},
    {"warmupEpochs", FIELD(warmup_epochs), HC_AT_LEAST(0), .help = "the same in epochs"},
    {"warmupFrom", FIELD(warmup_from), HC_AT_LEAST(0), .help = "the rate that it rises from"},
    {"decaySteps", FIELD(decay_steps), HC_AT_LEAST(0),
     .help = "steps after which the rate changes"},
    {"decayEpochs", FIELD(decay_epochs), HC_AT_LEAST(0), .help = "the same in epochs"},
    {"decayFactors", FIELD(decay_factors), HC_AT_LEAST(0),
     .help = "the multiple of learningRate after each of those"},
    HC_END,
};

bool hc_optimizer_resolve(const hc_optimizer *optimizer, const hc_object *owner) {
    bool in_epochs = optimizer->decay_epochs.count > 0;
    if (optimizer->warmup_steps > 0 && optimizer->warmup_epochs > 0)
        return hc_fail_at(owner, "warmupEpochs", "give warmupSteps or warmupEpochs, not both");
    if (in_epochs && optimizer->decay_steps.count > 0)
        return hc_fail_at(owner, "decayEpochs", "give decaySteps or decayEpochs, not both");
    int count = optimizer->decay_steps.count + optimizer->decay_epochs.count;
    return count == optimizer->decay_factors.count ||
           hc_fail_at(owner, "decayFactors", "%s has %d values, but decayFactors has %d",
                      in_epochs ? "decayEpochs" : "decaySteps", count,
                      optimizer->decay_factors.count);
}

static bool allocate_moments(const hc_optimizer *optimizer, hc_parameter *parameter) {
    static const char *const names[][2] = {
        [SGD] = {"velocity"}, [ADAM] = {"adamMean", "adamSquare"}};
    hc_column *column = parameter->owner->column;
    for (int i = 0; i < 2 && names[optimizer->kind][i]; i++) {
        hc_weights *moment = &parameter->moments[i];
        *moment = (hc_weights){.geometry = parameter->values.geometry, .arbors = 1};
        hc_path suffix = hc_path_format("%s_%s", parameter->suffix, names[optimizer->kind][i]);
        if (!hc_weights_allocate(moment, &column->pool) ||
            !hc_declare_weights(parameter->owner, suffix.text, moment, 0))
            return false;
    }
    return true;
}

bool hc_optimizer_allocate(const hc_optimizer *optimizer, const hc_network *network) {
    bool ok = true;
    HC_EACH (hc_parameter, parameter, network->learned)
        ok = ok && allocate_moments(optimizer, parameter);
    return ok;
}

// An epoch that ends within a batch ends with that batch's step.
static double step_after(const hc_optimizer *optimizer, double epochs) {
    return ceil(epochs * optimizer->steps_per_epoch + optimizer->epoch_origin - 1e-9);
}

double hc_learning_rate(const hc_optimizer *optimizer, int64_t step) {
    double now = (double)step, rate = optimizer->rate;
    bool in_epochs = optimizer->warmup_epochs > 0;
    double start = in_epochs ? optimizer->epoch_origin : 0;
    double warmup =
        in_epochs ? step_after(optimizer, optimizer->warmup_epochs) : optimizer->warmup_steps;
    if (now <= warmup)
        return optimizer->warmup_from +
               (rate - optimizer->warmup_from) * (now - start) / (warmup - start);
    for (int i = 0; i < optimizer->decay_factors.count; i++)
        if (now > (optimizer->decay_steps.count > 0
                       ? optimizer->decay_steps.values[i]
                       : step_after(optimizer, optimizer->decay_epochs.values[i])))
            rate = optimizer->rate * optimizer->decay_factors.values[i];
    return rate;
}

typedef struct {
    const hc_optimizer *optimizer;
    const hc_kernels *kernels;
    hc_descent step;
    int64_t count;
    float *weights, *gradient, *moments[2];
} update;

static void update_chunks(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const update *job = context;
    for (int64_t at = first * CHUNK; at < end * CHUNK; at += CHUNK) {
        int64_t count = hc_min64(CHUNK, job->count - at);
        if (job->optimizer->kind == ADAM)
            job->kernels->optimizer.adam(count, &job->step, job->weights + at, job->gradient + at,
                                         job->moments[0] + at, job->moments[1] + at);
        else
            job->kernels->optimizer.sgd(count, &job->step, job->weights + at, job->gradient + at,
                                        job->moments[0] + at);
    }
}

static hc_descent descent_at(const hc_optimizer *optimizer, int64_t step) {
    double rate = hc_learning_rate(optimizer, step);
    if (optimizer->kind == SGD)
        return (hc_descent){.rate = (float)rate, .momentum = (float)optimizer->momentum};
    return (hc_descent){.rate = (float)(rate / (1 - pow(optimizer->beta1, (double)step))),
                        .mean_gain = (float)(1 - optimizer->beta1),
                        .square_gain = (float)(1 - optimizer->beta2),
                        .deviation_scale =
                            (float)(1 / sqrt(1 - pow(optimizer->beta2, (double)step))),
                        .epsilon = (float)optimizer->epsilon};
}

void hc_optimizer_update(const hc_optimizer *optimizer, const hc_network *network) {
    const hc_column *column = network->trainer->column;
    update job = {optimizer, column->kernels, .step = descent_at(optimizer, column->step)};
    for (int i = network->learned.count - 1; i >= 0; i--) {
        hc_parameter *parameter = network->learned.items[i];
        hc_finish_sum(&parameter->sum);
        job.step.decay = parameter->is_bias ? 0 : (float)optimizer->weight_decay;
        job.count = hc_arbor_size(&parameter->values);
        job.weights = hc_weights_write(&parameter->values, 0);
        job.gradient = hc_gradient_of(parameter);
        for (int m = 0; m < (optimizer->kind == ADAM ? 2 : 1); m++)
            job.moments[m] = hc_weights_write(&parameter->moments[m], 0);
        hc_parallel_for(column, (job.count + CHUNK - 1) / CHUNK, update_chunks, &job);
    }
}
