#include "layers/input/input.h"

#include "base/log.h"
#include "base/text.h"
#include "column/step/threads.h"
#include "io/crc.h"
#include "io/output/claims.h"
#include "layers/input/shard.h"

#include <string.h>

// A second batch evens out a slow file system, if a block's batch has no more values than this.
enum { SMALL_BATCH_VALUES = 1 << 23 };
// For smaller samples, a read on every rank would cost more than a scatter.
enum { LARGE_SAMPLE_VALUES = 1 << 18 };
// Asking a shared disk about each file of a longer list would hold up every resumed run.
enum { MOST_FILES_CHECKED = 10000 };

static const hc_input_policy *policy_of(const hc_input_layer *input) {
    return hc_input_type_of(input)->policy;
}

static hc_spread spread_of(const hc_input_layer *input, hc_tensor *activity) {
    return (hc_spread){&input->layer.object.column->grid, input->layer.domain, activity,
                       input->covers_border};
}

static int request_count(const hc_input_layer *reader) {
    return reader->depth * reader->window.shape.nb;
}

static hc_request *requests_of(const hc_input_layer *reader, int64_t batch) {
    return reader->requests + batch % reader->depth * reader->window.shape.nb;
}

static bool decode_task(void *context, int64_t task) {
    hc_input_layer *reader = context;
    return hc_decode(reader, reader->front.set, &reader->requests[task % request_count(reader)]);
}

// Makes `batch` the front one, and requests `depth` batches from there on. What has been requested
// before is kept if this is the front batch or the one after it.
static void request_from(hc_input_layer *reader, hc_batch batch, int depth) {
    int64_t elements = reader->window.shape.nb, ahead = batch.number - reader->front.number;
    bool jumps = batch.set != reader->front.set || ahead < 0 || ahead > reader->is_ready;
    if (jumps && reader->requests) {
        hc_prefetch_seek(&reader->prefetcher, batch.number * elements);
        reader->requested = batch.number;
    }
    if (jumps)
        reader->front.set = batch.set; // which the thread reads, unless it is idle
    reader->front.number = batch.number;
    reader->is_ready = false;
    reader->times_shown = 0;
    for (; reader->requests && reader->requested < batch.number + depth; reader->requested++) {
        policy_of(reader)->choose_samples(reader, (hc_batch){batch.set, reader->requested},
                                          requests_of(reader, reader->requested));
        hc_prefetch_request(&reader->prefetcher, (reader->requested + 1) * elements);
    }
}

// Collective. Nothing beyond the first batch is read before the steps begin.
static bool await_batch(hc_input_layer *reader, hc_batch batch) {
    const hc_column *column = reader->layer.object.column;
    if (reader->is_ready && batch.set == reader->front.set && batch.number == reader->front.number)
        return true;
    request_from(reader, batch, column->step == 0 ? 1 : reader->depth);
    int64_t end = (batch.number + 1) * reader->window.shape.nb;
    bool ok =
        !hc_error_pending() && (!reader->requests || hc_prefetch_wait(&reader->prefetcher, end));
    reader->is_ready = hc_agree(column->grid.all, ok);
    if (reader->is_ready && reader->reads_own_part)
        hc_share_measures(reader, requests_of(reader, batch.number));
    return reader->is_ready;
}

static bool before_step(hc_column *column, void *context) {
    hc_input_layer *reader = context;
    if (column->is_dry_run || !hc_layer_is_due(&reader->layer, column->time + column->dt))
        return true;
    hc_cost *charged = hc_charge(&column->profile, &reader->layer.object.cost);
    hc_batch batch = {HC_TRAINING_SET, policy_of(reader)->batch_at(reader, column->step + 1)};
    bool ok = await_batch(reader, batch);
    hc_charge(&column->profile, charged);
    return ok;
}

typedef struct {
    const hc_input_layer *input;
    const hc_sample *sample;
    hc_tensor *activity;
    int element; // within the window
} conversion;

static void convert_rows(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const conversion *job = context;
    hc_shape row = job->input->window.shape;
    row.nz = row.ny = 1;
    for (int64_t index = first; index < end; index++) {
        hc_point at = hc_start_of_row(job->input->window, index);
        hc_point own = hc_point_minus(at, job->input->layer.subdomain.origin);
        hc_shown_values(job->sample, at, row, hc_write_at(job->activity, job->element, own));
    }
}

// From the root of a block, which alone has the sample, to the block's ranks. Collective.
static void scatter(conversion job) {
    const hc_input_layer *input = job.input;
    const hc_column *column = input->layer.object.column;
    hc_box window = input->window;
    // A rank that reads for itself has nothing to pass on, and all its threads convert.
    if (column->grid.block.size == 1 || input->reads_own_part) {
        hc_parallel_for(column, (int64_t)window.shape.nz * window.shape.ny, convert_rows, &job);
        return;
    }
    for (hc_bands bands = hc_bands_of(window, window.first_element + job.element);
         hc_next_band(&bands);) {
        if (job.sample)
            hc_shown_values(job.sample, bands.band.origin, bands.band.shape, input->band);
        hc_scatter_band(spread_of(input, job.activity), bands.band, input->band);
    }
}

static bool show(hc_input_layer *input, hc_batch batch, hc_tensor *activity) {
    hc_input_layer *reader = input->reader;
    if (!await_batch(reader, batch))
        return false;
    const hc_request *requests = reader->requests ? requests_of(reader, batch.number) : NULL;
    int own = hc_list_find(reader->consumers, input);
    for (int b = 0; b < input->window.shape.nb; b++)
        scatter((conversion){input, requests ? &requests[b].samples[own] : NULL, activity, b});
    input->shown_set = batch.set;
    for (int b = 0; requests && b < input->window.shape.nb; b++)
        input->shown[b] = requests[b].index;
    if (policy_of(input)->after_load)
        policy_of(input)->after_load(input, requests);
    return true;
}

// Once all consumers have shown a batch, its memory takes a later one.
static bool show_and_move_on(hc_input_layer *input, hc_batch batch, hc_tensor *activity) {
    hc_input_layer *reader = input->reader;
    if (!show(input, batch, activity))
        return false;
    if (++reader->times_shown == reader->consumers.count)
        request_from(reader, (hc_batch){batch.set, batch.number + 1}, reader->depth);
    return true;
}

bool hc_show_first_batch(hc_input_layer *input) {
    return show(input, (hc_batch){HC_TRAINING_SET, 0}, hc_history_newest(&input->layer.history));
}

bool hc_input_load(hc_layer *layer, hc_tensor *activity) {
    hc_input_layer *input = (hc_input_layer *)layer;
    int64_t number = policy_of(input)->batch_at(input->reader, layer->object.column->step);
    return show_and_move_on(input, (hc_batch){HC_TRAINING_SET, number}, activity);
}

bool hc_show_validation(hc_layer *layer, int64_t first, hc_tensor *activity) {
    if (hc_sample_count(layer, HC_VALIDATION_SET) == 0)
        return hc_fail_at(&layer->object, "validationPath", "validation needs validationPath");
    hc_batch batch = {HC_VALIDATION_SET, first / layer->domain.shape.nb};
    return show_and_move_on((hc_input_layer *)layer, batch, activity);
}

bool hc_refuse_shown_sample(const hc_layer *layer, int element, const char *complaint) {
    const hc_column *column = layer->object.column;
    const hc_layer *origin = layer;
    for (int links = 0; origin->original && links < HC_LONGEST_CHAIN; links++)
        origin = origin->original;
    const hc_input_layer *input = hc_as_input(origin);
    if (!input)
        return hc_fail_at(&layer->object, NULL, "batch element %d at step %lld: %s", element,
                          (long long)column->step, complaint);
    int own = element - input->window.first_element;
    if (input->reader->requests && own >= 0 && own < input->window.shape.nb)
        hc_object_error(
            &layer->object, NULL, "%s, %s %lld: %s",
            hc_sample_name(&input->reader->sources[input->shown_set], input->shown[own]),
            policy_of(input)->noun, (long long)input->shown[own], complaint);
    return hc_agree(column->grid.all, true);
}

bool hc_input_resolve(hc_input_layer *input) {
    hc_shape shape = input->layer.domain.shape;
    const char *fault = hc_preprocessing_fault(&input->preprocessing, shape);
    if (fault)
        return hc_blame(&input->layer.object, fault);
    input->layer.unchanging = isinf(input->layer.period);
    input->selection.shape = shape;
    input->is_large = input->reads_own_part =
        hc_input_type_of(input)->format->open_array && !input->layer.domain.replicated &&
        hc_element_size(shape) > LARGE_SAMPLE_VALUES && input->preprocessing.local_mean_width == 0;
    return hc_list_add(&input->layer.object.column->pool, &input->reader->consumers, input);
}

bool hc_input_allocate(hc_object *object) {
    hc_input_layer *input = (hc_input_layer *)object;
    hc_column *column = object->column;
    input->window = hc_spread_window(spread_of(input, hc_history_newest(&input->layer.history)));
    input->shown = hc_pool_alloc(&column->pool, input->window.shape.nb, sizeof *input->shown);
    if (!input->shown)
        return false;
    input->band = hc_pool_alloc(&column->pool, hc_band_capacity(input->window), sizeof(float));
    if (!input->band || input->reader != input || input->layer.unchanging)
        return input->band != NULL;
    hc_state state = {HC_STATE_NUMBERS, HC_STATE_OURS, input->checkpointed, HC_INT64,
                      .count = HC_SAMPLE_SETS * sizeof(hc_fingerprint) / sizeof(int64_t)};
    return hc_declare(object, "_DataSets", state) &&
           hc_column_attach(column, HC_BEFORE_STEP, before_step, input);
}

static void warn_of_left_out(const hc_input_layer *reader, const hc_source *source) {
    enum { MOST_NAMED = 5 };
    int count = source->left_out.count;
    hc_buffer names = {0};
    for (int i = 0; i < hc_min(count, MOST_NAMED); i++)
        hc_buffer_format(&names, "%s%s", i ? ", " : "", (const char *)source->left_out.items[i]);
    if (count > 0)
        hc_warn_and_keep("%s: %d of the %d names in %s %s left out: %s%s. To read files of other "
                         "endings or in subfolders, name a .txt list of them",
                         reader->layer.object.name, count, count + source->files.count,
                         source->path, count == 1 ? "is" : "are", hc_buffer_text(&names),
                         count > MOST_NAMED ? ", ..." : "");
    hc_buffer_free(&names);
}

static bool check_not_overwritten(const hc_column *column, const hc_source *source) {
    if (!hc_is_block_root(&column->grid))
        return true;
    bool ok = hc_check_unclaimed(column, hc_path_expand(source->path).text);
    if (source->files.count <= MOST_FILES_CHECKED || source->format->path_rule == HC_LIST_ONLY)
        HC_EACH (const char, name, source->files)
            ok = ok && hc_check_unclaimed(column, hc_path_expand(name).text);
    return ok;
}

static bool open_source(hc_input_layer *reader, hc_sample_set set) {
    const hc_column *column = reader->layer.object.column;
    const char *path = reader->paths[set], *noun = policy_of(reader)->noun;
    hc_source *source = &reader->sources[set];
    reader->selection.partner = reader->followed ? &reader->followed->sources[set] : NULL;
    // With shards, no node need have all files.
    reader->selection.checks_files = column->grid.all.rank == 0 && !column->reads_shards;
    if (reader->lent[set])
        hc_source_borrow(source, reader->lent[set], path);
    else if (!hc_source_list(source, hc_input_type_of(reader)->format, path, &reader->selection) ||
             !check_not_overwritten(column, source))
        return false;
    if (!hc_source_open(source, &reader->selection))
        return false;
    warn_of_left_out(reader, source);
    if (source->count == 0)
        return hc_fail("%s is empty: it has no %ss to show", path, noun);
    if (source->count > INT32_MAX)
        return hc_fail("%s has more than %d %ss", path, INT32_MAX, noun);
    int shards = set == HC_TRAINING_SET ? hc_data_shard_of(column, source->count, 0).shards : 1;
    return source->count >= shards ||
           hc_fail("%lld %ss are too few for %d shards; leave out --shards",
                   (long long)source->count, noun, shards);
}

// The folders do not count, so a data set may move.
static hc_fingerprint fingerprint_of(const hc_source *source) {
    uint32_t crc = 0;
    HC_EACH (const char, file, source->files)
        if (source->is_listed)
            crc = hc_crc(crc, hc_path_name(file), strlen(hc_path_name(file)) + 1);
    return (hc_fingerprint){source->count, crc};
}

static bool count_samples(hc_input_layer *reader, hc_sample_set set) {
    const hc_object *object = &reader->layer.object;
    const hc_grid *grid = &object->column->grid;
    if (!hc_agree(grid->all, !hc_is_block_root(grid) || open_source(reader, set) ||
                                 hc_blame(object, hc_path_param(set))))
        return false;
    int64_t own = reader->sources[set].count, *count = &reader->counts[set];
    reader->fingerprints[set] = fingerprint_of(&reader->sources[set]);
    hc_broadcast(grid->all, &reader->fingerprints[set], sizeof(hc_fingerprint));
    reader->checkpointed[set] = reader->fingerprints[set];
    *count = reader->fingerprints[set].count;
    return hc_agree(grid->all,
                    !hc_is_block_root(grid) || own == *count ||
                        hc_fail_at(object, hc_path_param(set),
                                   "%s has %lld %ss for one I/O block, and %lld for another",
                                   reader->paths[set], (long long)*count, policy_of(reader)->noun,
                                   (long long)own));
}

static bool allocate_requests(hc_input_layer *reader) {
    hc_pool *pool = &reader->layer.object.column->pool;
    int elements = reader->window.shape.nb, consumers = reader->consumers.count;
    bool is_small = elements * hc_element_size(reader->layer.domain.shape) <= SMALL_BATCH_VALUES;
    reader->depth = policy_of(reader)->may_prefetch_two_batches && is_small ? 2 : 1;
    reader->prefetcher = hc_prefetcher_of(decode_task, reader);
    int count = request_count(reader);
    hc_sample *samples = hc_pool_alloc(pool, (int64_t)count * consumers, sizeof *samples);
    reader->requests = samples ? hc_pool_alloc(pool, count, sizeof *reader->requests) : NULL;
    for (int64_t i = 0; reader->requests && i < count; i++)
        reader->requests[i] = (hc_request){reader->window.first_element + (int)(i % elements),
                                           .samples = samples + i * consumers};
    return reader->requests != NULL;
}

// Whether this rank finds what the roots have counted, and the first file that it may have to show.
static bool sees_samples(hc_input_layer *reader, hc_sample_set set) {
    const hc_source *source = &reader->sources[set];
    if (!open_source(reader, set) || source->count != reader->counts[set])
        return false;
    int64_t first = hc_data_shard_of(reader->layer.object.column, source->count,
                                     reader->layer.subdomain.first_element)
                        .first;
    return !source->is_listed || set == HC_VALIDATION_SET ||
           hc_exists(hc_path_expand(source->files.items[first]).text);
}

// Collective. The data may lie on the roots' disks alone.
static void open_own_parts(hc_input_layer *reader) {
    const hc_grid *grid = &reader->layer.object.column->grid;
    bool sees = true;
    for (int set = 0; set < HC_SAMPLE_SETS && !hc_is_block_root(grid); set++)
        sees = sees && (hc_is_empty(reader->paths[set]) || sees_samples(reader, set));
    hc_error_clear();
    reader->reads_own_part = !hc_any(grid->all, !sees);
    if (reader->reads_own_part)
        reader->window = reader->layer.subdomain;
    else
        hc_info(
            "%s: not all ranks can read its files, so each I/O block's root reads for its block",
            reader->layer.object.name);
}

bool hc_input_open(hc_input_layer *reader) {
    const hc_grid *grid = &reader->layer.object.column->grid;
    for (int set = 0; set < HC_SAMPLE_SETS; set++)
        if (!hc_is_empty(reader->paths[set]) && !count_samples(reader, (hc_sample_set)set))
            return false;
    if (reader->is_large)
        open_own_parts(reader);
    return hc_agree(grid->all, !hc_reads_here(reader) || allocate_requests(reader));
}

static void free_samples(hc_input_layer *reader) {
    for (int i = 0; reader->requests && i < request_count(reader); i++)
        for (int k = 0; k < reader->consumers.count; k++)
            hc_sample_free(&reader->requests[i].samples[k]);
    hc_sample_free(&reader->unframed);
    for (int set = 0; set < HC_SAMPLE_SETS; set++)
        hc_buffer_free(&reader->measures[set]);
    HC_EACH (hc_input_layer, consumer, reader->consumers)
        hc_removed_free(&consumer->removed);
}

static void warn_of_changes(hc_input_layer *reader, hc_sample_set set) {
    hc_fingerprint was = reader->checkpointed[set], is = reader->fingerprints[set];
    const char *name = reader->layer.object.name, *noun = policy_of(reader)->noun;
    if (was.count != is.count)
        hc_warn_and_keep("%s: %s has %lld %ss, but had %lld when the checkpoint was written", name,
                         hc_path_param(set), (long long)is.count, noun, (long long)was.count);
    else if (was.checksum_of_names != is.checksum_of_names)
        hc_warn_and_keep("%s: %s has as many %ss as when the checkpoint was written, but in other "
                         "files or another order",
                         name, hc_path_param(set), noun);
    reader->checkpointed[set] = is;
}

bool hc_input_restore(hc_object *object) {
    hc_input_layer *input = (hc_input_layer *)object;
    warn_of_changes(input, HC_TRAINING_SET);
    warn_of_changes(input, HC_VALIDATION_SET);
    if (input->layer.unchanging)
        free_samples(input);
    return !input->requests || input->layer.unchanging ||
           input->sources[HC_TRAINING_SET].is_quick || hc_prefetch_start(&input->prefetcher);
}

void hc_input_release(hc_object *object) {
    hc_input_layer *input = (hc_input_layer *)object;
    hc_prefetch_stop(&input->prefetcher);
    free_samples(input);
    for (int set = 0; set < HC_SAMPLE_SETS; set++)
        hc_source_close(&input->sources[set]);
}
