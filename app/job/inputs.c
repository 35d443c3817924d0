// --stage: finds the files that a job's input layers will read, and has them staged.
#include "app/job/job.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "layers/input/input.h"
#include "layers/input/shard.h"

#include <string.h>

// A path that a layer names, and its files in the catalogue, in the order in which they are read.
typedef struct {
    const hc_format *format;
    const char *path;
    int64_t first, count;
} data_set;

typedef struct {
    hc_job *job;
    hc_pool pool;
    hc_list sets;
} finder;

// What is missing is left for the layer to report, so that it stops only the runs that need it.
static bool add_files(hc_catalogue *catalogue, const hc_input_layer *input, const char *path) {
    hc_source source;
    if (!hc_source_list(&source, hc_input_type_of(input)->format, path, &input->selection))
        hc_error_clear();
    bool ok = true;
    HC_EACH (const char, file, source.files) {
        hc_path name = hc_absolute(file);
        hc_file_stamp stamp;
        ok = ok &&
             (!hc_stamp_of(name.text, &stamp) || hc_catalogue_add(catalogue, name.text, stamp));
    }
    hc_source_close(&source);
    return ok;
}

static const data_set *find_set(const finder *f, const hc_input_layer *input, hc_sample_set which) {
    HC_EACH (const data_set, set, f->sets)
        if (set->format == hc_input_type_of(input)->format &&
            strcmp(set->path, input->paths[which]) == 0)
            return set;
    return NULL;
}

// Rank 0 fills the catalogue, and the others only learn how far it has got.
static bool list_set(finder *f, const hc_input_layer *input, hc_sample_set which) {
    if (find_set(f, input, which))
        return true;
    hc_comm world = f->job->world;
    hc_catalogue *catalogue = &f->job->staged;
    int64_t range[2] = {hc_catalogue_count(catalogue)};
    bool ok = world.rank > 0 || add_files(catalogue, input, input->paths[which]);
    range[1] = hc_catalogue_count(catalogue) - range[0];
    hc_broadcast(world, range, sizeof range);
    data_set *set = hc_list_new(&f->pool, &f->sets, sizeof *set);
    if (set)
        *set = (data_set){hc_input_type_of(input)->format,
                          hc_pool_format(&f->pool, "%s", input->paths[which]), range[0], range[1]};
    return hc_agree(world, ok);
}

// Validation keeps its order, so a block sees the samples that fall on its elements of the batch.
// The last batch is filled from the start.
static bool validates_on(hc_data_shard shard, int64_t samples, int64_t sample) {
    int64_t batch = (int64_t)shard.elements * shard.shards;
    for (int64_t at = sample; at - at % batch < samples; at += samples)
        if (at % batch / shard.elements == shard.index)
            return true;
    return false;
}

// Whether this rank's block shows any of the samples from `first` up to `end`.
static bool is_in_shard(const hc_layer *layer, hc_sample_set which, int64_t samples, int64_t first,
                        int64_t end) {
    const hc_column *column = layer->object.column;
    hc_data_shard shard =
        hc_data_shard_of(column, samples, hc_window_of(&column->grid, layer->domain).first_element);
    if (which == HC_TRAINING_SET)
        return first < shard.first + shard.count && end > shard.first;
    while (first < end && !validates_on(shard, samples, first))
        first++;
    return first < end;
}

static bool want_set(finder *f, const hc_input_layer *input, hc_sample_set which) {
    const hc_layer *layer = &input->layer;
    const hc_column *column = layer->object.column;
    const data_set *set = find_set(f, input, which);
    hc_staged_file *files = hc_catalogue_files(&f->job->staged) + set->first;
    int64_t each = hc_samples_per_file(set->format, &input->selection);
    bool is_whole = !column->reads_shards || each == 0 || set->count == 1;
    if (column->reads_shards && each == 0 && set->count > 1)
        hc_warn_and_keep("%s: %s is staged whole, since all its files are opened to count "
                         "samples; set samplesPerFile",
                         layer->object.name, set->path);
    bool reads = !column->reads_shards || hc_reads_here(input);
    for (int64_t i = 0; reads && i < set->count; i++)
        files[i].is_wanted |=
            is_whole || is_in_shard(layer, which, set->count * each, i * each, (i + 1) * each);
    return true;
}

typedef bool input_visitor(finder *f, const hc_input_layer *input, hc_sample_set which);

static bool visit_inputs(finder *f, int first, int stride, input_visitor *visit) {
    bool ok = true;
    for (int run = first; ok && run < f->job->runs; run += stride) {
        hc_column *column = hc_job_peek(f->job, run);
        for (int i = 0; column && i < column->layers.count; i++) {
            const hc_input_layer *input = hc_as_input(column->layers.items[i]);
            for (int set = 0; ok && input && input->reader == input && set < HC_SAMPLE_SETS; set++)
                ok = hc_is_empty(input->paths[set]) || visit(f, input, (hc_sample_set)set);
        }
        hc_column_free(column);
    }
    return ok;
}

static bool make_catalogue(hc_job *job) {
    finder f = {job};
    bool ok = hc_agree(job->world, job->world.rank > 0 || hc_job_enter_working_folder(job)) &&
              visit_inputs(&f, 0, 1, list_set) && hc_catalogue_share(job->world, &job->staged) &&
              visit_inputs(&f, job->runs > 1 ? job->launch.spec.instance : 0,
                           hc_max(1, job->launch.options.instances), want_set);
    hc_pool_free(&f.pool);
    hc_catalogue_close(&job->staged);
    return ok;
}

bool hc_stage_inputs(hc_job *job) {
    if (!job->launch.options.stage_folder || job->launch.options.dry_run)
        return true;
    job->startup.staging_began = hc_seconds();
    HC_SCOPED(hc_disks) disks;
    bool ok = hc_find_disks(job->world, job->launch.options.stage_folder, &disks) &&
              make_catalogue(job) && hc_stage(&disks, &job->staged);
    if (ok && hc_catalogue_count(&job->staged) > 0)
        hc_redirect_reads(&job->staged, disks.folder.text);
    job->startup.staging_ended = hc_seconds();
    return ok;
}
