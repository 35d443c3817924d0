#include "connections/dictionary/redraw.h"

#include "base/random.h"

#include <string.h>

enum { CANDIDATES = 4 };

// A neuron of the code, whose patch is a candidate.
typedef struct {
    int element;
    hc_point at;
} place;

// One of the places that use the atom: with a unit cell, not all do.
static place choose_place(const hc_conn *conn, int64_t atom, uint64_t key) {
    hc_shape code = conn->pre->domain.shape;
    place chosen = {(int)(hc_scramble(key, HC_AXES) % (uint64_t)code.nb),
                    hc_owner_of_patch(conn->weights, atom).at};
    for (int a = 0; a < HC_AXES; a++) {
        int cell = conn->weights->geometry.axis[a].shrink;
        uint64_t cells = (uint64_t)(code.extent[a] / cell);
        chosen.at.at[a] += cell * (int)(hc_scramble(key, (uint64_t)a) % cells);
    }
    return chosen;
}

// The features of one pixel of a patch of the residual, or NULL unless this rank answers for them.
static const float *own_pixel(const hc_conn *conn, place from, int64_t pixel) {
    hc_box own = conn->post->subdomain;
    hc_box seen = own; // from the patch's corner
    seen.origin = hc_point_minus(own.origin, hc_patch_corner(&conn->weights->geometry, from.at));
    hc_point at = hc_point_at(conn->weights->part.shape, pixel);
    if (from.element < own.first_element || from.element >= hc_end_element(own) ||
        !hc_box_contains(seen, at) ||
        !hc_counts_in_sums(&conn->object.column->grid, conn->post->domain))
        return NULL;
    return hc_read_at(hc_published(conn->post, 0), from.element - own.first_element,
                      hc_point_minus(at, seen.origin));
}

static void add_own_squares(const hc_conn *conn, place from, hc_sum *squares) {
    int features = conn->weights->geometry.channels;
    for (int64_t pixel = 0; pixel < conn->weights->patch_size / features; pixel++) {
        const float *values = own_pixel(conn, from, pixel);
        for (int f = 0; values && f < features; f++)
            hc_sum_add(squares, (double)values[f] * values[f]);
    }
}

// Each pixel is one rank's, and the others leave it zero.
static void copy_patch(hc_conn *conn, place from, double scale, int64_t atom) {
    int64_t size = conn->weights->patch_size, features = conn->weights->geometry.channels;
    float *patch = hc_weights_write(conn->weights, 0) + atom * size;
    memset(patch, 0, (size_t)size * sizeof *patch);
    for (int64_t pixel = 0; pixel < size / features; pixel++) {
        const float *values = own_pixel(conn, from, pixel);
        for (int f = 0; values && f < features; f++)
            patch[pixel * features + f] = (float)(scale * values[f]);
    }
    hc_or_bytes(conn->object.column->grid.all, patch, (size_t)size * sizeof *patch);
}

bool hc_redraw_atom(hc_list parts, int64_t atom, uint64_t key) {
    const hc_conn *first = parts.items[0];
    place places[CANDIDATES];
    hc_sum squares[CANDIDATES] = {0};
    for (int i = 0; i < CANDIDATES; i++) {
        places[i] = choose_place(first, atom, hc_scramble(key, (uint64_t)i));
        HC_EACH (const hc_conn, part, parts)
            add_own_squares(part, places[i], &squares[i]);
    }
    hc_reduce_sums(first->object.column->grid.all, squares, CANDIDATES);
    int best = 0;
    for (int i = 1; i < CANDIDATES; i++)
        best = hc_sum_value(&squares[i]) > hc_sum_value(&squares[best]) ? i : best;
    double norm = sqrt(hc_sum_value(&squares[best]));
    if (norm == 0)
        return false;
    HC_EACH (hc_conn, part, parts)
        copy_patch(part, places[best], 1 / norm, atom);
    return true;
}
