#include "train/validation.h"

#include "base/log.h"
#include "base/text.h"
#include "io/mllog.h"
#include "io/output/claims.h"
#include "layers/input/samples/sample_layer.h"

#define FIELD(member) HC_FIELD(hc_validation, member)

const hc_param hc_validation_params[] = {
    {"validationLogFile", FIELD(log_file), .flags = HC_IN_OUTPUT, .text = "validation.csv",
     .help = "one with a line an epoch, if the inputs have a validationPath"},
    {"confusionFile", FIELD(confusion_file), .flags = HC_IN_OUTPUT, .text = "confusion.csv",
     .help = "one with each epoch's confusion matrix, if the loss is for classes too"},
    {"slicesFile", FIELD(slices_file), .flags = HC_IN_OUTPUT, .text = "slices.npy",
     .help = "one with the latest slices of prediction and truth, if the output has pixels too"},
    {"targetError", FIELD(target_error), HC_AT_LEAST(0),
     .help = "end the run once the validation set's mean absolute error is no larger; 0 for never"},
    {"patience", FIELD(patience), HC_AT_LEAST(0),
     .help = "end it after so many epochs without a new least validation loss; 0 for never"},
    {"keepBest", FIELD(keeps_best),
     .help = "keep the weights of the epoch with the least validation loss"},
    {"bestWeightsDir", FIELD(best_folder), .flags = HC_IN_OUTPUT, .text = "best",
     .when = {"keepBest", HC_SET}, .help = "the folder in outputPath that has them as .npy files"},
    HC_END,
};

static hc_object *trainer_of(const hc_validation *self) {
    return self->network->trainer;
}

static bool has_samples(const hc_validation *self) {
    HC_EACH (const hc_layer, layer, self->epochs->layers)
        if (hc_is_given(&layer->object, "validationPath") ||
            hc_as_sample_layer(layer)->leader->validation_share > 0)
            return true;
    return false;
}

static bool declare_log(hc_validation *self) {
    HC_SCOPED(hc_buffer) header = {0};
    int dice = self->metrics.loss ? hc_dice_count(self->loss) : 0;
    bool ok = hc_buffer_format(&header, "epoch,step,loss,mae%s%s",
                               self->metrics.loss ? ",accuracy" : "", dice > 0 ? ",meanDice" : "");
    for (int f = 0; f < dice; f++)
        ok = ok && hc_buffer_format(&header, ",dice%d", f);
    const char *kept =
        ok ? hc_pool_format(&trainer_of(self)->column->pool, "%s\n", header.data) : NULL;
    return kept && hc_stream_declare_log(trainer_of(self), self->log_file, kept, &self->log);
}

static bool allocate_slices(hc_validation *self) {
    const hc_column *column = trainer_of(self)->column;
    const char *name = self->slices_file;
    if (hc_dice_count(self->loss) == 0 || hc_is_empty(name) || column->writes_nothing)
        return true;
    return hc_slices_allocate(&self->slices, self->loss) &&
           (column->grid.all.rank > 0 ||
            hc_claim_output(trainer_of(self), name, name, hc_output_file(column, name).text));
}

static bool allocate_for_classes(hc_validation *self) {
    return hc_metrics_allocate(&self->metrics, self->loss) && allocate_slices(self) &&
           (self->metrics.confused_classes == 0 ||
            hc_stream_declare_log(trainer_of(self), self->confusion_file,
                                  "epoch,truth,prediction,count\n", &self->confusion_log));
}

static bool declare_patience(hc_validation *self) {
    return hc_declare_number(trainer_of(self), "_leastLoss", HC_FLOAT64, &self->least_loss,
                             HC_STATE_OPTIONAL) &&
           hc_declare_number(trainer_of(self), "_staleEpochs", HC_INT32, &self->stale_epochs,
                             HC_STATE_OPTIONAL);
}

bool hc_validation_allocate(hc_validation *validation, const hc_network *network,
                            const hc_epochs *epochs, hc_loss *loss) {
    validation->network = network;
    validation->epochs = epochs;
    validation->loss = loss;
    validation->error = validation->least_loss = INFINITY;
    if (!hc_declare_number(network->trainer, "_validationError", HC_FLOAT64, &validation->error, 0))
        return false;
    return !has_samples(validation) ||
           ((!hc_is_for_classes(loss) || allocate_for_classes(validation)) &&
            declare_log(validation) && declare_patience(validation) &&
            (!validation->keeps_best || hc_best_allocate(&validation->best, network)));
}

bool hc_validation_check(const hc_validation *validation) {
    const hc_object *trainer = trainer_of(validation);
    const char *needy = validation->target_error > 0 ? "targetError"
                        : validation->patience > 0   ? "patience"
                        : validation->keeps_best     ? "keepBest"
                                                     : NULL;
    if (needy && validation->epochs->validation_samples == 0)
        return hc_fail_at(trainer, needy, "%s needs a validationPath on the input layers", needy);
    if (!validation->keeps_best)
        return true;
    const char *best = validation->best_folder;
    const char *last = hc_bound_text(hc_find_binding(trainer, "exportWeightsDir"));
    return (!hc_is_empty(best) && (hc_is_empty(last) || strcmp(hc_path_plain(best).text,
                                                               hc_path_plain(last).text) != 0)) ||
           hc_fail_at(trainer, "bestWeightsDir",
                      "keepBest needs a bestWeightsDir, and one other than exportWeightsDir");
}

static bool show_batch(const hc_validation *self, int64_t first) {
    HC_EACH (hc_layer, layer, self->epochs->layers) {
        hc_tensor *activity = hc_history_newest(&layer->history);
        if (!hc_show_validation(layer, first, activity))
            return false;
        hc_layer_fill_halo(layer, activity);
    }
    return true;
}

// What fills up the last batch does not count.
static bool measure(hc_validation *self, hc_errors *errors) {
    const hc_column *column = trainer_of(self)->column;
    int64_t samples = self->epochs->validation_samples;
    hc_network_set_training(self->network, false);
    if (self->metrics.loss)
        hc_metrics_clear(&self->metrics);
    for (int64_t first = 0; first < samples; first += column->shape.nb) {
        if (!show_batch(self, first))
            return false;
        hc_network_forward(self->network);
        if (!hc_loss_measure(self->loss, samples - first, errors))
            return false;
        if (self->metrics.loss)
            hc_metrics_count(&self->metrics, samples - first);
        if (self->slices.loss)
            hc_slices_take(&self->slices, first, samples - first);
    }
    if (self->metrics.loss)
        hc_metrics_reduce(&self->metrics);
    return !self->slices.loss ||
           hc_slices_save(&self->slices, samples, hc_output_file(column, self->slices_file).text);
}

static void print_number(const hc_validation *self, double value) {
    hc_stream_print(self->log, hc_path_format(",%.9g", value).text);
}

// Returns the score that says most, in words.
static hc_path print_scores(const hc_validation *self, int64_t epoch) {
    const hc_metrics *metrics = &self->metrics;
    hc_print_confusion(metrics, epoch, self->confusion_log);
    print_number(self, hc_accuracy(metrics));
    if (hc_dice_count(self->loss) == 0)
        return hc_path_format(", accuracy %.4f", hc_accuracy(metrics));
    print_number(self, hc_mean_dice(metrics));
    for (int f = 0; f < hc_dice_count(self->loss); f++)
        print_number(self, hc_dice(metrics, f));
    return hc_path_format(", mean Dice %.4f", hc_mean_dice(metrics));
}

static void print_epoch(const hc_validation *self, long long epoch) {
    long long step = trainer_of(self)->column->step;
    hc_stream_print(self->log, hc_path_format("%lld,%lld", epoch, step).text);
    print_number(self, self->mean_loss);
    print_number(self, self->error);
    hc_path score = self->metrics.loss ? print_scores(self, epoch) : hc_path_format("%s", "");
    hc_stream_print(self->log, "\n");
    hc_info("Epoch %lld: validation loss %.5g, mean absolute error %.5g%s%s", epoch,
            self->mean_loss, self->error, score.text,
            self->keeps_best && self->mean_loss < self->best.loss ? "; the best so far" : "");
}

bool hc_validate(hc_validation *validation, int64_t epoch) {
    hc_errors errors = {0};
    validation->error = NAN;
    hc_mllog_epoch("eval_start", epoch, NULL);
    if (!measure(validation, &errors))
        return false;
    double loss = validation->mean_loss = hc_mean_loss(&errors);
    validation->error = hc_mean_absolute_error(&errors);
    hc_mllog_epoch("eval_stop", epoch, NULL);
    hc_mllog_epoch("eval_error", epoch, &validation->error);
    print_epoch(validation, epoch);
    validation->stale_epochs = loss < validation->least_loss ? 0 : validation->stale_epochs + 1;
    validation->least_loss = fmin(loss, validation->least_loss);
    if (validation->keeps_best)
        hc_best_offer(&validation->best, loss);
    return true;
}

bool hc_export_best(hc_validation *validation) {
    const hc_column *column = trainer_of(validation)->column;
    return !validation->keeps_best || column->writes_nothing || column->is_dry_run ||
           hc_best_export(&validation->best, hc_output_file(column, validation->best_folder).text);
}
