#include "layers/input/frames/order.h"

#include "base/log.h"
#include "base/random.h"
#include "column/interface/state.h"
#include "layers/input/shard.h"

static const hc_choice methods[] = {{"byFile", HC_BY_FILE},
                                    {"byList", HC_BY_LIST},
                                    {"bySpecified", HC_BY_SPECIFIED},
                                    {"random", HC_AT_RANDOM},
                                    {"byImage", HC_BY_FILE},
                                    {"byMovie", HC_BY_LIST},
                                    {NULL, 0}};

#define IF_SPECIFIED .when = {"batchMethod", HC_EQUAL_TO, "bySpecified"}

const hc_param hc_batch_method_params[] = {
    {"batchMethod", HC_FIELD(hc_frame_order, method), .choices = methods, .text = "byFile",
     .help = "how the batch elements share the frames"},
    HC_END,
};

const hc_param hc_frame_index_params[] = {
    {"start_frame_index", HC_FIELD(hc_frame_order, start), HC_BETWEEN(0, INT32_MAX),
     .derived = "zeros", .help = "added to each batch element's first position"},
    {"skip_frame_index", HC_FIELD(hc_frame_order, skip), HC_BETWEEN(-INT32_MAX, INT32_MAX),
     .derived = "zeros", IF_SPECIFIED, .help = "each element's stride, taken as at least 1"},
    {"resetToStartOnLoop", HC_FIELD(hc_frame_order, reset_on_loop), IF_SPECIFIED,
     .help = "after the last frame, go back to the first position"},
    HC_END,
};

static bool resolve_array(hc_object *owner, const char *param, hc_array *array) {
    int batch = owner->column->shape.nb;
    if (array->count == 0)
        *array = (hc_array){hc_pool_alloc(&owner->column->pool, batch, sizeof(double)), batch};
    return array->values &&
           (array->count == batch || hc_fail_at(owner, param, "%s has %d values, but nbatch is %d",
                                                param, array->count, batch));
}

bool hc_order_resolve(hc_frame_order *order, hc_object *owner) {
    order->column = owner->column;
    order->batch = owner->column->shape.nb;
    return resolve_array(owner, "start_frame_index", &order->start) &&
           resolve_array(owner, "skip_frame_index", &order->skip);
}

bool hc_order_allocate(hc_frame_order *order, hc_object *owner) {
    order->positions = hc_pool_alloc(&owner->column->pool, order->batch, sizeof *order->positions);
    return order->positions &&
           hc_declare_number(owner, "_FrameNumbers", HC_INT32, order->positions,
                             HC_STATE_PER_ELEMENT | HC_STATE_INITIAL) &&
           (order->method != HC_AT_RANDOM ||
            hc_declare_number(owner, "_RandomSeed", HC_UINT32, &order->next_seed, 0));
}

static hc_data_shard shard_of(const hc_frame_order *order, int element) {
    return hc_data_shard_of(order->column, order->frames, element);
}

static int32_t first_position(const hc_frame_order *order, int element) {
    hc_data_shard own = shard_of(order, element);
    int64_t spacing = order->method == HC_BY_SPECIFIED ? 0
                      : order->method == HC_BY_LIST    ? own.count / own.elements
                                                       : 1;
    return (int32_t)(((int64_t)order->start.values[element] + element % own.elements * spacing) %
                     own.count);
}

static int stride(const hc_frame_order *order, int element) {
    if (order->method == HC_BY_SPECIFIED)
        return hc_max(1, (int)order->skip.values[element]);
    return order->method == HC_BY_LIST ? 1 : shard_of(order, element).elements;
}

static void make_table(hc_frame_order *order) {
    for (int b = 0; order->table && b < order->batch; b += shard_of(order, b).elements) {
        hc_data_shard own = shard_of(order, b);
        hc_permutation(order->table + own.first, (int)own.count,
                       order->next_seed - 1 + (uint32_t)own.first);
    }
}

bool hc_order_start(hc_frame_order *order, int frames, uint32_t seed) {
    order->frames = frames;
    for (int b = 0; b < order->batch; b++)
        order->positions[b] = first_position(order, b);
    if (order->method != HC_AT_RANDOM)
        return true;
    order->table = hc_pool_alloc(&order->column->pool, frames, sizeof *order->table);
    order->next_seed = seed + 1;
    make_table(order);
    return order->table != NULL;
}

bool hc_order_restore(hc_frame_order *order, const hc_object *owner) {
    bool has_wrapped = false;
    for (int b = 0; b < order->batch; b++) {
        int32_t position = order->positions[b], frames = (int32_t)shard_of(order, b).count;
        if (position < 0)
            return hc_fail_at(owner, NULL, "the checkpoint's %s_FrameNumbers.bin is damaged: %d",
                              owner->name, position);
        if (position >= frames && !has_wrapped)
            hc_warn_and_keep(
                "%s: the checkpoint is at frame %d, but inputPath has only %d frames%s, "
                "so it goes on at frame %d",
                owner->name, position, frames,
                shard_of(order, b).shards > 1 ? " in this shard" : "", position % frames);
        has_wrapped |= position >= frames;
        order->positions[b] = position % frames;
    }
    make_table(order);
    return true;
}

uint64_t hc_order_key(const hc_frame_order *order) {
    uint64_t key = order->table ? order->next_seed : 0;
    for (int b = 0; b < order->batch; b++) {
        hc_data_shard own = shard_of(order, b);
        // Both are 0 for the stored order, and hc_mix_bits keeps a 0.
        int64_t start = first_position(order, b) - b % own.elements % own.count;
        int64_t pace = stride(order, b) - own.elements;
        key = hc_mix_bits(hc_mix_bits(key + (uint64_t)start) + (uint64_t)pace);
    }
    return order->reset_on_loop ? ~key : key;
}

int hc_order_frame(const hc_frame_order *order, int element) {
    int first = (int)shard_of(order, element).first, position = order->positions[element];
    return first + (order->table ? order->table[first + position] : position);
}

// Each wrap counts as a shuffle, but only the last table is ever used.
void hc_order_advance(hc_frame_order *order) {
    uint32_t wraps = 0;
    for (int b = 0; b < order->batch; b++) {
        int64_t next = (int64_t)order->positions[b] + stride(order, b);
        int frames = (int)shard_of(order, b).count;
        bool has_wrapped = next >= frames;
        wraps += has_wrapped;
        order->positions[b] = has_wrapped && order->reset_on_loop ? first_position(order, b)
                                                                  : (int32_t)(next % frames);
    }
    order->next_seed += wraps;
    if (wraps > 0)
        make_table(order);
}
