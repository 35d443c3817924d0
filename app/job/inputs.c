// --stage: finds the files that a job's input layers will read, and has them staged.
#include "app/job/job.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "column/interface/layer.h"
#include "io/tfrecord/set.h"
#include "layers/input/list.h"
#include "layers/samples/shard.h"

#include <string.h>

// A path that a layer names, and its files in the catalogue, in the order in which they are read.
typedef struct {
    const char *path;
    int64_t first, count;
} data_set;

typedef struct {
    hc_job *job;
    hc_pool pool;
    hc_list sets;
} finder;

// What is missing is left for the layer to report, so that it stops only the runs that need it.
static bool add_file(hc_catalogue *catalogue, const char *path) {
    hc_path name = hc_absolute(path);
    hc_file_stamp stamp;
    return !hc_stamp_of(name.text, &stamp) || hc_catalogue_add(catalogue, name.text, stamp);
}

static bool add_folder(hc_catalogue *catalogue, const char *folder) {
    hc_pool pool = {0};
    hc_list names = {0};
    bool ok = hc_folder_list(folder, &pool, &names);
    HC_EACH (const char, name, names)
        if (ok && hc_is_record_name(name))
            ok = add_file(catalogue, hc_path_join(folder, name).text);
    hc_pool_free(&pool);
    return ok;
}

static bool add_listed(hc_catalogue *catalogue, const char *list) {
    hc_pool pool = {0};
    hc_list lines = {0};
    if (!hc_read_list(list, NULL, &pool, &lines, NULL))
        hc_error_clear();
    bool ok = true;
    HC_EACH (const char, line, lines)
        ok = ok && add_file(catalogue, line);
    hc_pool_free(&pool);
    return ok;
}

static bool add_files_of(hc_catalogue *catalogue, const char *path) {
    return hc_is_folder(path)               ? add_folder(catalogue, path)
           : hc_has_extension(path, ".txt") ? add_listed(catalogue, path)
                                            : add_file(catalogue, path);
}

static const data_set *find_set(const finder *f, const char *path) {
    HC_EACH (const data_set, set, f->sets)
        if (strcmp(set->path, path) == 0)
            return set;
    return NULL;
}

// Rank 0 fills the catalogue, and the others only learn how far it has got.
static bool list_set(finder *f, const hc_layer *layer, const char *param, const char *path) {
    (void)layer, (void)param;
    if (find_set(f, path))
        return true;
    hc_comm world = f->job->world;
    hc_catalogue *catalogue = &f->job->staged;
    int64_t range[2] = {hc_catalogue_count(catalogue)};
    bool ok = world.rank > 0 || add_files_of(catalogue, hc_path_expand(path).text);
    range[1] = hc_catalogue_count(catalogue) - range[0];
    hc_broadcast(world, range, sizeof range);
    data_set *set = hc_list_new(&f->pool, &f->sets, sizeof *set);
    if (set)
        *set = (data_set){hc_pool_format(&f->pool, "%s", path), range[0], range[1]};
    return hc_agree(world, ok);
}

// 0 if the layer opens all its files to count their samples.
static int64_t samples_per_file(const hc_layer *layer) {
    const hc_binding *binding = hc_find_binding(&layer->object, "samplesPerFile");
    return binding ? (int64_t)hc_bound_number(binding)
                   : strcmp(layer->object.type->keyword, "ImageLayer") == 0;
}

static bool is_in_shard(const hc_column *column, bool validates, int64_t samples, int64_t first,
                        int64_t end) {
    hc_shard shard = hc_shard_of(column, samples);
    if (!validates)
        return first < shard.first + shard.count && end > shard.first;
    while (first < end && !hc_shard_validates(shard, samples, first))
        first++;
    return first < end;
}

static bool want_set(finder *f, const hc_layer *layer, const char *param, const char *path) {
    const hc_column *column = layer->object.column;
    const data_set *set = find_set(f, path);
    hc_staged_file *files = hc_catalogue_files(&f->job->staged) + set->first;
    int64_t each = samples_per_file(layer);
    bool validates = strcmp(param, "validationPath") == 0;
    bool is_whole = !column->reads_shards || each == 0 || set->count == 1;
    if (column->reads_shards && each == 0 && set->count > 1)
        hc_warn_and_keep(
            "%s: %s is staged whole, since all its files are opened to count samples%s",
            layer->object.name, path,
            hc_find_binding(&layer->object, "samplesPerFile") ? "; set samplesPerFile" : "");
    bool reads = !column->reads_shards || hc_is_block_root(&column->grid);
    for (int64_t i = 0; reads && i < set->count; i++)
        files[i].is_wanted |=
            is_whole || is_in_shard(column, validates, set->count * each, i * each, (i + 1) * each);
    return true;
}

typedef bool input_visitor(finder *f, const hc_layer *layer, const char *param, const char *path);

static bool visit_inputs(finder *f, int first, int stride, input_visitor *visit) {
    static const char *const params[] = {"inputPath", "validationPath"};
    bool ok = true;
    for (int run = first; ok && run < f->job->runs; run += stride) {
        hc_column *column = hc_job_peek(f->job, run);
        for (int i = 0; column && i < column->layers.count; i++) {
            const hc_layer *layer = column->layers.items[i];
            for (int p = 0; ok && p < HC_COUNT(params); p++) {
                const hc_binding *binding = hc_find_binding(&layer->object, params[p]);
                const char *path = binding ? hc_bound_text(binding) : NULL;
                ok = hc_is_empty(path) || visit(f, layer, params[p], path);
            }
        }
        hc_column_free(column);
    }
    return ok;
}

static bool make_catalogue(hc_job *job) {
    finder f = {job};
    bool ok = hc_agree(job->world, job->world.rank > 0 || hc_job_enter_working_folder(job)) &&
              visit_inputs(&f, 0, 1, list_set) && hc_catalogue_share(job->world, &job->staged) &&
              visit_inputs(&f, job->runs > 1 ? job->recipe.instance : 0,
                           hc_max(1, job->options.instances), want_set);
    hc_pool_free(&f.pool);
    hc_catalogue_close(&job->staged);
    return ok;
}

bool hc_stage_inputs(hc_job *job) {
    if (!job->options.stage_folder || job->options.dry_run)
        return true;
    job->start.prelude.staging_began = hc_seconds();
    hc_disks disks;
    bool ok = hc_find_disks(job->world, job->options.stage_folder, &disks) && make_catalogue(job) &&
              hc_stage(&disks, &job->staged);
    job->staged_in = disks.folder;
    hc_disks_free(&disks);
    if (ok && hc_catalogue_count(&job->staged) > 0)
        hc_redirect_reads(&job->staged, job->staged_in.text);
    job->start.prelude.staging_ended = hc_seconds();
    return ok;
}
