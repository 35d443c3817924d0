// The inputs are opened by their own layers, in a column of one rank whose memory is only addresses
// until it is touched. So the check meets what the run would, and a huge model takes little.
#include "app/check/check.h"

#include "app/measure.h"
#include "base/log.h"
#include "base/text.h"
#include "io/checkpoint/inspect.h"
#include "layers/input/input.h"
#include "layers/samples/samples.h"

static bool shows_files(const hc_layer *layer) {
    return hc_layer_type_of(layer)->load == hc_input_load;
}

static bool names_a_file(const hc_object *object) {
    static const char *const params[] = {"Vfilename", "initWeightsFile", "initBiasFile"};
    for (int i = 0; i < HC_COUNT(params); i++) {
        const hc_binding *binding = hc_find_binding(object, params[i]);
        if (binding && !hc_is_empty(hc_bound_text(binding)))
            return true;
    }
    return false;
}

// A run would meet a missing file only when its turn came, perhaps after days.
static bool check_listed_files(const hc_input_layer *input) {
    const char *first = NULL;
    int missing = 0;
    HC_EACH (const char, name, input->entries)
        if (!hc_exists(hc_path_expand(name).text) && missing++ == 0)
            first = name;
    return missing == 0 ||
           hc_fail_at(&input->layer.object, "inputPath",
                      "inputPath: %d of the %d files that %s lists cannot be found, such as %s",
                      missing, input->entries.count, input->path, first);
}

static bool open_frames(hc_input_layer *input) {
    hc_object *object = &input->layer.object;
    bool ok = object->type->initialize(object);
    if (!ok && input->entries.count > 0) {
        char own[HC_ERROR_SIZE];
        snprintf(own, sizeof own, "%s", hc_error_message());
        hc_error_clear();
        return check_listed_files(input) && hc_fail("%s", own);
    }
    if (!ok || !check_listed_files(input))
        return false;
    hc_info("%s has %d frame%s, in %s", object->name, input->order.frames,
            input->order.frames == 1 ? "" : "s", input->path);
    return true;
}

static bool open_samples(hc_layer *layer) {
    hc_object *object = &layer->object;
    if (!object->type->initialize(object))
        return false;
    hc_info("%s has %lld samples, and %lld for validation", object->name,
            (long long)hc_sample_count(layer, HC_TRAINING_SET),
            (long long)hc_sample_count(layer, HC_VALIDATION_SET));
    return true;
}

static bool open_files_of(hc_object *object) {
    hc_layer *layer = object->type->family == HC_LAYER ? (hc_layer *)object : NULL;
    if (layer && shows_files(layer))
        return open_frames((hc_input_layer *)layer);
    if (layer && hc_is_sample_layer(layer))
        return open_samples(layer);
    if (!names_a_file(object))
        return true;
    return layer ? layer->init_v->type->apply(layer->init_v, object)
                 : object->type->initialize(object);
}

static bool check_initial_state(const hc_column *column) {
    const char *folder = column->checkpoints.initial_folder;
    hc_checkpoint checkpoint;
    return hc_is_empty(folder) || hc_verify_checkpoint(hc_path_expand(folder).text, &checkpoint) ||
           hc_blame(&column->object, "initializeFromCheckpointDir");
}

// The batch of a whole cluster may not fit here, and one sample shows as much.
static bool one_sample_will_do(const hc_column *column) {
    bool has_samples = false;
    HC_EACH (const hc_layer, layer, column->layers) {
        if (shows_files(layer))
            return false;
        has_samples |= hc_is_sample_layer(layer);
    }
    return has_samples;
}

static hc_column *column_of_one_rank(hc_recipe recipe, const hc_column *resolved, hc_pool *pool) {
    hc_options options = *recipe.options;
    options.assignments = (hc_list){0};
    HC_EACH (char, assignment, recipe.options->assignments)
        hc_list_add(pool, &options.assignments, assignment);
    if (one_sample_will_do(resolved))
        hc_list_add(pool, &options.assignments,
                    hc_pool_format(pool, "%s.nbatch=1", resolved->object.name));
    recipe.options = &options;
    recipe.mistakes = NULL;
    hc_layout alone = {{1, 1, 1}, {1, 1, 1}};
    return hc_measured_column(recipe, alone, 1);
}

void hc_check_inputs(hc_recipe recipe, const hc_column *resolved) {
    hc_pool pool = {0};
    hc_column *column = column_of_one_rank(recipe, resolved, &pool);
    if (column) {
        column->mistakes = recipe.mistakes;
        column->is_dry_run = false; // so that the files are read
        HC_EACH (hc_object, object, column->objects)
            if (!open_files_of(object))
                hc_note_mistake(object);
        // A trainer compares its epochs and its goal with the sizes of the data sets.
        HC_EACH (hc_object, object, column->objects)
            if (object->type->family == HC_TRAINER && !hc_has_broken_groups(column) &&
                !object->type->restore(object))
                hc_note_mistake(object);
    } else {
        hc_warn("the inputs are not opened, since one rank cannot hold the column: %s",
                hc_error_message());
        hc_error_clear();
    }
    if (!check_initial_state(resolved))
        hc_mistakes_add(recipe.mistakes);
    hc_column_free(column);
    hc_pool_free(&pool);
}
