#include "layers/input/samples/sample_layer.h"

#include "base/random.h"
#include "layers/input/pairing.h"
#include "layers/input/samples/held_out.h"
#include "layers/input/shard.h"

bool hc_sample_layer_allocate(hc_object *object) {
    hc_sample_layer *self = (hc_sample_layer *)object;
    self->seed = object->column->seed;
    self->permuted_epoch = -1;
    hc_state position = {HC_STATE_NUMBERS, HC_STATE_OURS, &self->position, HC_INT64,
                         .count = sizeof self->position / sizeof(int64_t)};
    bool leads = self->leader == self;
    return hc_input_allocate(object) &&
           (!leads || self->input.layer.unchanging || hc_declare(object, "_Position", position)) &&
           (!leads || !self->needs_seed ||
            hc_declare_number(object, "_ShuffleSeed", HC_UINT32, &self->seed, HC_STATE_OURS));
}

// The run keeps its whole epochs, and the fraction of the present one.
int64_t hc_position_offset(hc_sample_layer *layer) {
    hc_sample_layer *self = layer->leader;
    const hc_column *column = self->input.layer.object.column;
    int64_t count = self->input.counts[HC_TRAINING_SET], period = self->input.display_period;
    int64_t old_count = self->position.count, old_period = self->position.period;
    if (old_count > 0 && old_period > 0 && (old_count != count || old_period != period)) {
        int64_t was = column->step / old_period * column->shape.nb + self->position.offset;
        int64_t is = was / old_count * count + was % old_count * count / old_count;
        self->position.offset = is - column->step / period * column->shape.nb;
    }
    self->position.count = count;
    self->position.period = period;
    return self->position.offset;
}

bool hc_sample_layer_restore(hc_object *object) {
    hc_position_offset((hc_sample_layer *)object);
    return hc_input_restore(object);
}

static bool check_same_count(const hc_sample_layer *self, hc_sample_set set) {
    const hc_input_layer *input = &self->input, *leader = &self->leader->input;
    return input->counts[set] == leader->counts[set] || input->counts[set] == 0 ||
           leader->counts[set] == 0 ||
           hc_fail_at(&input->layer.object, hc_path_param(set),
                      "%s has %lld samples, but %s (sameSamplesAs) has %lld", input->paths[set],
                      (long long)input->counts[set], leader->layer.object.name,
                      (long long)leader->counts[set]);
}

static bool allocate_permutation(hc_sample_layer *self) {
    hc_column *column = self->input.layer.object.column;
    bool needs_one = self->shuffles && hc_reads_here(&self->input);
    self->permutation = hc_pool_alloc(
        &column->pool, needs_one ? self->input.counts[HC_TRAINING_SET] : 0, sizeof(int));
    return hc_agree(column->grid.all, self->permutation != NULL);
}

// Collective. With a validationShare, both sets open the same samples and then divide them.
static bool open_sets(hc_sample_layer *reader) {
    hc_input_layer *input = &reader->input;
    double share = reader->leader->validation_share;
    if (share == 0)
        return hc_input_open(input);
    input->lent[HC_VALIDATION_SET] = input->lent[HC_TRAINING_SET];
    if (!hc_input_open(input))
        return false;
    int64_t count = input->counts[HC_TRAINING_SET];
    input->counts[HC_VALIDATION_SET] = hc_held_out_count(count, share);
    input->counts[HC_TRAINING_SET] -= input->counts[HC_VALIDATION_SET];
    return count > 1 ||
           hc_fail_at(&input->layer.object, "validationShare",
                      "%s has one sample, so none can be held out", input->paths[HC_TRAINING_SET]);
}

// Collective. A layer may stand before those that it depends on. Only `check` goes on after a
// failure, and the layers that share the samples then share that mistake.
static bool open_reader(hc_sample_layer *reader) {
    if (reader->is_open)
        return !reader->has_failed || hc_fail_after(&reader->input.layer.object);
    reader->is_open = true;
    hc_sample_layer *followed = (hc_sample_layer *)reader->input.followed;
    reader->has_failed = (followed && !open_reader(followed)) || !open_sets(reader) ||
                         !check_same_count(reader, HC_TRAINING_SET) ||
                         !check_same_count(reader, HC_VALIDATION_SET) ||
                         !allocate_permutation(reader);
    return !reader->has_failed;
}

bool hc_sample_layer_initialize(hc_object *object) {
    hc_input_layer *input = (hc_input_layer *)object;
    hc_sample_layer *reader = (hc_sample_layer *)input->reader;
    if (!open_reader(reader))
        return false;
    hc_check_pairing(input);
    if (!hc_check_partners(input))
        return false;
    // A checkpoint brings the activity, and the seed that the first batch depends on.
    reader->has_failed = !object->column->resuming && !hc_show_first_batch(input);
    return !reader->has_failed;
}

// Step 1 shows the batch of time 0 again.
static int64_t batch_at(const hc_input_layer *input, int64_t step) {
    return (step - 1) / input->display_period;
}

static uint32_t epoch_seed(uint32_t seed, int64_t epoch) {
    return (uint32_t)hc_mix_bits(((uint64_t)seed << 32) + (uint64_t)epoch);
}

// A shard is gone through like a data set of its own, by its own elements of the batch.
static int64_t sample_index(hc_sample_layer *self, hc_batch batch, int element, int64_t *epoch) {
    const hc_column *column = self->input.layer.object.column;
    int64_t count = self->input.counts[batch.set];
    if (batch.set == HC_VALIDATION_SET)
        return (batch.number * column->shape.nb + element) % count;
    hc_data_shard shard = hc_data_shard_of(column, count, element);
    int64_t first = batch.number * column->shape.nb + self->leader->position.offset;
    int64_t position = hc_max64(0, first) / shard.shards + element - shard.first_element;
    *epoch = position / shard.count;
    if (!self->shuffles)
        return shard.first + position % shard.count;
    if (*epoch != self->permuted_epoch)
        hc_permutation(self->permutation, (int)shard.count,
                       epoch_seed(self->leader->seed, *epoch * shard.shards + shard.index));
    self->permuted_epoch = *epoch;
    return shard.first + self->permutation[position % shard.count];
}

static void choose_samples(hc_input_layer *input, hc_batch batch, hc_request *requests) {
    hc_sample_layer *self = (hc_sample_layer *)input;
    for (int b = 0; b < input->window.shape.nb; b++) {
        int64_t epoch = 0, index = sample_index(self, batch, requests[b].element, &epoch);
        if (self->leader->validation_share > 0)
            index = hc_index_among_all(input->counts, batch.set, index);
        requests[b].index = index;
        requests[b].draw = hc_scramble(
            hc_scramble(hc_mix_bits(self->leader->seed), (uint64_t)epoch), (uint64_t)index);
    }
}

// All layers shuffle by the column's seed.
static uint64_t order_key(const hc_input_layer *input) {
    return ((const hc_sample_layer *)input)->shuffles;
}

const hc_input_policy hc_sample_policy = {"sample",
                                          "have one name the other in sameSamplesAs",
                                          .order_key = order_key,
                                          .may_prefetch_two_batches = true,
                                          .batch_at = batch_at,
                                          .choose_samples = choose_samples};
