#include "app/predict/weights.h"

#include "app/encode/latest.h"
#include "base/log.h"
#include "base/text.h"
#include "io/weights/file.h"
#include "library/frames/frames.h"
#include "train/best.h"

typedef struct {
    const hc_model *model;
    hc_list parameters;
    hc_path best, export; // folders of .npy files; empty if the run has none
} search;

static hc_path in_run(const char *folder, const char *name) {
    return hc_path_in_first_block(hc_path_join(folder, name).text);
}

static hc_path folder_named(const hc_model *model, const char *param) {
    const hc_binding *binding = hc_find_binding(model->trainer, param);
    const char *name = binding ? hc_bound_text(binding) : NULL;
    return hc_is_empty(name) ? (hc_path){""} : in_run(model->folder.text, name);
}

// A run that was killed while it moved its best files has left the rest of them waiting.
static hc_path exported_file(const search *s, const hc_parameter *parameter, const char *folder) {
    hc_path incoming = hc_path_join(folder, HC_INCOMING_NAME);
    hc_path waiting = hc_parameter_file(parameter, incoming.text);
    bool is_moving = hc_exists(waiting.text) &&
                     !hc_exists(hc_parameter_file(s->parameters.items[0], incoming.text).text);
    return is_moving ? waiting : hc_parameter_file(parameter, folder);
}

static bool has_files(const search *s, const char *folder) {
    return folder[0] != '\0' && s->parameters.count > 0 &&
           hc_exists(hc_parameter_file(s->parameters.items[0], folder).text);
}

// A run that is still going may replace the files meanwhile, the first one first.
static bool load_folder(const search *s, const char *folder, const char *which) {
    hc_path first = hc_parameter_file(s->parameters.items[0], folder);
    hc_file_stamp before = {0}, after = {0};
    do {
        hc_stamp_of(first.text, &before);
        HC_EACH (hc_parameter, parameter, s->parameters)
            if (!hc_import_parameter(parameter, exported_file(s, parameter, folder).text))
                return false;
        hc_stamp_of(first.text, &after);
    } while (before.modified != after.modified);
    hc_info("Weights: the %s, from %s", which, folder);
    return true;
}

static hc_path stored_file(const char *checkpoint, const hc_parameter *parameter,
                           const char *suffix) {
    return in_run(
        checkpoint,
        hc_path_format("%s%s%s.pvp", parameter->owner->name, parameter->suffix, suffix).text);
}

// What is frozen has no best copy, and under suppressNonplasticCheckpoints none at all.
static bool load_stored(const search *s, const char *checkpoint, hc_parameter *parameter,
                        bool takes_best) {
    hc_path path = stored_file(checkpoint, parameter, takes_best ? HC_BEST_SUFFIX : "");
    if (!hc_exists(path.text))
        path = stored_file(checkpoint, parameter, "");
    if (hc_exists(path.text) || !s->model->run->checkpoints.lean)
        return hc_load_weights(hc_comm_serial(), path.text, 0, &parameter->values, NULL);
    const char *folder = has_files(s, s->best.text) ? s->best.text : s->export.text;
    return has_files(s, folder)
               ? hc_import_parameter(parameter, hc_parameter_file(parameter, folder).text)
               : hc_fail("suppressNonplasticCheckpoints has left out %s; name the output of a run "
                         "with keepBest or exportWeightsDir",
                         path.text);
}

static bool holds_best(const search *s, const char *checkpoint) {
    hc_path name = hc_path_format("%s" HC_KEPT_LOSS_SUFFIX ".bin", s->model->trainer->name);
    hc_path path = in_run(checkpoint, name.text);
    HC_SCOPED(hc_buffer) loss = {0};
    return hc_exists(path.text) && hc_file_read_up_to(path.text, sizeof(double), &loss) &&
           loss.size == sizeof(double) && isfinite(*(const double *)loss.data);
}

static bool load_checkpoint(const search *s, const hc_checkpoint *checkpoint, bool takes_best) {
    HC_EACH (hc_parameter, parameter, s->parameters)
        if (!load_stored(s, checkpoint->path.text, parameter, takes_best))
            return false;
    hc_info("Weights: the %s %lld, from %s", takes_best ? "best up to step" : "last, of step",
            (long long)checkpoint->step, checkpoint->path.text);
    if (checkpoint->step == 0)
        hc_warn("that checkpoint is from before the first step, so nothing has been learned");
    return true;
}

// The folder of the best is never older than a checkpoint, and an export is never newer.
static bool load(const hc_model *model, hc_weights_choice choice) {
    const char *folder = model->folder.text;
    search s = {model, model->network.parameters, folder_named(model, "bestWeightsDir"),
                folder_named(model, "exportWeightsDir")};
    if (choice != HC_LAST_WEIGHTS && has_files(&s, s.best.text))
        return load_folder(&s, s.best.text, "best");
    hc_checkpoint checkpoint;
    bool is_found = hc_find_checkpoint_of(folder, model->run, &checkpoint);
    bool takes_best = is_found && choice != HC_LAST_WEIGHTS && holds_best(&s, checkpoint.path.text);
    if (hc_error_pending())
        return false;
    if (choice == HC_BEST_WEIGHTS && !takes_best)
        return hc_fail("%s has no best weights, which take keepBest and one validation; leave out "
                       "--best",
                       folder);
    if (is_found)
        return load_checkpoint(&s, &checkpoint, takes_best);
    return has_files(&s, s.export.text)
               ? load_folder(&s, s.export.text, "last")
               : hc_fail("%s has neither a checkpoint nor exported weights%s", folder,
                         has_files(&s, s.best.text) ? "; leave out --last" : "");
}

static bool protect(hc_outputs *outputs, const char *path) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_list names = {0};
    bool ok = hc_is_folder(path) ? hc_folder_list(path, &pool, &names)
                                 : hc_outputs_protect(outputs, path);
    HC_EACH (const char, name, names)
        ok = ok && hc_outputs_protect(outputs, hc_path_join(path, name).text);
    return ok;
}

// The run's data are named as it saw them, which is most often from beside its output.
static bool protect_run(const hc_model *model, hc_outputs *outputs) {
    bool ok = true;
    HC_EACH (const hc_binding, binding, model->trainer->bindings)
        if (binding->param->flags & HC_IN_OUTPUT && !hc_is_empty(hc_bound_text(binding)))
            ok = ok && protect(outputs, folder_named(model, binding->param->name).text);
    HC_EACH (const hc_layer, layer, model->run->layers)
        for (int set = 0; hc_as_input(layer) && set < HC_SAMPLE_SETS; set++) {
            const char *path = hc_as_input(layer)->paths[set];
            if (!hc_is_empty(path))
                ok =
                    ok && protect(outputs, hc_path_join(hc_path_join(model->folder.text, "..").text,
                                                        hc_path_expand(path).text)
                                               .text);
        }
    return ok;
}

bool hc_load_model_weights(hc_model *model, hc_comm comm, hc_weights_choice choice,
                           hc_outputs *outputs) {
    if (!hc_agree(comm, comm.rank > 0 || (load(model, choice) && protect_run(model, outputs))))
        return false;
    HC_EACH (hc_parameter, parameter, model->network.parameters)
        hc_broadcast(comm, hc_weights_write(&parameter->values, 0),
                     (size_t)hc_arbor_size(&parameter->values) * sizeof(float));
    return hc_agree(comm, hc_column_prepare(model->column));
}
