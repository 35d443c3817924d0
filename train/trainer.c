// BackpropTrainer: after each step's last phase it takes the loss, sends gradients back and
// updates.
#include "train/trainer.h"

#include "base/log.h"
#include "base/text.h"
#include "column/step/divergence.h"
#include "io/mllog.h"
#include "train/backward.h"
#include "train/gaps.h"
#include "train/hyperparameters.h"
#include "train/plan.h"
#include "train/validation.h"

typedef struct {
    hc_object object;
    hc_loss loss;
    hc_optimizer optimizer;
    hc_schedule schedule;
    hc_validation validation;
    const char *log_file, *export_folder;
    int most_epochs;

    hc_network network;
    hc_epochs epochs;
    hc_stream *log;
    double first_loss, last_loss;
} trainer;

#define FIELD(member) HC_FIELD(trainer, member)

static const hc_param params[] = {
    HC_INCLUDE_AT(trainer, loss, hc_loss_params),
    HC_INCLUDE_AT(trainer, optimizer, hc_optimizer_params),
    HC_INCLUDE_AT(trainer, schedule, hc_schedule_params),
    {"logFile", FIELD(log_file), .flags = HC_IN_OUTPUT, .text = "training.csv",
     .help = "a file in outputPath with a line a step; NULL for none"},
    HC_INCLUDE_AT(trainer, validation, hc_validation_params),
    {"maxEpochs", FIELD(most_epochs), HC_AT_LEAST(0),
     .help = "end the run after so many epochs; 0 for no limit"},
    {"exportWeightsDir", FIELD(export_folder), .flags = HC_IN_OUTPUT,
     .help =
         "a folder in outputPath that gets the weights and biases as .npy files when the run ends"},
    HC_END,
};

const hc_network *hc_network_of(const hc_object *object) {
    return &((const trainer *)object)->network;
}

const hc_loss *hc_loss_of(const hc_object *object) {
    return &((const trainer *)object)->loss;
}

static bool resolve(hc_object *object) {
    trainer *self = (trainer *)object;
    return hc_schedule_resolve(&self->schedule, object) && hc_loss_resolve(&self->loss, object) &&
           hc_network_resolve(&self->network, object, self->loss.output, self->loss.target) &&
           hc_warn_of_gaps(&self->network) &&
           hc_epochs_resolve(&self->epochs, &self->network, self->loss.target);
}

static int64_t epochs_done(const trainer *self, int64_t steps) {
    return hc_epochs_after(&self->epochs, self->object.column->shape.nb, steps);
}

// A loss is summed in double, so some layer must hold the values that have spoilt it.
static bool check_loss(const trainer *self, const char *name, double loss) {
    hc_column *column = self->object.column;
    if (isfinite(loss) || column->is_dry_run)
        return true;
    if (hc_check_finite(column, NULL))
        hc_object_error(&self->object, NULL,
                        "the run has diverged at step %lld; lower learningRate, and check the data",
                        (long long)column->step);
    hc_error_prefix("the %s is %g: ", name, loss);
    return false;
}

static bool train(hc_column *column, void *context) {
    trainer *self = context;
    double rate = hc_learning_rate(&self->schedule, column->step);
    hc_errors errors = {0};
    if (!hc_loss_measure(&self->loss, column->shape.nb, &errors))
        return false;
    self->last_loss = hc_mean_loss(&errors);
    hc_stream_print(self->log,
                    hc_path_format("%lld,%.9g,%.9g,%.9g\n", (long long)column->step,
                                   self->last_loss, hc_mean_absolute_error(&errors), rate)
                        .text);
    if (!check_loss(self, "loss", self->last_loss))
        return false;
    hc_watch_for_runaway(&self->object, "the loss", self->last_loss, &self->first_loss,
                         "lower learningRate, or warm it up");
    hc_network_backward(&self->network, &self->loss);
    hc_optimizer_step(&self->optimizer, rate);
    return true;
}

static void check_goal(const trainer *self) {
    const hc_validation *validation = &self->validation;
    hc_column *column = self->object.column;
    long long epochs = epochs_done(self, column->step);
    bool is_accurate =
        validation->target_error > 0 && validation->error <= validation->target_error;
    bool is_stale = validation->patience > 0 && validation->stale_epochs >= validation->patience;
    bool is_long_enough = self->most_epochs > 0 && epochs >= self->most_epochs;
    if (is_accurate)
        hc_info("%s has met targetError = %g after %lld epochs.", self->object.name,
                validation->target_error, epochs);
    else if (is_stale)
        hc_info("%s has run out of patience = %d: the validation loss was least %d epochs ago, at "
                "%.5g.",
                self->object.name, validation->patience, validation->stale_epochs,
                validation->least_loss);
    else if (is_long_enough)
        hc_info("%s has reached maxEpochs = %d.", self->object.name, self->most_epochs);
    column->falls_short = validation->target_error > 0 && !is_accurate;
    column->has_met_goal |= is_accurate || is_stale || is_long_enough;
}

static bool validate(trainer *self) {
    return hc_validate(&self->validation, epochs_done(self, self->object.column->step));
}

static bool judge_epoch(const trainer *self) {
    if (!check_loss(self, "validation loss", self->validation.mean_loss))
        return false;
    check_goal(self);
    return true;
}

// A validation sample that cannot be read must not cost the step. It fails again in catch_up,
// between two steps, where a failure leaves a checkpoint.
static bool end_epoch_if_due(hc_column *column, void *context) {
    trainer *self = context;
    long long epoch = epochs_done(self, column->step);
    if (epoch == epochs_done(self, column->step - 1))
        return true;
    hc_mllog_epoch("epoch_stop", epoch, NULL);
    if (!hc_agree(column->grid.all, true))
        return false;
    if (self->epochs.validation_samples == 0 || validate(self))
        return judge_epoch(self);
    hc_error_clear();
    return true;
}

static bool catch_up(hc_column *column, void *context) {
    (void)column;
    trainer *self = context;
    return (!hc_owes_validation(&self->validation) || (validate(self) && judge_epoch(self))) &&
           hc_export_best(&self->validation);
}

static bool begin_step(hc_column *column, void *context) {
    trainer *self = context;
    if (column->has_met_goal)
        return true;
    int64_t epochs = epochs_done(self, column->step);
    if (column->step == 0)
        hc_mllog_hyperparameters(&self->optimizer, &self->schedule, &self->epochs, &self->network);
    if (column->step == 0 || epochs > epochs_done(self, column->step - 1))
        hc_mllog_epoch("epoch_start", epochs + 1, NULL);
    hc_network_set_training(&self->network, true);
    return true;
}

static bool export_weights(hc_column *column, void *context) {
    const trainer *self = context;
    hc_path folder = hc_output_file(column, self->export_folder);
    if (hc_has_blown_up(column)) {
        hc_warn("the run has blown up, so no weights are exported to %s", folder.text);
        return true;
    }
    hc_comm all = column->grid.all;
    return hc_agree(all,
                    all.rank > 0 || hc_export_parameters(self->network.parameters, folder.text));
}

static bool allocate(hc_object *object) {
    trainer *self = (trainer *)object;
    hc_column *column = object->column;
    column->loss = &self->last_loss;
    const char *remedy =
        hc_pool_format(&column->pool, "lower learningRate of %s, or warm it up", object->name);
    HC_EACH (const hc_parameter, parameter, self->network.learned)
        parameter->owner->remedy = remedy;
    return hc_loss_allocate(&self->loss) && hc_network_allocate(&self->network) &&
           hc_plan_walks(&self->network) &&
           hc_optimizer_allocate(&self->optimizer, &self->network) &&
           hc_stream_declare_log(object, self->log_file, "step,loss,mae,learningRate\n",
                                 &self->log) &&
           hc_validation_allocate(&self->validation, &self->network, &self->epochs, &self->loss) &&
           hc_column_attach(column, HC_BEFORE_STEP, catch_up, self) &&
           hc_column_attach(column, HC_AFTER_LAST_STEP, catch_up, self) &&
           hc_column_attach(column, HC_BEFORE_STEP, begin_step, self) &&
           hc_column_attach(column, HC_AFTER_PHASES, train, self) &&
           hc_column_attach(column, HC_AFTER_STEP, end_epoch_if_due, self) &&
           (hc_is_empty(self->export_folder) || column->writes_nothing ||
            hc_column_attach(column, HC_AFTER_LAST_STEP, export_weights, self));
}

// The data sets' sizes are known only now that every layer has been initialised.
static bool restore(hc_object *object) {
    trainer *self = (trainer *)object;
    const hc_epochs *epochs = &self->epochs;
    hc_optimizer_restore(&self->optimizer);
    if (!hc_epochs_count(&self->epochs, &self->network) ||
        !hc_schedule_fit(&self->schedule, object, epochs, self->most_epochs) ||
        !hc_validation_check(&self->validation))
        return false;
    if (!hc_owes_validation(&self->validation))
        check_goal(self);
    return true;
}

const hc_type hc_backprop_trainer = {
    "BackpropTrainer",
    HC_TRAINER,
    "Trains the connections that lead to a layer, by back-propagation.",
    sizeof(trainer),
    params,
    resolve,
    allocate,
    .restore = restore};
