#include "library/encoder/learning.h"

#include "library/encoder/dictionary.h"

#include <string.h>

static hc_shape padded_shape(const hc_conn *conn) {
    return hc_patch_shape(&conn->weights->geometry);
}

static void take_atoms(hc_learning *learning, const hc_conn *conn) {
    hc_resize_atoms(learning->shape.nb, hc_weights_read(conn->weights, 0), padded_shape(conn),
                    learning->atoms, learning->shape);
    learning->has_atoms = true;
}

static void give_atoms(const hc_learning *learning, hc_conn *conn) {
    hc_resize_atoms(learning->shape.nb, learning->atoms, learning->shape,
                    hc_weights_write(conn->weights, 0), padded_shape(conn));
}

// The padding must not learn, so it is cleared and the rest brought back to unit norm.
static void project_atoms(hc_learning *learning, hc_conn *conn) {
    int64_t size = hc_element_size(learning->shape);
    for (int k = 0; k < learning->shape.nb; k++) {
        float *atom = learning->atoms + k * size;
        double norm = sqrt(conn->object.column->kernels->norm(size, atom, HC_SUM_OF_SQUARES, 0));
        for (int64_t i = 0; norm > 0 && i < size; i++)
            atom[i] = (float)(atom[i] / norm);
    }
    give_atoms(learning, conn);
}

// 0 for a state that is no part of the history.
static size_t size_in_history(const hc_state *state, const hc_conn *conn) {
    bool belongs = state->owner == &conn->object && state->kind == HC_STATE_NUMBERS;
    return belongs ? (size_t)state->count * hc_number_size(state->number_type) : 0;
}

static bool load_history(const hc_buffer *history, const hc_conn *conn) {
    hc_column *column = conn->object.column;
    size_t size = sizeof column->step;
    HC_EACH (const hc_state, state, column->states)
        size += size_in_history(state, conn);
    if (size != history->size)
        return hc_fail("the history of learning has %zu bytes, but these atoms have one of %zu",
                       history->size, size);
    const char *next = history->data + sizeof column->step;
    memcpy(&column->step, history->data, sizeof column->step);
    HC_EACH (const hc_state, state, column->states) {
        if ((size = size_in_history(state, conn)) > 0)
            memcpy(state->data, next, size);
        next += size;
    }
    return true;
}

bool hc_resume_learning(hc_learning *learning, hc_conn *conn) {
    if (!learning->has_atoms)
        take_atoms(learning, conn);
    if (learning->history.size == 0) {
        project_atoms(learning, conn);
        return true;
    }
    give_atoms(learning, conn);
    return load_history(&learning->history, conn);
}

bool hc_keep_learning(hc_learning *learning, hc_conn *conn) {
    const hc_column *column = conn->object.column;
    take_atoms(learning, conn);
    if (!hc_same_element_shape(learning->shape, padded_shape(conn)))
        project_atoms(learning, conn);
    learning->history.size = 0;
    bool ok = hc_buffer_append(&learning->history, &column->step, sizeof column->step);
    HC_EACH (const hc_state, state, column->states)
        if (size_in_history(state, conn) > 0)
            ok = ok &&
                 hc_buffer_append(&learning->history, state->data, size_in_history(state, conn));
    return ok;
}
