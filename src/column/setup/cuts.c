#include "column/setup/cuts.h"

#include "base/gcd.h"
#include "column/interface/conn.h"

// Coarser cuts are taken if they make the largest part at most a sixteenth larger.
enum { BALANCE = 16 };

// All layers of one extent along an axis, and the equal pieces that no cut may divide.
typedef struct {
    int extent, pieces;
} side;

static side *find_side(hc_list sides, const hc_layer *layer, int axis) {
    HC_EACH (side, each, sides)
        if (each->extent == layer->domain.shape.extent[axis])
            return each;
    return NULL;
}

// Leaves only cuts that `pieces` allows too, and says whether that is a change.
static bool coarsen(side *s, int pieces) {
    int before = s->pieces;
    s->pieces = (int)hc_gcd(before, pieces);
    return s->pieces != before;
}

// A shifted input begins at a whole pixel of the pre layer.
static bool meet_needs(const hc_conn *conn, hc_list sides, int axis) {
    if (conn->joint == HC_ANY_CUTS || conn->pre->domain.replicated || conn->post->domain.replicated)
        return false;
    side *pre = find_side(sides, conn->pre, axis), *post = find_side(sides, conn->post, axis);
    if (conn->joint == HC_SHIFTED)
        return coarsen(post, pre->extent);
    bool has_changed = coarsen(post, pre->pieces);
    return coarsen(pre, post->pieces) || has_changed;
}

static int64_t largest_part(side s, int pieces, int parts) {
    return (int64_t)hc_ceil_div(pieces, parts) * (s.extent / pieces);
}

// The fewest pieces that balance well. Layers whose sizes differ by a power of two then mostly get
// the same number, and so line up. The windows of I/O blocks must not depend on the ranks in them,
// or a run that resumes with others could not go on with its files.
static int choose_pieces(side s, int parts, int blocks) {
    if (s.pieces % parts == 0)
        return parts;
    int pieces = blocks > 1 ? s.pieces : 1;
    while (s.pieces % pieces != 0 || BALANCE * largest_part(s, pieces, parts) >
                                         (BALANCE + 1) * largest_part(s, s.pieces, parts))
        pieces++;
    return pieces;
}

static bool cut_axis(hc_column *column, int axis) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_list sides = {0};
    HC_EACH (const hc_layer, layer, column->layers) {
        if (find_side(sides, layer, axis))
            continue;
        side *added = hc_list_new(&pool, &sides, sizeof *added);
        if (!added)
            return false;
        added->extent = added->pieces = layer->domain.shape.extent[axis];
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        HC_EACH (const hc_conn, conn, column->conns)
            has_changed |= meet_needs(conn, sides, axis);
    }
    HC_EACH (side, each, sides)
        each->pieces = choose_pieces(*each, hc_along(column->grid.size, axis),
                                     hc_along(column->grid.blocks, axis));
    HC_EACH (hc_layer, layer, column->layers)
        layer->domain.grain.at[axis] =
            layer->domain.shape.extent[axis] / find_side(sides, layer, axis)->pieces;
    return true;
}

bool hc_cut_layers(hc_column *column) {
    for (int axis = 0; axis < HC_AXES; axis++)
        if (!cut_axis(column, axis))
            return false;
    HC_EACH (hc_layer, layer, column->layers)
        layer->subdomain = hc_subdomain_of(&column->grid, layer->domain);
    HC_EACH (hc_conn, conn, column->conns) {
        if (conn->weights) {
            conn->weights->pre.grain = conn->pre->domain.grain;
            conn->weights->post.grain = conn->post->domain.grain;
        }
    }
    return true;
}
