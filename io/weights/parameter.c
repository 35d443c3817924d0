#include "io/weights/parameter.h"

#include "base/path.h"
#include "column/step/threads.h"

hc_parameter hc_feature_parameter(int features) {
    hc_axis single = {1, 1, 1, 0};
    return (hc_parameter){
        .values = {.geometry = {{single, single, single}, 1, features}, .arbors = 1},
        .npy_shape = {1, {features}}};
}

bool hc_add_parameter(hc_object *owner, hc_parameter *parameter, const char *suffix,
                      bool is_frozen) {
    parameter->owner = owner;
    parameter->suffix = suffix;
    parameter->is_frozen = is_frozen;
    return hc_list_add(&owner->column->pool, &owner->parameters, parameter);
}

bool hc_add_statistic(hc_object *owner, hc_parameter *parameter, const char *suffix) {
    parameter->is_statistic = true;
    return hc_add_parameter(owner, parameter, suffix, true);
}

bool hc_allocate_parameters(hc_object *owner) {
    HC_EACH (hc_parameter, parameter, owner->parameters) {
        bool changes = !parameter->is_frozen || parameter->is_statistic;
        unsigned flags = HC_STATE_INITIAL | HC_STATE_ONCE | (changes ? 0 : HC_STATE_UNCHANGING);
        if (!hc_weights_allocate(&parameter->values, &owner->column->pool) ||
            !hc_declare_weights(owner, parameter->suffix, &parameter->values, flags))
            return false;
    }
    return true;
}

bool hc_sum_in_blocks(hc_parameter *parameter, hc_block_sum_shape shape) {
    hc_column *column = parameter->owner->column;
    if (parameter->is_learned)
        parameter->sum = hc_block_sum_create(&column->pool, &column->grid, shape);
    return parameter->sum || !parameter->is_learned;
}

bool hc_learns(const hc_object *object) {
    HC_EACH (const hc_parameter, parameter, object->parameters)
        if (!parameter->is_frozen)
            return true;
    return false;
}

bool hc_allocate_gradient(hc_parameter *parameter) {
    if (!parameter->sum)
        parameter->gradient = hc_pool_alloc(&parameter->owner->column->pool,
                                            hc_arbor_size(&parameter->values), sizeof(float));
    return parameter->sum || parameter->gradient;
}

hc_shard hc_parameter_shard(const hc_parameter *parameter) {
    hc_comm all = parameter->owner->column->grid.all;
    int64_t count = hc_arbor_size(&parameter->values);
    return parameter->sum ? hc_shard_of(count, all.rank, all.size) : (hc_shard){0, count};
}

static hc_state *declare_whole(const hc_parameter *parameter, const char *suffix, unsigned flags,
                               float **values) {
    hc_pool *pool = &parameter->owner->column->pool;
    hc_weights *whole = hc_pool_alloc(pool, 1, sizeof *whole);
    if (!whole)
        return NULL;
    *whole = hc_weights_like(&parameter->values);
    if (!hc_weights_allocate(whole, pool))
        return NULL;
    *values = hc_weights_write(whole, 0);
    return hc_declare_weights(parameter->owner, suffix, whole, flags);
}

static hc_state *declare_shard(const hc_parameter *parameter, const char *suffix, unsigned flags,
                               float **values) {
    hc_pool *pool = &parameter->owner->column->pool;
    hc_tensor *shard = hc_pool_alloc(pool, 1, sizeof *shard);
    if (!shard || !hc_arrays_create(shard, pool, 1, hc_parameter_shard(parameter).count))
        return NULL;
    *values = hc_tensor_write(shard);
    return hc_declare(parameter->owner, suffix,
                      (hc_state){HC_STATE_SHARD, flags, shard, .like = &parameter->values});
}

hc_state *hc_declare_companion(const hc_parameter *parameter, const char *suffix, unsigned flags,
                               float **values) {
    hc_path both = hc_path_format("%s%s", parameter->suffix, suffix);
    return (parameter->sum ? declare_shard : declare_whole)(parameter, both.text,
                                                            flags | HC_STATE_ONCE, values);
}

// MPI advances all messages whenever it is asked about one, so the latest sum stands for the rest.
void hc_start_gradients(const hc_object *owner) {
    HC_EACH (hc_parameter, parameter, owner->parameters) {
        if (parameter->sum) {
            hc_block_sum_start(parameter->sum, hc_team_of(owner->column));
            hc_block_sum_nudge(parameter->sum);
        }
    }
}

const float *hc_finish_gradient(hc_parameter *parameter) {
    return parameter->sum
               ? hc_block_sum_finish(parameter->sum, hc_team_of(parameter->owner->column))
               : parameter->gradient;
}

void hc_gather_parameter(const hc_parameter *parameter, float *values) {
    if (parameter->sum)
        hc_gather_shards(parameter->owner->column->grid.all, values,
                         hc_arbor_size(&parameter->values));
}

static void transpose(const float *from, int64_t rows, int64_t columns, float *to) {
    for (int64_t row = 0; row < rows; row++)
        for (int64_t column = 0; column < columns; column++)
            to[column * rows + row] = from[row * columns + column];
}

void hc_get_parameter(const hc_parameter *parameter, float *values) {
    const hc_weights *weights = &parameter->values;
    int64_t rows = parameter->npy_is_transposed ? weights->kernels : 1;
    transpose(hc_weights_read(weights, 0), rows, hc_arbor_size(weights) / rows, values);
}

void hc_set_parameter(hc_parameter *parameter, const float *values) {
    hc_weights *weights = &parameter->values;
    int64_t rows = parameter->npy_is_transposed ? weights->patch_size : 1;
    transpose(values, rows, hc_arbor_size(weights) / rows, hc_weights_write(weights, 0));
}

hc_path hc_parameter_file(const hc_parameter *parameter, const char *folder) {
    return hc_path_join(folder,
                        hc_path_format("%s%s.npy", parameter->owner->name, parameter->suffix).text);
}

static bool export_parameter(const hc_parameter *parameter, const char *folder) {
    const hc_weights *weights = &parameter->values;
    hc_path path = hc_parameter_file(parameter, folder);
    if (!parameter->npy_is_transposed)
        return hc_npy_save(path.text, parameter->npy_shape, hc_weights_read(weights, 0));
    HC_SCOPED(hc_pool) pool = {0};
    float *values = hc_pool_alloc(&pool, hc_arbor_size(weights), sizeof *values);
    if (values)
        hc_get_parameter(parameter, values);
    return values && hc_npy_save(path.text, parameter->npy_shape, values);
}

bool hc_export_parameters(hc_list parameters, const char *folder) {
    bool ok = hc_folder_create(folder);
    HC_EACH (const hc_parameter, parameter, parameters)
        ok = ok && export_parameter(parameter, folder);
    return ok;
}

bool hc_import_parameter(hc_parameter *parameter, const char *path) {
    hc_comm all = parameter->owner->column->grid.all;
    hc_weights *weights = &parameter->values;
    HC_SCOPED(hc_pool) pool = {0};
    float *values = hc_weights_write(weights, 0);
    float *read = parameter->npy_is_transposed
                      ? hc_pool_alloc(&pool, hc_arbor_size(weights), sizeof *read)
                      : values;
    bool ok = hc_agree(all, read) && hc_npy_load(all, path, parameter->npy_shape, read);
    if (ok && read && parameter->npy_is_transposed)
        hc_set_parameter(parameter, read);
    return ok;
}
