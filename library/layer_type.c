// A caller's layer type: a parameter table that is built at run time, and two row functions.
#include "library/library.h"

#include "column/interface/layer.h"
#include "library/types.h"

#include <ctype.h>
#include <string.h>

enum { MOST_PARAMS = 64, MOST_STATES = 16, TABLES = 6 };

struct hypercol_layer_type {
    hc_layer_type layer;
    hypercol_row_function *integrate, *activate;
    void *context;
    hc_param table[TABLES + 1], params[MOST_PARAMS + 1];
    const char *suffixes[MOST_STATES];
    int param_count, state_count;
    bool is_frozen;
};

typedef struct {
    hc_layer base;
    double params[MOST_PARAMS];
    hc_tensor state[MOST_STATES];
} custom_layer;

// They last as long as the process.
static hc_pool pool;
static hc_list types;

static const hypercol_layer_type *type_of(const hc_layer *layer) {
    return (const hypercol_layer_type *)layer->object.type;
}

static bool allocate(hc_object *object) {
    custom_layer *self = (custom_layer *)object;
    const hypercol_layer_type *type = type_of(&self->base);
    bool ok = true;
    for (int i = 0; ok && i < type->state_count; i++)
        ok = hc_layer_add_field(&self->base, type->suffixes[i], &self->state[i]);
    return ok;
}

static void call(hypercol_row_function *function, const hc_layer *layer, const hc_row *row,
                 const float *input, float *activity) {
    const custom_layer *self = (const custom_layer *)layer;
    const hc_column *column = layer->object.column;
    float *state[MOST_STATES];
    for (int i = 0; i < type_of(layer)->state_count; i++)
        state[i] = hc_writable_row_in(&self->state[i], row);
    function(&(hypercol_row){.count = row->count,
                             .features = layer->subdomain.shape.nf,
                             .element = layer->subdomain.first_element + row->element,
                             .z = layer->subdomain.origin.z + row->z,
                             .y = layer->subdomain.origin.y + row->y,
                             .x = layer->subdomain.origin.x,
                             .time = column->time,
                             .dt = column->dt,
                             .params = self->params,
                             .context = type_of(layer)->context,
                             .input = input,
                             .potential = row->potential,
                             .activity = activity,
                             .state = state});
}

// The caller's functions can write a NaN without any arithmetic that raises an exception.
static void prepare(hc_layer *layer) {
    layer->object.suspicion = HC_SUSPECTED;
}

static void integrate_row(const hc_layer *layer, const hc_row *row) {
    call(type_of(layer)->integrate, layer, row, row->drive, NULL);
}

static void activate_row(const hc_layer *layer, const hc_row *row) {
    call(type_of(layer)->activate, layer, row, NULL, row->activity);
}

static bool check_name(const char *name) {
    bool ok = name && isalpha((unsigned char)name[0]);
    for (const char *c = name; ok && *c; c++)
        ok = isalnum((unsigned char)*c) || *c == '_';
    return ok || hc_fail("\"%s\" is no name: it takes a letter, and then letters, digits and _",
                         name ? name : "");
}

static bool check_keyword(const char *keyword) {
    bool is_taken = hc_find_type(hc_built_in_types(), keyword) != NULL;
    HC_EACH (const hc_type, other, types)
        is_taken |= strcmp(other->keyword, keyword) == 0;
    return !is_taken || hc_fail("there is a type \"%s\" already", keyword);
}

static bool add_type(hypercol_layer_type *type, const char *keyword) {
    const hc_param *tables[TABLES] = {hc_layer_shape_params, hc_layer_trigger_params,
                                      hc_layer_init_params,  hc_layer_channel_params,
                                      type->params,          hc_layer_output_params};
    for (int i = 0; i < TABLES; i++)
        type->table[i] = (hc_param)HC_INCLUDE(tables[i]);
    type->layer = (hc_layer_type){.type = {hc_pool_format(&pool, "%s", keyword), HC_LAYER, "",
                                           sizeof(custom_layer), type->table, .allocate = allocate},
                                  .prepare = prepare,
                                  .integrate = type->integrate ? integrate_row : NULL,
                                  .activate = type->activate ? activate_row : NULL};
    return type->layer.type.keyword && hc_list_add(&pool, &types, type);
}

hypercol_layer_type *hypercol_add_layer_type(const char *keyword, hypercol_row_function *integrate,
                                             hypercol_row_function *activate, void *context) {
    locale_t locale = hc_enter_library(hc_comm_serial());
    hypercol_layer_type *type = check_name(keyword) && check_keyword(keyword)
                                    ? hc_pool_alloc(&pool, 1, sizeof *type)
                                    : NULL;
    if (type)
        *type =
            (hypercol_layer_type){.integrate = integrate, .activate = activate, .context = context};
    return hc_leave_library(locale, type && add_type(type, keyword)) == 0 ? type : NULL;
}

static bool may_grow(const hypercol_layer_type *type, const char *name, int count, int most) {
    const char *keyword = type->layer.type.keyword;
    return check_name(name) &&
           (!type->is_frozen ||
            hc_fail("%s cannot get %s, since a column has been opened", keyword, name)) &&
           (count < most || hc_fail("%s cannot get %s: the limit is %d", keyword, name, most));
}

// The initialiser's parameters stand in the layer's group too.
static bool is_layer_param(const hypercol_layer_type *type, const char *name) {
    for (hc_registry other = hc_built_in_types(); *other; other++)
        if ((*other)->family == HC_INIT_V && hc_find_param((*other)->params, name))
            return true;
    return hc_find_param(type->table, name) != NULL;
}

static bool add_param(hypercol_layer_type *type, const char *name, double number, hc_range range) {
    if (!may_grow(type, name, type->param_count, MOST_PARAMS))
        return false;
    if (is_layer_param(type, name))
        return hc_fail("%s has a parameter %s already", type->layer.type.keyword, name);
    if (!(range.low <= number && number <= range.high))
        return hc_fail("the default of %s, %g, is not from %g to %g", name, number, range.low,
                       range.high);
    const char *kept = hc_pool_format(&pool, "%s", name);
    size_t offset = offsetof(custom_layer, params) + (size_t)type->param_count * sizeof(double);
    if (kept)
        type->params[type->param_count++] =
            (hc_param){kept, HC_DOUBLE, offset, number, .range = range, .help = ""};
    return kept != NULL;
}

int hypercol_add_param(hypercol_layer_type *type, const char *name, double default_value,
                       double least, double greatest) {
    hc_range range = {.applies = true, .low = least, .high = greatest};
    // Without a type, the error that took it away stays the latest.
    if (!type)
        return -1;
    locale_t locale = hc_enter_library(hc_comm_serial());
    return hc_leave_library(locale, add_param(type, name, default_value, range));
}

static bool add_state(hypercol_layer_type *type, const char *name) {
    if (!may_grow(type, name, type->state_count, MOST_STATES))
        return false;
    bool is_taken = strcmp(name, "A") == 0 || strcmp(name, "V") == 0 || strcmp(name, "Delays") == 0;
    for (int i = 0; i < type->state_count; i++)
        is_taken |= strcmp(type->suffixes[i] + 1, name) == 0;
    if (is_taken)
        return hc_fail("%s has a state %s already", type->layer.type.keyword, name);
    const char *suffix = hc_pool_format(&pool, "_%s", name);
    if (suffix)
        type->suffixes[type->state_count++] = suffix;
    return suffix != NULL;
}

int hypercol_add_state(hypercol_layer_type *type, const char *name) {
    if (!type)
        return -1;
    locale_t locale = hc_enter_library(hc_comm_serial());
    return hc_leave_library(locale, add_state(type, name));
}

hc_registry hc_freeze_types(hc_pool *home) {
    hc_list all = {0};
    bool ok = true;
    for (hc_registry type = hc_built_in_types(); *type; type++)
        ok = ok && hc_list_add(home, &all, (void *)*type);
    HC_EACH (hypercol_layer_type, type, types) {
        type->is_frozen = true;
        ok = ok && hc_list_add(home, &all, type);
    }
    return ok ? (hc_registry)all.items : NULL;
}
