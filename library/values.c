// Moves activity and weights between a caller's whole arrays and the parts that the ranks hold.
// To read, one rank supplies each value and the others zeros, so that the bits can be or-ed.
#include "library/library.h"

#include "column/interface/conn.h"
#include "column/interface/probe.h"
#include "column/step/divergence.h"

#include <string.h>

enum { LAYER_AXES = 5, WEIGHT_AXES = 6 };

static const hc_place WHOLE = {1, 1, 1, 1}, FIRST = {0};

static bool measure(const hc_object *object, int64_t *shape) {
    const hc_weights *weights =
        object->type->family == HC_CONNECTION ? ((const hc_conn *)object)->weights : NULL;
    if (object->type->family == HC_CONNECTION && !weights)
        return hc_fail("\"%s\" is a %s, which has no weights", object->name, object->type->keyword);
    if (!shape)
        return hc_fail("the array for the shape is NULL");
    if (weights) {
        int64_t patches = hc_element_size(hc_weights_held_by(weights, WHOLE, FIRST).shape);
        hc_shape p = hc_weights_part_of(weights, WHOLE, FIRST).shape;
        memcpy(shape, (int64_t[]){weights->arbors, patches, p.nz, p.ny, p.nx, p.nf},
               WEIGHT_AXES * sizeof *shape);
    } else {
        hc_shape s = ((const hc_layer *)object)->domain.shape;
        memcpy(shape, (int64_t[]){s.nb, s.nz, s.ny, s.nx, s.nf}, LAYER_AXES * sizeof *shape);
    }
    return true;
}

// The layer or connection of that name, with the shape of its activity or weights.
static hc_object *find(hypercol_column *self, const char *name, hc_family family, int64_t *shape) {
    hc_object *object = hc_column_find(self->driver.column, name ? name : "", family);
    return object && measure(object, shape) ? object : NULL;
}

// The same, if every rank's array has the right size. Collective.
static void *find_fitting(hypercol_column *self, const char *name, hc_family family,
                          const float *values, int64_t count) {
    int64_t shape[WEIGHT_AXES] = {[LAYER_AXES] = 1}, size = 1;
    hc_object *object = find(self, name, family, shape);
    for (int a = 0; a < WEIGHT_AXES; a++)
        size = hc_product(size, shape[a]);
    return hc_agree(self->comm, object && hc_check_count(name, size, values, count)) ? object
                                                                                     : NULL;
}

// One of `to` and `from` is the whole array, and the other NULL.
static void copy_field(const hc_layer *layer, const hc_tensor *subdomain, float *to,
                       const float *from) {
    size_t bytes = (size_t)subdomain->shape.nx * (size_t)subdomain->shape.nf * sizeof(float);
    for (int b = 0; b < subdomain->shape.nb; b++) {
        for (int z = 0; z < subdomain->shape.nz; z++) {
            for (int y = 0; y < subdomain->shape.ny; y++) {
                hc_row row = {.element = b, .z = z, .y = y};
                if (to)
                    memcpy(to + hc_row_start(layer, &row), hc_row_in(subdomain, &row), bytes);
                else if (from)
                    memcpy(hc_writable_row_in(subdomain, &row), from + hc_row_start(layer, &row),
                           bytes);
            }
        }
    }
}

int hypercol_activity_shape(hypercol_column *column, const char *layer, int64_t shape[5]) {
    if (hc_is_null(column))
        return -1;
    locale_t locale = hc_enter_library(column->comm);
    return hc_leave_library(locale, find(column, layer, HC_LAYER, shape) != NULL);
}

static bool is_kept(bool is_spared, const hc_layer *layer, const char *field) {
    return !is_spared || hc_fail("\"%s\" does not keep its %s, because the column is lean",
                                 layer->object.name, field);
}

static bool has_activity(const hc_layer *layer) {
    return is_kept(layer->history.is_lent, layer, "activity");
}

static bool has_potential(const hc_layer *layer) {
    if (!layer->potential_owner)
        return hc_fail("\"%s\" is a %s, which has no potential", layer->object.name,
                       layer->object.type->keyword);
    return is_kept(layer->can_spare_potential &&
                       hc_tensor_read(&layer->potential) == hc_tensor_read(hc_published(layer, 0)),
                   layer, "potential");
}

static int get_field(hypercol_column *column, const char *layer, bool of_potential, float *values,
                     int64_t count) {
    if (hc_is_null(column))
        return -1;
    locale_t locale = hc_enter_library(column->comm);
    hc_layer *found = find_fitting(column, layer, HC_LAYER, values, count);
    bool ok = found && (of_potential ? has_potential(found) : has_activity(found));
    if (ok) {
        memset(values, 0, (size_t)count * sizeof *values);
        if (hc_counts_in_sums(&column->driver.column->grid, found->domain))
            copy_field(found,
                       of_potential ? &found->potential_owner->potential : hc_published(found, 0),
                       values, NULL);
        hc_or_bytes(column->comm, values, (size_t)count * sizeof *values);
    }
    return hc_leave_library(locale, ok);
}

int hypercol_get_activity(hypercol_column *column, const char *layer, float *values,
                          int64_t count) {
    return get_field(column, layer, false, values, count);
}

int hypercol_get_potential(hypercol_column *column, const char *layer, float *values,
                           int64_t count) {
    return get_field(column, layer, true, values, count);
}

static void note_change(hc_layer *layer) {
    hc_note_values_set(&layer->object);
    HC_EACH (hc_probe, probe, layer->probes)
        probe->row_sums_are_current = false;
}

int hypercol_set_potential(hypercol_column *column, const char *layer, const float *values,
                           int64_t count) {
    if (hc_is_null(column))
        return -1;
    locale_t locale = hc_enter_library(column->comm);
    hc_layer *found = find_fitting(column, layer, HC_LAYER, values, count);
    bool ok = found && has_potential(found) &&
              (found->potential_owner == found ||
               hc_fail("the potential of %s is that of %s; set that one", layer,
                       found->potential_owner->object.name));
    if (ok) {
        copy_field(found, &found->potential, NULL, values);
        note_change(found);
    }
    return hc_leave_library(locale, ok);
}

int hypercol_set_activity(hypercol_column *column, const char *layer, const float *values,
                          int64_t count) {
    if (hc_is_null(column))
        return -1;
    locale_t locale = hc_enter_library(column->comm);
    hc_layer *found = find_fitting(column, layer, HC_LAYER, values, count);
    bool ok = found && has_activity(found);
    if (ok) {
        hc_history_detach(&found->history);
        copy_field(found, hc_published(found, 0), NULL, values);
        hc_layer_fill_halo(found, hc_history_slot(&found->history, 0));
        note_change(found);
    }
    return hc_leave_library(locale, ok);
}

// A patch of the rim, outside the pre layer, belongs to the rank with the nearest neuron.
static bool supplies(const hc_weights *weights, const hc_grid *grid, hc_point pixel) {
    if (!weights->per_neuron || (weights->pre.replicated && !hc_patches_are_cut(weights)))
        return grid->all.rank == 0;
    hc_box own = hc_area_of(weights->pre, grid->size, grid->at);
    for (int a = 0; a < HC_AXES; a++) {
        int at =
            hc_max(0, hc_min(pixel.at[a], weights->pre.shape.extent[a] - 1)) - own.origin.at[a];
        if (at < 0 || at >= own.shape.extent[a])
            return false;
    }
    return grid->at.b == 0;
}

// One of `to` and `from` is the whole array, and the other NULL.
static void copy_weights(hc_weights *weights, const hc_grid *grid, float *to, const float *from) {
    hc_box held = hc_weights_held_by(weights, WHOLE, FIRST), part = weights->part;
    hc_box patch = hc_weights_part_of(weights, WHOLE, FIRST);
    int64_t length = (int64_t)part.shape.nx * part.shape.nf,
            rows = (int64_t)part.shape.nz * part.shape.ny;
    float *own = from ? hc_weights_write(weights, 0) : (float *)hc_weights_read(weights, 0);
    for (int64_t k = 0; k < weights->arbors * weights->kernels; k++) {
        hc_patch_owner owner = hc_owner_of_patch(weights, k % weights->kernels);
        int64_t index = k / weights->kernels * hc_element_size(held.shape) +
                        hc_first_patch(held, owner.at) + owner.feature;
        bool is_wanted = to && supplies(weights, grid, owner.at);
        for (int64_t row = 0; row < rows; row++, own += length) {
            int64_t at = index * hc_element_size(patch.shape) +
                         hc_first_patch(patch, hc_start_of_row(part, row));
            if (from)
                memcpy(own, from + at, (size_t)length * sizeof *own);
            else if (is_wanted)
                memcpy(to + at, own, (size_t)length * sizeof *own);
        }
    }
}

int hypercol_weights_shape(hypercol_column *column, const char *connection, int64_t shape[6]) {
    if (hc_is_null(column))
        return -1;
    locale_t locale = hc_enter_library(column->comm);
    return hc_leave_library(locale, find(column, connection, HC_CONNECTION, shape) != NULL);
}

int hypercol_get_weights(hypercol_column *column, const char *connection, float *values,
                         int64_t count) {
    if (hc_is_null(column))
        return -1;
    locale_t locale = hc_enter_library(column->comm);
    hc_conn *conn = find_fitting(column, connection, HC_CONNECTION, values, count);
    if (conn) {
        memset(values, 0, (size_t)count * sizeof *values);
        copy_weights(conn->weights, &column->driver.column->grid, values, NULL);
        hc_or_bytes(column->comm, values, (size_t)count * sizeof *values);
    }
    return hc_leave_library(locale, conn != NULL);
}

bool hc_may_set_weights(const hc_object *owner, const hc_weights *weights) {
    const hc_column *column = owner->column;
    if (weights->transpose_of || weights->copy_of)
        return hc_fail("the weights of %s follow its original's; set those", owner->name);
    HC_EACH (const hc_state, state, column->states)
        if (state->data == weights && (state->flags & HC_STATE_UNCHANGING) &&
            column->checkpoints.lean && !column->writes_nothing)
            return hc_fail("a checkpoint would lose the new weights of %s; clear "
                           "suppressNonplasticCheckpoints",
                           owner->name);
    return true;
}

void hc_note_weights_set(hc_column *column, const hc_weights *weights) {
    HC_EACH (const hc_state, state, column->states)
        if (state->data == weights)
            hc_note_values_set(state->owner);
    HC_EACH (hc_conn, other, column->conns)
        if (other->weights)
            hc_weights_refresh(other->weights);
}

int hypercol_set_weights(hypercol_column *column, const char *connection, const float *values,
                         int64_t count) {
    if (hc_is_null(column))
        return -1;
    locale_t locale = hc_enter_library(column->comm);
    hc_conn *conn = find_fitting(column, connection, HC_CONNECTION, values, count);
    bool ok = conn && hc_may_set_weights(&conn->object, conn->weights);
    if (ok) {
        copy_weights(conn->weights, &column->driver.column->grid, NULL, values);
        hc_note_weights_set(column->driver.column, conn->weights);
    }
    return hc_leave_library(locale, ok);
}
