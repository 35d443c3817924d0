#include "connections/hebbian.h"

#include "column/tiles.h"

#include <string.h>

// Weights that learn are about 1. This is far above any that work, and far below overflow.
static const double LARGEST_SANE_WEIGHT = 1e15;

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
    {"dWMax", FIELD(first_rate), .flags = HC_REQUIRED, IF_PLASTIC, .help = "the learning rate"},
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
    return hc_trigger_resolve(owner, rule->trigger);
}

// An arbor's sums are followed by its counts, one for all post features of a patch's pixel.
static int64_t total_count(const hc_hebbian *rule) {
    int64_t size = hc_arbor_size(&rule->change);
    return size + (rule->averages ? size / rule->change.geometry.post_features : 0);
}

static bool declare_state(hc_hebbian *rule, unsigned storage) {
    hc_object *owner = &rule->conn->object;
    return (rule->trigger.layer ||
            (hc_declare_number(owner, "_lastUpdateTime", HC_FLOAT64, &rule->last_time, 0) &&
             hc_declare_number(owner, "_weightUpdateTime", HC_FLOAT64, &rule->next_time, 0))) &&
           (rule->immediate || hc_declare_weights(rule->conn, "_dW", &rule->change,
                                                  storage | HC_STATE_ZERO_IF_LEAN)) &&
           (rule->decay_interval <= 0 ||
            hc_declare_number(owner, "_updatesWithDecay", HC_INT64, &rule->updates, HC_STATE_OURS));
}

bool hc_hebbian_allocate(hc_hebbian *rule, unsigned storage) {
    const hc_conn *conn = rule->conn;
    hc_column *column = conn->object.column;
    hc_shape row = {.nb = 1, .nz = 1, .ny = 1, .nx = conn->post->domain.shape.nx, .nf = 1};
    hc_shape arbor = conn->weights->values.shape;
    arbor.nb = 1;
    rule->change = (hc_weights){.geometry = conn->weights->geometry, .arbors = conn->arbors};
    if (!hc_weights_allocate(&rule->change, &column->pool, column->kernels) ||
        !hc_tensor_create(&rule->scratch, &column->pool, arbor, (hc_point){.x = 0}) ||
        !hc_tensor_create(&rule->ones, &column->pool, row, (hc_point){.x = 0}))
        return false;
    hc_fill(hc_tensor_write(&rule->ones), row.nx, 1);
    rule->totals = hc_pool_alloc(&column->pool, total_count(rule), sizeof *rule->totals);
    return rule->totals && declare_state(rule, storage);
}

// The rate decays after updates number 1, interval + 2, 2 interval + 3, and so on.
void hc_hebbian_restore(hc_hebbian *rule) {
    rule->rate = rule->first_rate;
    for (int64_t done = 0; rule->decay_interval > 0 && done < rule->updates;
         done += (int64_t)rule->decay_interval + 1)
        rule->rate *= 1 - rule->decay_factor;
}

typedef struct {
    hc_hebbian *rule;
    int arbor;
    hc_geometry geometry;
    bool counting;
    double *totals;
} correlation;

// Threads take whole pre features, so each sum has one owner. Each batch element is summed in
// floats and then added in double, so that a large batch loses no precision.
static void correlate_features(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const correlation *job = context;
    const hc_conn *conn = job->rule->conn;
    hc_shape tile = conn->post->tile.shape, cell = hc_cell_shape(&job->geometry);
    int64_t patch = hc_element_size(hc_patch_shape(&job->geometry));
    float *sums = hc_tensor_write(&job->rule->scratch);
    hc_field ones = {hc_tensor_read(&job->rule->ones), 0, 0};
    for (int b = 0; first < end && b < tile.nb; b++) {
        conn->object.column->kernels->correlate(
            &job->geometry, hc_field_of(hc_published(conn->pre, conn->delay_steps[job->arbor]), b),
            job->counting ? ones : hc_field_of(hc_published(conn->post, 0), b),
            (hc_point){.z = tile.nz, .y = tile.ny, .x = tile.nx}, (hc_span){(int)first, (int)end},
            job->counting, sums);
        for (int64_t kernel = 0; kernel < hc_element_size(cell); kernel += cell.nf) {
            for (int64_t i = (kernel + first) * patch; i < (kernel + end) * patch; i++) {
                job->totals[i] += sums[i];
                sums[i] = 0;
            }
        }
    }
}

static void compute_change(hc_hebbian *rule, int arbor) {
    const hc_column *column = rule->conn->object.column;
    int64_t size = hc_arbor_size(&rule->change), features = rule->change.geometry.post_features;
    double *counts = rule->totals + size;
    memset(rule->totals, 0, (size_t)total_count(rule) * sizeof *rule->totals);
    correlation job = {rule, arbor, rule->change.geometry, false, rule->totals};
    hc_in_parallel(column, job.geometry.pre_features, correlate_features, &job);
    if (rule->averages) {
        job = (correlation){rule, arbor, rule->change.geometry, true, counts};
        job.geometry.post_features = 1;
        hc_in_parallel(column, job.geometry.pre_features, correlate_features, &job);
    }
    hc_sum_doubles(column->grid.all, rule->totals, total_count(rule));
    float *change = hc_weights_write(&rule->change, arbor);
    for (int64_t pixel = 0; pixel < size / features; pixel++) {
        double factor = rule->averages ? rule->rate / fmax(1, counts[pixel]) : rule->rate;
        for (int64_t i = pixel * features; i < (pixel + 1) * features; i++)
            change[i] = (float)(factor * rule->totals[i]);
    }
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

static void watch_weights(const hc_conn *conn) {
    int64_t count = conn->arbors * hc_arbor_size(conn->weights);
    double mean = conn->object.column->kernels->norm(count, hc_weights_read(conn->weights, 0),
                                                     HC_SUM_OF_MAGNITUDES, 0) /
                  (double)count;
    if (!(mean < LARGEST_SANE_WEIGHT))
        hc_report_blow_up(&conn->object, "the mean size of the weights", mean,
                          "lower dWMax, or normalise the weights");
}

bool hc_hebbian_learn(hc_hebbian *rule, void (*apply)(hc_conn *conn, const float *change)) {
    if (!take_turn(rule))
        return false;
    if (!rule->immediate)
        apply(rule->conn, hc_weights_read(&rule->change, 0));
    for (int arbor = 0; arbor < rule->change.arbors; arbor++)
        compute_change(rule, arbor);
    if (rule->immediate)
        apply(rule->conn, hc_weights_read(&rule->change, 0));
    if (rule->decay_interval > 0 && rule->updates++ % ((int64_t)rule->decay_interval + 1) == 0)
        rule->rate *= 1 - rule->decay_factor;
    watch_weights(rule->conn);
    return true;
}
