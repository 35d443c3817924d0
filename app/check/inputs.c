// The inputs are opened by their own layers, in a column of one rank whose memory is only addresses
// until it is touched. So the check meets what the run would, and a huge model takes little.
#include "app/check/check.h"

#include "app/measure.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "io/checkpoint/inspect.h"
#include "layers/input/samples/sample_layer.h"
#include "library/departures/departures.h"

// For reading the samples of one data set. The later runs of a sweep mostly have the same ones.
static const double READING_SECONDS = 10, LATER_READING_SECONDS = 0.5;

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
static bool check_listed_files(const hc_input_layer *input, hc_sample_set set) {
    const hc_source *source = &input->sources[set];
    const char *first = NULL, *param = hc_path_param(set);
    int missing = 0;
    HC_EACH (const char, name, source->files)
        if (source->is_listed && !hc_exists(hc_path_expand(name).text) && missing++ == 0)
            first = name;
    if (missing == 0)
        return true;
    hc_error_clear(); // this says more than the layer's failure at the first of them
    return hc_fail_at(&input->layer.object, param,
                      "%s: %d of the %d files that %s lists cannot be found, such as %s", param,
                      missing, source->files.count, source->path, first);
}

// A listed name with a foreign ending, such as Thumbs.db, gets as much time again.
static bool is_suspect(const hc_source *source, int64_t index) {
    return source->per_file > 0 && index % source->per_file == 0 &&
           !hc_format_takes(source->format, hc_sample_name(source, index));
}

static bool read_samples(hc_input_layer *reader, hc_sample_set set, double seconds) {
    const hc_source *source = &reader->sources[set];
    double began = hc_seconds();
    char first[HC_ERROR_SIZE] = "";
    long long tried = 0, failed = 0;
    for (int64_t index = 0; index < source->count; index++) {
        double spent = hc_seconds() - began;
        if (spent > (source->is_listed ? 2 * seconds : seconds))
            break;
        if (spent > seconds && !is_suspect(source, index))
            continue;
        tried++;
        if (!hc_input_try_sample(reader, set, index) && failed++ == 0)
            snprintf(first, sizeof first, "%s", hc_error_message());
        hc_error_clear();
    }
    if (tried < source->count)
        hc_info("%s: only %lld of the %lld samples in %s were read; --all-samples reads all",
                reader->layer.object.name, tried, (long long)source->count, source->path);
    return failed == 0 ||
           (failed == 1 ? hc_fail("%s", first)
                        : hc_fail("%s (the first of %lld that cannot be read)", first, failed));
}

static bool open_input(hc_input_layer *input, double seconds) {
    hc_object *object = &input->layer.object;
    bool ok = object->type->initialize(object);
    if (!check_listed_files(input, HC_TRAINING_SET) ||
        !check_listed_files(input, HC_VALIDATION_SET) || !ok)
        return false;
    if (!input->layer.unchanging && (!read_samples(input, HC_TRAINING_SET, seconds) ||
                                     !read_samples(input, HC_VALIDATION_SET, seconds)))
        return false;
    long long count = hc_sample_count(&input->layer, HC_TRAINING_SET);
    if (hc_as_sample_layer(&input->layer))
        hc_info("%s has %lld samples, and %lld for validation", object->name, count,
                (long long)hc_sample_count(&input->layer, HC_VALIDATION_SET));
    else
        hc_info("%s has %lld frame%s, in %s", object->name, count, count == 1 ? "" : "s",
                input->paths[HC_TRAINING_SET]);
    return true;
}

static bool open_files_of(hc_object *object, double seconds) {
    hc_layer *layer = object->type->family == HC_LAYER ? (hc_layer *)object : NULL;
    if (layer && hc_as_input(layer))
        return open_input(hc_as_input(layer), seconds);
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
        if (hc_as_input(layer) && !hc_as_sample_layer(layer))
            return false;
        has_samples |= hc_as_sample_layer(layer) != NULL;
    }
    return has_samples;
}

static hc_column *column_of_one_rank(hc_column_spec spec, const hc_column *resolved,
                                     hc_pool *pool) {
    hc_options options = *spec.options;
    options.assignments = (hc_list){0};
    HC_EACH (char, assignment, spec.options->assignments)
        hc_list_add(pool, &options.assignments, assignment);
    if (one_sample_will_do(resolved))
        hc_list_add(pool, &options.assignments,
                    hc_pool_format(pool, "%s.nbatch=1", resolved->object.name));
    spec.options = &options;
    spec.mistakes = NULL;
    hc_layout alone = {HC_ONE_PART, HC_ONE_PART};
    return hc_measured_column(spec, alone, 1);
}

void hc_check_inputs(hc_column_spec spec, const hc_column *resolved, bool reads_all_samples) {
    hc_note_departures_in_params(resolved);
    double seconds = reads_all_samples ? (double)INFINITY
                     : spec.run == 0   ? READING_SECONDS
                                       : LATER_READING_SECONDS;
    HC_SCOPED(hc_pool) pool = {0};
    hc_column *column = column_of_one_rank(spec, resolved, &pool);
    if (column) {
        column->mistakes = spec.mistakes;
        column->is_dry_run = false; // so that the files are read
        HC_EACH (hc_object, object, column->objects)
            if (!open_files_of(object, seconds))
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
        hc_mistakes_add(spec.mistakes);
    hc_column_free(column);
}
