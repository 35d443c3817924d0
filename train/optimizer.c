#include "train/optimizer.h"

#include "column/step/threads.h"
#include "mpi/sums.h"

#include <string.h>

enum { SGD, ADAM, ADAMW, CHUNK = 1 << 11 };

static const hc_choice kinds[] = {{"sgd", SGD}, {"adam", ADAM}, {"adamw", ADAMW}, {NULL, 0}};

#define FIELD(member) HC_FIELD(hc_optimizer, member)
#define IF_ADAM .when = {"optimizer", HC_OTHER_THAN, "sgd"}

const hc_param hc_optimizer_params[] = {
    {"optimizer", FIELD(kind), .choices = kinds, .text = "sgd",
     .help = "SGD as in Keras, or Adam or AdamW as in PyTorch"},
    {"momentum", FIELD(momentum), HC_BETWEEN(0, 1), .when = {"optimizer", HC_EQUAL_TO, "sgd"},
     .help = "the share of the velocity that a step keeps"},
    {"beta1", FIELD(beta1), .number = 0.9, HC_BELOW_ONE, IF_ADAM,
     .help = "the memory of the mean gradient"},
    {"beta2", FIELD(beta2), .number = 0.999, HC_BELOW_ONE, IF_ADAM,
     .help = "the memory of its square"},
    {"epsilon", FIELD(epsilon), .number = 1e-8, HC_ABOVE(0), IF_ADAM,
     .help = "added to the divisor"},
    {"weightDecay", FIELD(weight_decay), HC_AT_LEAST(0), .flags = HC_CHANGEABLE,
     .help = "adds this multiple of a weight, but not of a bias, to its gradient; AdamW shrinks "
             "the weight by this times the rate instead"},
    {"maxGradientNorm", FIELD(greatest_norm), HC_AT_LEAST(0),
     .help = "all gradients are scaled down to this joint norm if it is exceeded; 0 for never"},
    {"accumulationSteps", FIELD(accumulation_steps), .number = 1, HC_AT_LEAST(1),
     .help = "update after so many steps, by the mean of their gradients"},
    HC_END,
};

// All arrays are of the shard.
typedef struct {
    hc_parameter *parameter;
    hc_shard shard;
    float *moments[2], *accumulated;
    const float *gradient; // of the present update
} share;

static bool allocate_share(hc_optimizer *optimizer, hc_parameter *parameter) {
    static const char *const names[][2] = {{"_velocity"}, {"_adamMean", "_adamSquare"}};
    const char *const *moments = names[optimizer->kind != SGD];
    share *own = hc_list_new(&optimizer->column->pool, &optimizer->shares, sizeof *own);
    if (!own)
        return false;
    *own = (share){parameter, hc_parameter_shard(parameter)};
    for (int i = 0; i < 2 && moments[i]; i++)
        if (!hc_declare_companion(parameter, moments[i], 0, &own->moments[i]))
            return false;
    return optimizer->accumulation_steps == 1 ||
           hc_declare_companion(parameter, "_accumulated", HC_STATE_OPTIONAL, &own->accumulated);
}

bool hc_optimizer_allocate(hc_optimizer *optimizer, const hc_network *network) {
    hc_object *trainer = network->trainer;
    optimizer->column = trainer->column;
    optimizer->squares =
        hc_pool_alloc(&trainer->column->pool, trainer->column->threads, sizeof(hc_sum));
    if (!optimizer->squares)
        return false;
    for (int i = network->learned.count - 1; i >= 0; i--)
        if (!allocate_share(optimizer, network->learned.items[i]))
            return false;
    return hc_declare_number(trainer, "_updates", HC_INT64, &optimizer->updates,
                             HC_STATE_OPTIONAL) &&
           (optimizer->accumulation_steps == 1 ||
            hc_declare_number(trainer, "_accumulatedSteps", HC_INT32, &optimizer->accumulated,
                              HC_STATE_OPTIONAL));
}

// Checkpoints of release 0.1 do not count updates, of which each step then had one.
void hc_optimizer_restore(hc_optimizer *optimizer) {
    if (optimizer->updates == 0 && optimizer->accumulated == 0)
        optimizer->updates = optimizer->column->step;
}

typedef struct {
    const hc_optimizer *optimizer;
    const share *own;
    hc_descent step;
    float *weights;
} update;

static void for_each_chunk(hc_work *work, update *job) {
    hc_parallel_for(job->optimizer->column, hc_ceil_div64(job->own->shard.count, CHUNK), work, job);
}

static hc_shard values_of(const update *job, int64_t first_chunk, int64_t end_chunk) {
    int64_t count = job->own->shard.count, first = hc_min64(count, first_chunk * CHUNK);
    return (hc_shard){first, hc_min64(count, end_chunk * CHUNK) - first};
}

static void accumulate_chunks(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const update *job = context;
    hc_shard part = values_of(job, first, end);
    const float *from = job->own->gradient + part.first;
    float *to = job->own->accumulated + part.first;
    if (job->optimizer->accumulated == 1)
        memcpy(to, from, (size_t)part.count * sizeof *to);
    else
        job->optimizer->column->kernels->add_scaled(part.count, 1, from, to);
}

static void collect(const hc_optimizer *optimizer, share *own) {
    own->gradient = hc_finish_gradient(own->parameter);
    if (!own->accumulated)
        return;
    for_each_chunk(accumulate_chunks, &(update){optimizer, own});
    own->gradient = own->accumulated;
}

static void add_squares(void *context, int64_t first, int64_t end, int thread) {
    const update *job = context;
    hc_shard part = values_of(job, first, end);
    hc_sum sum = job->optimizer->squares[thread]; // which shares a cache line with the next
    job->optimizer->column->kernels->add_terms(HC_SQUARES, part.count, 1,
                                               job->own->gradient + part.first, NULL, &sum);
    job->optimizer->squares[thread] = sum;
}

// Collective. Rank 0 answers for the gradients that all ranks have whole.
static double gradient_norm(const hc_optimizer *optimizer) {
    const hc_column *column = optimizer->column;
    hc_sum *squares = optimizer->squares;
    memset(squares, 0, (size_t)column->threads * sizeof *squares);
    HC_EACH (const share, own, optimizer->shares)
        if (own->parameter->sum || column->grid.all.rank == 0)
            for_each_chunk(add_squares, &(update){optimizer, own});
    for (int thread = 1; thread < column->threads; thread++)
        hc_sum_merge(squares, &squares[thread]);
    hc_reduce_sums(column->grid.all, squares, 1);
    return sqrt(hc_sum_value(squares));
}

static hc_descent descent_of(const hc_optimizer *optimizer, double rate, double gain,
                             double decay) {
    hc_descent step = {.rate = (float)rate,
                       .gain = (float)gain,
                       .decay = optimizer->kind == ADAMW ? 0 : (float)decay,
                       .momentum = (float)optimizer->momentum};
    if (optimizer->kind == SGD)
        return step;
    double updates = (double)optimizer->updates;
    step.rate = (float)(rate / (1 - pow(optimizer->beta1, updates)));
    step.kept = optimizer->kind == ADAMW ? (float)(1 - rate * decay) : 1;
    step.mean_gain = (float)(1 - optimizer->beta1);
    step.square_gain = (float)(1 - optimizer->beta2);
    step.deviation_scale = (float)(1 / sqrt(1 - pow(optimizer->beta2, updates)));
    step.epsilon = (float)optimizer->epsilon;
    return step;
}

static void update_chunks(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const update *job = context;
    const share *own = job->own;
    const hc_optimizer_kernels *kernels = &job->optimizer->column->kernels->optimizer;
    hc_shard part = values_of(job, first, end);
    int64_t at = part.first;
    if (job->optimizer->kind == SGD)
        kernels->sgd(part.count, &job->step, job->weights + at, own->gradient + at,
                     own->moments[0] + at);
    else
        kernels->adam(part.count, &job->step, job->weights + at, own->gradient + at,
                      own->moments[0] + at, own->moments[1] + at);
}

static void apply(const hc_optimizer *optimizer, const share *own, double rate, double gain) {
    hc_parameter *parameter = own->parameter;
    float *values = hc_weights_write(&parameter->values, 0);
    optimizer->column->profile.streamed += (own->moments[1] ? 7 : 5) * (double)own->shard.count;
    double decay = parameter->is_bias ? 0 : optimizer->weight_decay;
    for_each_chunk(update_chunks,
                   &(update){optimizer, own, descent_of(optimizer, rate, gain, decay),
                             values + own->shard.first});
    hc_gather_parameter(parameter, values);
}

// Without clipping, a parameter is updated while the gradients of earlier layers still travel.
void hc_optimizer_step(hc_optimizer *optimizer, double rate) {
    bool is_due = ++optimizer->accumulated >= optimizer->accumulation_steps;
    bool clips = is_due && optimizer->greatest_norm > 0;
    double gain = 1.0 / optimizer->accumulated;
    optimizer->updates += is_due;
    HC_EACH (share, own, optimizer->shares) {
        collect(optimizer, own);
        if (is_due && !clips)
            apply(optimizer, own, rate, gain);
    }
    if (clips) {
        gain *= fmin(1, optimizer->greatest_norm / (gain * gradient_norm(optimizer) + 1e-6));
        HC_EACH (const share, own, optimizer->shares)
            apply(optimizer, own, rate, gain);
    }
    if (is_due)
        optimizer->accumulated = 0;
}
