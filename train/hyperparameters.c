#include "train/hyperparameters.h"

#include "base/clock.h"
#include "base/text.h"
#include "io/mllog.h"

#include <stdlib.h>

static void log_list(const char *key, hc_array array, double scale) {
    json_t *list = json_array();
    for (int i = 0; i < array.count; i++)
        json_array_append_new(list, hc_json_number(scale * array.values[i]));
    hc_mllog_event(hc_seconds(), key, list, NULL);
}

// The peak rate over the first. A warm-up from 0 has that of its first step as the first.
static double warmup_factor(const hc_schedule *schedule) {
    double first =
        schedule->warmup_from > 0 ? schedule->warmup_from : hc_learning_rate(schedule, 1);
    return first > 0 ? schedule->rate / first : 1;
}

// Without a data set there are no epochs to count a schedule in.
static void log_schedule(const hc_schedule *schedule) {
    double epochs_a_step = 1 / schedule->steps_per_epoch;
    if (!isfinite(epochs_a_step))
        return;
    double warmup = schedule->warmup_epochs + schedule->warmup_steps * epochs_a_step;
    bool in_steps = schedule->decay_steps.count > 0;
    hc_array bounds = in_steps ? schedule->decay_steps : schedule->decay_epochs;
    hc_mllog_number("opt_learning_rate_warmup_epochs", warmup);
    hc_mllog_number("opt_learning_rate_warmup_factor", warmup > 0 ? warmup_factor(schedule) : 1);
    log_list("opt_learning_rate_decay_boundary_epochs", bounds, in_steps ? epochs_a_step : 1);
    log_list("opt_learning_rate_decay_factor", schedule->decay_factors, 1);
}

void hc_mllog_hyperparameters(const hc_optimizer *optimizer, const hc_schedule *schedule,
                              const hc_epochs *epochs, const hc_network *network) {
    const hc_object *trainer = network->trainer;
    hc_mllog_number("train_samples", (double)epochs->samples);
    hc_mllog_number("eval_samples", (double)epochs->validation_samples);
    hc_mllog_event(hc_seconds(), "opt_name",
                   json_string(hc_bound_text(hc_find_binding(trainer, "optimizer"))), NULL);
    hc_mllog_number("opt_base_learning_rate", schedule->rate);
    // The rules mean the l2 of a penalty l2 * w^2, whose gradient is 2 * l2 * w.
    hc_mllog_number("opt_weight_decay", optimizer->weight_decay / 2);
    if (hc_find_binding(trainer, "momentum"))
        hc_mllog_number("sgd_opt_momentum", optimizer->momentum);
    log_schedule(schedule);
    HC_EACH (const hc_node, node, network->nodes) {
        const hc_binding *binding = hc_find_binding(&node->layer->object, "dropoutRate");
        // The float as the user wrote it.
        if (binding && hc_bound_number(binding) > 0)
            hc_mllog_number("dropout",
                            strtod(hc_format_float((float)hc_bound_number(binding)).text, NULL));
    }
}
