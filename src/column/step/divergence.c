#include "column/step/divergence.h"

#include "base/limits.h"
#include "base/log.h"
#include "column/interface/conn.h"
#include "column/step/threads.h"

#include <string.h>

// Bounds on a sum of squares. A code or learned weights whose squares overflow are as lost as
// infinite ones.
static const double FINITE = DBL_MAX, SQUARABLE = FLT_MAX, MODERATE = 1e18;
// A quantity this many times the first is no longer being minimised, whatever the input.
static const double RUNAWAY_FACTOR = 1e9;
enum { MOST_REMEDIES = 3 };

typedef struct {
    const hc_kernels *kernels;
    const hc_tensor *tensor;
    double bound;
    _Atomic bool exceeds;
} scan;

static void scan_rows(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    scan *job = context;
    hc_shape shape = job->tensor->shape;
    for (int64_t i = first; i < end; i++) {
        hc_row row = {.element = (int)(i / shape.ny / shape.nz),
                      .z = (int)(i / shape.ny % shape.nz),
                      .y = (int)(i % shape.ny)};
        double squares = job->kernels->norm((int64_t)shape.nx * shape.nf,
                                            hc_row_in(job->tensor, &row), HC_SUM_OF_SQUARES, 0);
        if (!islessequal(squares, job->bound))
            job->exceeds = true;
    }
}

// Whether some row has a NaN, or a sum of squares above the bound.
static bool exceeds(const hc_column *column, const hc_tensor *tensor, double bound) {
    scan job = {column->kernels, tensor, bound};
    hc_parallel_for(column, hc_row_count(tensor->shape), scan_rows, &job);
    return job.exceeds;
}

// A key that is smaller for the object that a step updates first: layers by phase, then the rest.
static int64_t update_order(const hc_object *object) {
    bool is_layer = object->type->family == HC_LAYER;
    int64_t phase = is_layer ? ((const hc_layer *)object)->phase : HC_MOST_PHASES + 1;
    return phase * INT32_MAX + object->index;
}

static void keep_first(hc_divergence *first, hc_divergence found) {
    if (!first->object || update_order(found.object) < update_order(first->object))
        *first = found;
}

// Generators hold integers, and a layer's history and derived weights are scanned at their source.
static void scan_state(const hc_state *state, hc_divergence *first) {
    const hc_object *owner = state->owner;
    const hc_weights *weights = state->kind == HC_STATE_WEIGHTS ? state->data : NULL;
    bool is_field =
        state->kind == HC_STATE_FIELD && state->number_type != HC_UINT32 && !state->level;
    if (!is_field && state->kind != HC_STATE_SHARD &&
        (!weights || weights->transpose_of || weights->copy_of))
        return;
    bool is_learned = owner->type->family == HC_CONNECTION &&
                      weights == ((const hc_conn *)owner)->weights &&
                      !(state->flags & HC_STATE_UNCHANGING);
    if (exceeds(owner->column, weights ? &weights->values : state->data,
                is_learned ? SQUARABLE : FINITE))
        keep_first(first, (hc_divergence){owner, is_learned ? NULL : state->name});
}

static hc_divergence find_first(const hc_column *column, bool scans_all) {
    hc_divergence first = {0};
    HC_EACH (const hc_state, state, column->states)
        if (scans_all || state->owner->suspicion)
            scan_state(state, &first);
    HC_EACH (const hc_layer, layer, column->layers) {
        int slots = scans_all ? layer->history.depth : layer->object.suspicion != HC_UNSUSPECTED;
        bool is_code = hc_layer_type_of(layer)->is_sparse_code;
        for (int slot = 0; slot < slots && !layer->history.is_lent; slot++)
            if (exceeds(column, hc_published(layer, slot), is_code ? SQUARABLE : FINITE))
                keep_first(&first,
                           (hc_divergence){&layer->object, is_code ? NULL : "its activity"});
    }
    return first;
}

void hc_scan_suspects(hc_column *column) {
    bool has_suspects = false;
    HC_EACH (const hc_object, object, column->objects)
        has_suspects |= object->suspicion != HC_UNSUSPECTED;
    if (!has_suspects || column->divergence.object)
        return;
    column->divergence = find_first(column, false);
    HC_EACH (hc_object, object, column->objects)
        if (object != column->divergence.object)
            object->suspicion = HC_UNSUSPECTED;
}

// The object that overflows first is often only next to the one that is unstable, but by then
// that one's values are huge too. Collective.
static bool is_involved(const hc_object *object) {
    const hc_column *column = object->column;
    const hc_conn *conn = object->type->family == HC_CONNECTION ? (const hc_conn *)object : NULL;
    const hc_layer *layer = conn ? conn->post : (const hc_layer *)object;
    const hc_layer *owner = layer->potential_owner;
    return hc_any(column->grid.all,
                  object == column->divergence.object ||
                      exceeds(column, hc_published(layer, 0), MODERATE) ||
                      (owner && exceeds(column, &owner->potential, MODERATE)) ||
                      (conn && exceeds(column, &conn->weights->values, MODERATE)));
}

// Collective.
static void list_remedies(const hc_column *column, hc_buffer *text) {
    int count = 0;
    HC_EACH (const hc_object, object, column->objects)
        if (count < MOST_REMEDIES && object->remedy && is_involved(object) &&
            !strstr(hc_buffer_text(text), object->remedy))
            hc_buffer_format(text, "%s%s", count++ ? "; or " : "", object->remedy);
}

// The parameter that names the file from which the object has its present values, or NULL.
static const hc_binding *source_file(const hc_object *object) {
    static const char *const names[] = {"inputPath", "Vfilename", "initWeightsFile"};
    bool is_initial = object->column->step == 0 && !object->column->resuming;
    for (int i = 0; i < (is_initial ? HC_COUNT(names) : 1); i++) {
        const hc_binding *binding = hc_find_binding(object, names[i]);
        if (binding && hc_bound_number(binding) != 0)
            return binding;
    }
    return NULL;
}

static void describe(hc_divergence found, const char *cause, const char *remedies) {
    const hc_object *object = found.object;
    const hc_binding *file = source_file(object);
    hc_buffer advice = {0};
    if (object->suspicion == HC_SET_BY_CALLER)
        hc_buffer_format(&advice, "check the values that the caller has set");
    else if (file)
        hc_buffer_format(&advice, "check the data in %s = \"%s\"", file->param->name,
                         hc_bound_text(file));
    else if (cause || remedies[0] != '\0')
        hc_buffer_format(&advice, "%s", cause ? cause : remedies);
    else if (hc_find_binding(object, "dWMax"))
        hc_buffer_format(&advice, "lower dWMax");
    else
        hc_buffer_format(&advice, "look for a loop that amplifies, a dt that is too long, a "
                                  "division by 0, or weights or input that are too large");
    hc_object_error(object, NULL,
                    "the run has diverged at step %lld (t = %g): %s %s. Earlier checkpoints "
                    "are intact; %s",
                    (long long)object->column->step, object->column->time,
                    found.what                         ? found.what
                    : object->type->family == HC_LAYER ? "its activities"
                                                       : "the weights",
                    found.what ? "is NaN or infinite" : "are NaN, infinite or too large to square",
                    hc_buffer_text(&advice));
    hc_buffer_free(&advice);
}

// The ranks may have found different objects, or none, and the one that has the first speaks.
static bool agree(hc_column *column, const char *cause) {
    hc_comm all = column->grid.all;
    hc_divergence found = column->divergence;
    if (hc_agree(all, !found.object))
        return true;
    int64_t own = found.object ? -update_order(found.object) : INT64_MIN, first = own;
    hc_max_integers(all, &first, 1);
    if (first == INT64_MIN)
        return false;
    hc_buffer remedies = {0};
    list_remedies(column, &remedies);
    hc_error_clear();
    if (found.object && own == first)
        describe(found, cause, hc_buffer_text(&remedies));
    hc_buffer_free(&remedies);
    column->divergence = (hc_divergence){0};
    column->has_blown_up = true;
    return hc_agree(all, true);
}

bool hc_agree_on_scans(hc_column *column) {
    return agree(column, NULL);
}

bool hc_check_finite(hc_column *column, const char *cause) {
    if (!column->divergence.object)
        column->divergence = find_first(column, true);
    return agree(column, cause);
}

void hc_watch_for_runaway(const hc_object *object, const char *what, double value, double *first,
                          const char *remedy) {
    hc_column *column = object->column;
    if (*first == 0)
        *first = fabs(value);
    if (column->has_blown_up || fabs(value) <= RUNAWAY_FACTOR * fmax(1, *first))
        return;
    hc_warn_and_keep("%s: %s: the run has blown up at t = %g: %s is %g; %s", object->where,
                     object->name, column->time, what, value, remedy);
    column->has_blown_up = true;
}

// Data in huge units has huge codes. Collective.
static bool has_huge_input(const hc_column *column) {
    bool found = false;
    HC_EACH (const hc_layer, layer, column->layers)
        found |= hc_find_binding(&layer->object, "inputPath") &&
                 exceeds(column, hc_published(layer, 0), MODERATE / RUNAWAY_FACTOR);
    return hc_any(column->grid.all, found);
}

bool hc_has_blown_up(hc_column *column) {
    hc_comm all = column->grid.all;
    column->has_blown_up = hc_any(all, column->has_blown_up);
    HC_EACH (const hc_layer, layer, column->layers) {
        const hc_object *code = &layer->object;
        if (column->has_blown_up || !hc_layer_type_of(layer)->is_sparse_code ||
            !hc_any(all, exceeds(column, hc_published(layer, 0), MODERATE)) ||
            has_huge_input(column))
            continue;
        hc_warn_and_keep("%s: %s: the run has blown up by t = %g: the code is huge; %s",
                         code->where, code->name, column->time,
                         code->remedy ? code->remedy : "check its input");
        column->has_blown_up = true;
    }
    return column->has_blown_up;
}
