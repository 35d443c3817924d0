// From a position in the data to the subdomains of a layer.
#include "layers/samples/layer.h"

#include "base/random.h"
#include "column/step/threads.h"
#include "layers/samples/shard.h"

enum { AHEAD_BYTES = 64 << 20, MOST_SLOTS = 1024 };

static uint32_t epoch_seed(uint32_t seed, int64_t epoch) {
    return (uint32_t)hc_mix_bits(((uint64_t)seed << 32) + (uint64_t)epoch);
}

// A shard is gone through like a data set of its own, by its own elements of the batch.
static int64_t sample_index(hc_sample_layer *source, hc_ticket ticket) {
    if (ticket.batch.set != HC_TRAINING_SET)
        return (ticket.batch.first + ticket.element) % source->counts[ticket.batch.set];
    hc_shard shard = hc_shard_of(source->layer.object.column, source->counts[HC_TRAINING_SET]);
    int64_t position = ticket.batch.first / shard.shards + ticket.element - shard.first_element;
    int64_t epoch = position / shard.count;
    if (!source->shuffles)
        return shard.first + position % shard.count;
    if (epoch != source->order_epoch)
        hc_permutation(source->order, (int)shard.count,
                       epoch_seed(source->leader->seed, epoch * shard.shards + shard.index));
    source->order_epoch = epoch;
    return shard.first + source->order[position % shard.count];
}

static bool decode(void *context, hc_slot *slot) {
    hc_sample_layer *source = context;
    bool ok = hc_sample_type_of(source)->decode(source, slot->ticket.batch.set,
                                                sample_index(source, slot->ticket), slot);
    hc_sample *sample = slot->samples;
    HC_EACH (const hc_sample_layer, fed, source->fed)
        ok = ok && hc_sample_prepare(sample++, (hc_transform)fed->transform);
    return ok;
}

// Two batches if they fit.
static int count_slots(const hc_sample_layer *source, int elements) {
    int64_t fitting = MOST_SLOTS, bytes = 0;
    HC_EACH (const hc_sample_layer, fed, source->fed) {
        bytes += hc_element_size(fed->layer.domain.shape) * fed->value_size;
        fitting = hc_min64(fitting, AHEAD_BYTES / bytes);
    }
    return source->layer.unchanging ? 1
                                    : (int)hc_max64(1, hc_min64(fitting, 2 * (int64_t)elements));
}

bool hc_sample_start_reading(hc_sample_layer *source) {
    hc_column *column = source->layer.object.column;
    hc_box window = hc_window_of(&column->grid, source->layer.domain);
    int64_t samples = source->counts[HC_TRAINING_SET];
    int shards = hc_shard_of(column, samples).shards;
    if (samples < shards)
        return hc_fail_at(&source->layer.object, "inputPath",
                          "%lld samples are too few for %d shards; leave out --shards",
                          (long long)samples, shards);
    source->order_epoch = -1;
    source->order = hc_pool_alloc(&column->pool, source->shuffles ? samples : 0, sizeof(int));
    source->ahead = (hc_ahead){.batch_size = column->shape.nb,
                               .first_element = window.first_element,
                               .end_element = window.first_element + window.shape.nb,
                               .slot_count = count_slots(source, window.shape.nb),
                               .samples_in_slot = source->fed.count,
                               .decode = decode,
                               .context = source};
    return source->order && hc_ahead_start(&source->ahead, &column->pool);
}

typedef struct {
    const hc_layer *layer;
    const hc_sample *sample;
    hc_tensor *activity;
    int element;
} conversion;

static void convert_rows(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const conversion *job = context;
    hc_shape whole = job->layer->domain.shape;
    hc_box subdomain = job->layer->subdomain;
    for (int64_t index = first; index < end; index++) {
        int z = (int)(index / subdomain.shape.ny), y = (int)(index % subdomain.shape.ny);
        int64_t pixel =
            ((int64_t)z * whole.ny + subdomain.origin.y + y) * whole.nx + subdomain.origin.x;
        hc_sample_values(
            job->sample, pixel * whole.nf, (int64_t)subdomain.shape.nx * whole.nf,
            hc_tensor_write(job->activity) +
                hc_tensor_offset(job->activity, job->element - subdomain.first_element, z, y, 0));
    }
}

// Collective over the block. A root that has failed has no sample, and still sends.
static void scatter(hc_sample_layer *self, hc_spread spread, int element, const hc_sample *sample) {
    hc_shape subdomain = self->layer.subdomain.shape;
    // A rank that is its own block has nothing to pass on, and all its threads convert.
    if (spread.grid->block.size == 1 && sample) {
        hc_parallel_for(self->layer.object.column, (int64_t)subdomain.nz * subdomain.ny,
                        convert_rows,
                        &(conversion){&self->layer, sample, spread.subdomain, element});
        return;
    }
    hc_shape whole = spread.domain.shape;
    // Bands of whole rows lie in one piece in the sample.
    hc_box rows = hc_spread_window(spread);
    rows.origin.x = 0;
    rows.shape.nx = whole.nx;
    for (hc_bands bands = hc_bands_of(rows, element); hc_next_band(&bands);) {
        hc_box band = bands.band;
        int64_t row = (int64_t)band.origin.z * whole.ny + band.origin.y;
        if (sample)
            hc_sample_values(sample, row * whole.nx * whole.nf, hc_element_size(band.shape),
                             self->band);
        hc_scatter_band(spread, band, self->band);
    }
}

// Returns the layer's own sample, and copies those of the other layers that the record feeds.
static const hc_sample *share_out(const hc_sample_layer *self, const hc_slot *slot) {
    const hc_sample *sample = slot->samples, *own = NULL;
    bool ok = true;
    HC_EACH (hc_sample_layer, fed, self->source->fed) {
        if (fed == self)
            own = sample;
        else
            ok = ok && hc_sample_copy(&fed->held[slot->ticket.element], sample);
        sample++;
    }
    return ok ? own : NULL;
}

static bool show_decoded(hc_sample_layer *self, hc_spread spread, hc_batch batch) {
    hc_ahead *ahead = &self->source->ahead;
    bool ok = !hc_error_pending();
    for (int b = ahead->first_element; b < ahead->end_element; b++) {
        const hc_slot *slot = ok ? hc_ahead_take(ahead, (hc_ticket){batch, b}) : NULL;
        const hc_sample *sample = slot ? share_out(self, slot) : NULL;
        ok = sample != NULL;
        scatter(self, spread, b, sample);
        if (slot)
            hc_ahead_give_back(ahead);
    }
    HC_EACH (hc_sample_layer, fed, self->source->fed) {
        fed->is_holding = ok && fed != self;
        fed->held_batch = batch;
    }
    return ok;
}

bool hc_sample_show(hc_sample_layer *self, hc_batch batch, hc_tensor *activity) {
    const hc_grid *grid = &self->layer.object.column->grid;
    hc_spread spread = {grid, self->layer.domain, activity, false};
    bool is_held = self->is_holding && self->held_batch.set == batch.set &&
                   self->held_batch.first == batch.first;
    if (hc_is_block_root(grid) && !is_held)
        return hc_agree(grid->all, show_decoded(self, spread, batch));
    hc_box window = hc_spread_window(spread);
    for (int b = window.first_element; b < window.first_element + window.shape.nb; b++)
        scatter(self, spread, b, is_held ? &self->held[b] : NULL);
    self->is_holding = false;
    return hc_agree(grid->all, true);
}
