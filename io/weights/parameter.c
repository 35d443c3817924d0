#include "io/weights/parameter.h"

#include "base/path.h"
#include "column/interface/state.h"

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

bool hc_allocate_parameters(hc_object *owner) {
    HC_EACH (hc_parameter, parameter, owner->parameters) {
        unsigned flags = HC_STATE_INITIAL | (parameter->is_frozen ? HC_STATE_UNCHANGING : 0);
        if (!hc_weights_allocate(&parameter->values, &owner->column->pool) ||
            !hc_declare_weights(owner, parameter->suffix, &parameter->values, flags))
            return false;
    }
    return true;
}

bool hc_learns(const hc_object *object) {
    HC_EACH (const hc_parameter, parameter, object->parameters)
        if (!parameter->is_frozen)
            return true;
    return false;
}

// Threads call this, so it leaves the version, which nothing reads of a gradient, alone.
float *hc_gradient_of(hc_parameter *parameter) {
    return parameter->gradient.arbors > 0 ? hc_tensor_write(&parameter->gradient.values) : NULL;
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

bool hc_export_parameter(const hc_parameter *parameter, const char *folder) {
    const hc_weights *weights = &parameter->values;
    hc_path path = hc_path_join(
        folder, hc_path_format("%s%s.npy", parameter->owner->name, parameter->suffix).text);
    if (!parameter->npy_is_transposed)
        return hc_npy_save(path.text, parameter->npy_shape, hc_weights_read(weights, 0));
    HC_SCOPED(hc_pool) pool = {0};
    float *values = hc_pool_alloc(&pool, hc_arbor_size(weights), sizeof *values);
    if (values)
        hc_get_parameter(parameter, values);
    return values && hc_npy_save(path.text, parameter->npy_shape, values);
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
