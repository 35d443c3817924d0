#include "connections/hebbian.h"

#include "column/step/threads.h"

#include <string.h>

enum { PIECE = 1 << 11 };

#define FIELD(member) HC_FIELD(hc_hebbian, member)
#define IF_PLASTIC .when = {"plasticityFlag", HC_SET}
#define IF_PERIODIC .when = {"triggerLayerName", HC_UNSET}

const hc_param hc_hebbian_params[] = {
    {"triggerLayerName", FIELD(trigger.layer), IF_PLASTIC,
     .help = "learn whenever this layer updates"},
    {"triggerOffset", FIELD(trigger.offset), HC_AT_LEAST(0), .when = {"triggerLayerName", HC_SET},
     .help = "that much earlier"},
    {"weightUpdatePeriod", FIELD(period), .flags = HC_REQUIRED, HC_ABOVE(0), IF_PERIODIC,
     .help =
         "the time between updates, unless triggerLayerName is given or plasticityFlag is false"},
    {"initialWeightUpdateTime", FIELD(first_time), IF_PERIODIC,
     .help = "the time that periods are counted from"},
    {"immediateWeightUpdate", FIELD(immediate), .number = true, IF_PLASTIC,
     .help = "false applies each change one update late"},
    {"dWMax", FIELD(first_rate), .flags = HC_REQUIRED | HC_CHANGEABLE, IF_PLASTIC,
     .help = "the learning rate"},
    {"dWMaxDecayInterval", FIELD(decay_interval), IF_PLASTIC,
     .help = "updates between those after which the rate decays; 0 for no decay"},
    {"dWMaxDecayFactor", FIELD(decay_factor), HC_BELOW_ONE, IF_PLASTIC,
     .help = "the share of the rate that each decay takes"},
    {"normalizeDw", FIELD(averages), .number = true, IF_PLASTIC,
     .help = "divide each change by the number of active pre neurons behind it"},
    {"combine_dW_with_W_flag", FIELD(combines), IF_PLASTIC, .help = "true is refused"},
    HC_END,
};

bool hc_hebbian_resolve(hc_hebbian *rule, hc_conn *conn) {
    const hc_object *owner = &conn->object;
    rule->conn = conn;
    if (rule->combines)
        return hc_fail_at(owner, "combine_dW_with_W_flag",
                          "combine_dW_with_W_flag = true would double the weights at each update; "
                          "remove it");
    if (rule->trigger.layer && hc_is_given(owner, "weightUpdatePeriod"))
        return hc_fail_at(owner, "weightUpdatePeriod",
                          "give triggerLayerName or weightUpdatePeriod, not both");
    rule->last_time = rule->next_time = rule->first_time;
    if (!rule->trigger.layer) {
        hc_warn_unless_whole_steps(owner, "weightUpdatePeriod", rule->period);
        if (rule->next_time < 0)
            rule->next_time += (floor(-rule->next_time / rule->period) + 1) * rule->period;
    }
    return hc_trigger_resolve(owner, rule->trigger) &&
           hc_list_add(&owner->column->pool, &rule->sources, conn);
}

bool hc_hebbian_add_source(hc_hebbian *rule, hc_conn *conn) {
    hc_history *history = &conn->pre->history;
    for (int arbor = 0; arbor < rule->conn->arbors; arbor++)
        history->depth = hc_max(history->depth, rule->conn->delay_steps[arbor] + 1);
    return hc_list_add(&conn->object.column->pool, &rule->sources, conn);
}

// Then the change needs no memory, and the patches of silent neurons are never touched.
static bool learns_in_place(const hc_hebbian *rule) {
    return rule->conn->weights->per_neuron && rule->immediate && !rule->apply;
}

static bool declare_state(hc_hebbian *rule, unsigned storage) {
    hc_object *owner = &rule->conn->object;
    // A fresh run takes the momentum of a connection that has any, in place of the waiting change.
    if (rule->apply)
        storage &= ~(unsigned)HC_STATE_INITIAL;
    return (rule->trigger.layer ||
            (hc_declare_number(owner, "_lastUpdateTime", HC_FLOAT64, &rule->last_time, 0) &&
             hc_declare_number(owner, "_weightUpdateTime", HC_FLOAT64, &rule->next_time, 0))) &&
           (rule->immediate ||
            hc_declare_weights(owner, "_dW", &rule->change, storage | HC_STATE_ZERO_IF_LEAN)) &&
           (rule->decay_interval <= 0 ||
            hc_declare_number(owner, "_updatesWithDecay", HC_INT64, &rule->updates, HC_STATE_OURS));
}

bool hc_hebbian_allocate(hc_hebbian *rule, unsigned storage) {
    const hc_conn *conn = rule->conn;
    hc_column *column = conn->object.column;
    if (!hc_is_normalized(conn))
        rule->conn->object.remedy = hc_pool_format(
            &column->pool, "lower dWMax of %s, or normalise its weights", conn->object.name);
    rule->change = hc_weights_like(conn->weights);
    return (learns_in_place(rule) || hc_weights_allocate(&rule->change, &column->pool)) &&
           (conn->weights->per_neuron
                ? hc_pairs_allocate(&rule->pairs, conn)
                : hc_correlation_allocate(&rule->correlation, rule->sources, rule->averages)) &&
           declare_state(rule, storage);
}

// The rate decays after updates number 1, interval + 2, 2 interval + 3, and so on.
void hc_hebbian_restore(hc_hebbian *rule) {
    rule->rate = rule->first_rate;
    for (int64_t done = 0; rule->decay_interval > 0 && done < rule->updates;
         done += (int64_t)rule->decay_interval + 1)
        rule->rate *= 1 - rule->decay_factor;
}

static void add_pairs(hc_hebbian *rule, hc_weights *target) {
    for (int arbor = 0; arbor < target->arbors; arbor++) {
        float *values = hc_weights_write(target, arbor);
        int delay = rule->conn->delay_steps[arbor];
        if (target->per_neuron) {
            HC_EACH (const hc_conn, source, rule->sources)
                hc_pairs_imprint(&rule->pairs, source, delay, rule->rate, values);
        } else {
            hc_correlate(&rule->correlation, delay, rule->rate, values);
        }
    }
}

typedef struct {
    const hc_hebbian *rule;
    float *change, *weights;
} application;

// Clears the change for the next sums while it is in cache.
static void apply_pieces(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const application *job = context;
    const hc_conn *conn = job->rule->conn;
    int64_t count = conn->arbors * hc_arbor_size(conn->weights);
    for (int64_t at = first * PIECE; at < end * PIECE; at += PIECE) {
        int64_t size = hc_min64(PIECE, count - at);
        if (job->rule->apply)
            job->rule->apply(conn, at, at + size, job->change, job->weights);
        else
            conn->object.column->kernels->add_scaled(size, 1, job->change + at, job->weights + at);
        memset(job->change + at, 0, (size_t)size * sizeof *job->change);
    }
}

static void apply_change(hc_hebbian *rule) {
    hc_weights *weights = rule->conn->weights;
    hc_parallel_for(
        weights->column, hc_ceil_div64(weights->arbors * hc_arbor_size(weights), PIECE),
        apply_pieces,
        &(application){rule, hc_weights_write(&rule->change, 0), hc_weights_write(weights, 0)});
}

static bool take_turn(hc_hebbian *rule) {
    double time = rule->conn->object.column->time, dt = rule->conn->object.column->dt;
    if (rule->trigger.layer)
        return hc_trigger_fires(rule->trigger, time);
    if (time <= rule->last_time - dt / 2 || !hc_is_on_beat(time, rule->last_time, rule->period, dt))
        return false;
    rule->last_time = time;
    if (rule->next_time <= time)
        rule->next_time += (floor((time - rule->next_time) / rule->period) + 1) * rule->period;
    return true;
}

bool hc_hebbian_learn(hc_hebbian *rule) {
    hc_weights *weights = rule->conn->weights;
    if (!take_turn(rule))
        return false;
    if (!rule->immediate)
        apply_change(rule);
    add_pairs(rule, learns_in_place(rule) ? weights : &rule->change);
    if (rule->immediate && !learns_in_place(rule))
        apply_change(rule);
    if (rule->decay_interval > 0 && rule->updates++ % ((int64_t)rule->decay_interval + 1) == 0)
        rule->rate *= 1 - rule->decay_factor;
    return true;
}
