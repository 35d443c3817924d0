// Lends a caller's arrays to input layers.
#include "library/library.h"

#include "layers/input/samples/sample_layer.h"

#include <string.h>

static const char *const TYPE_NAMES[HC_DATA_TYPES] = {
    [HC_I8] = "int8",     [HC_U8] = "uint8",    [HC_I16] = "int16",  [HC_U16] = "uint16",
    [HC_I32] = "int32",   [HC_U32] = "uint32",  [HC_I64] = "int64",  [HC_U64] = "uint64",
    [HC_F16] = "float16", [HC_F32] = "float32", [HC_F64] = "float64"};

bool hc_borrow_array(const hypercol_array *array, hc_lent_samples *lent) {
    if (!array || !array->values || !array->type)
        return hc_fail("an array needs its values and its type, but has NULL");
    if (array->axes < 1 || array->axes > HYPERCOL_MOST_AXES)
        return hc_fail("the array has %d axes, but needs 1 to %d", array->axes, HYPERCOL_MOST_AXES);
    *lent = (hc_lent_samples){.shape.axes = array->axes, .bytes = array->values};
    for (int a = 0; a < array->axes; a++) {
        lent->shape.size[a] = array->shape[a];
        if (array->shape[a] < 1 || array->shape[a] > INT32_MAX)
            return hc_fail("axis %d of the array has the length %lld, but needs 1 to %d", a,
                           (long long)array->shape[a], INT32_MAX);
    }
    for (; lent->type < HC_DATA_TYPES; lent->type++)
        if (strcmp(TYPE_NAMES[lent->type], array->type) == 0)
            return true;
    return hc_fail("the array's type is \"%s\", but must be a float or an integer such as "
                   "\"float32\" or \"uint8\"",
                   array->type);
}

static hc_sample_set set_of(const hypercol_samples *samples) {
    return samples->are_for_validation ? HC_VALIDATION_SET : HC_TRAINING_SET;
}

bool hc_name_samples(hypercol_column *column, const hypercol_setup *setup) {
    hc_options *options = &column->launch.options;
    for (int i = 0; i < setup->samples_count; i++) {
        const hypercol_samples *samples = setup->samples + i;
        if (!setup->samples || !samples->layer)
            return hc_fail("the setup's samples, or the name of their layer, are NULL");
        char *assignment = hc_pool_format(&options->pool, "%s.%s=\"the array\"", samples->layer,
                                          hc_path_param(set_of(samples)));
        if (!assignment || !hc_list_add(&options->pool, &options->assignments, assignment))
            return false;
    }
    return true;
}

static hc_input_layer *find_taker(const hypercol_column *column, const char *name) {
    hc_layer *layer = (hc_layer *)hc_column_find(column->driver.column, name, HC_LAYER);
    if (layer &&
        !(hc_as_sample_layer(layer) && !hc_input_type_of(hc_as_input(layer))->format->read_feature))
        hc_error_set("\"%s\" is a %s, but an array of samples needs an NpyLayer", name,
                     layer->object.type->keyword);
    return hc_error_pending() ? NULL : (hc_input_layer *)layer;
}

bool hc_lend_samples(hypercol_column *column, const hypercol_setup *setup) {
    for (int i = 0; i < setup->samples_count; i++) {
        const hypercol_samples *samples = setup->samples + i;
        hc_input_layer *input = find_taker(column, samples->layer);
        hc_lent_samples *lent = hc_pool_alloc(&column->driver.column->pool, 1, sizeof *lent);
        if (!input || !lent || !hc_borrow_array(&samples->array, lent))
            return false;
        input->lent[set_of(samples)] = lent;
    }
    return true;
}

static bool may_replace(const hc_input_layer *input, hc_sample_set set, const hc_lent_samples *by) {
    const char *name = input->layer.object.name;
    if (!input->lent[set])
        return hc_fail("%s was not opened with an array for its %s", name, hc_path_param(set));
    if (input->layer.unchanging)
        return hc_fail("%s keeps its first batch, as its displayPeriod is 0; set its activity",
                       name);
    hc_npy_shape old = input->lent[set]->shape;
    return (old.axes == by->shape.axes && memcmp(old.size, by->shape.size, sizeof old.size) == 0) ||
           hc_fail("the new samples of %s must have the shape of those that they replace", name);
}

int hypercol_set_samples(hypercol_column *column, const hypercol_samples *samples) {
    if (hc_is_null(column))
        return -1;
    locale_t locale = hc_enter_library(column->comm);
    hc_input_layer *input = find_taker(column, samples && samples->layer ? samples->layer : "");
    hc_lent_samples lent;
    bool ok = hc_agree(column->comm, samples && input && hc_borrow_array(&samples->array, &lent) &&
                                         may_replace(input, set_of(samples), &lent));
    if (ok && samples && input) {
        *input->lent[set_of(samples)] = lent;
        hc_input_forget_batch(input);
    }
    return hc_leave_library(locale, ok);
}
