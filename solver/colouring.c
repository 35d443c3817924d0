#include "solver/colouring.h"

hc_colouring hc_colouring_start(hc_domain code, hc_point unit) {
    hc_colouring colouring = {code, .colours = {.at = {1, 1, 1}}, .is_separable = true};
    for (int a = 0; a < HC_AXES; a++)
        colouring.side.at[a] = hc_min(unit.at[a], code.shape.extent[a]);
    return colouring;
}

// Whether the atoms of the first block reach those of the block that starts at `other`.
static bool reaches(hc_axis axis, int side, int other) {
    return hc_head(axis, side - 1) + axis.patch > hc_head(axis, other);
}

bool hc_colouring_fit(hc_colouring *colouring, const hc_geometry *dictionary, hc_point unit) {
    bool has_changed = false;
    for (int a = 0; a < HC_AXES; a++) {
        hc_axis axis = dictionary->axis[a];
        int size = colouring->code.shape.extent[a], *side = &colouring->side.at[a];
        while (*side < size && (*side % axis.shrink != 0 ||
                                (2 * *side < size && reaches(axis, *side, 2 * *side)))) {
            *side = hc_min(size, *side + unit.at[a]);
            has_changed = true;
        }
        if (*side == size)
            colouring->colours.at[a] = 1;
        else if (reaches(axis, *side, *side))
            colouring->colours.at[a] = 2;
        colouring->is_separable &= size == 1 || (axis.shrink == 1 && axis.patch == axis.stretch);
    }
    return has_changed;
}

hc_territory hc_territory_of(const hc_colouring *colouring, hc_place grid_size, hc_place at) {
    hc_box subdomain = hc_share(colouring->code, grid_size, at);
    bool is_spare = colouring->code.replicated && !hc_is_first_in_slice(at);
    hc_territory territory = {colouring, .positions.shape = {.nb = 1, .nf = subdomain.shape.nf},
                              .blocks = {.nb = 1, .nf = 1}};
    for (int a = 0; a < HC_AXES && !is_spare; a++) {
        int side = colouring->side.at[a], start = subdomain.origin.at[a];
        int first = hc_ceil_div(start, side);
        int end = hc_ceil_div(start + subdomain.shape.extent[a], side);
        territory.blocks.extent[a] = end - first;
        territory.positions.origin.at[a] = first * side;
        territory.positions.shape.extent[a] =
            hc_max(0, hc_min(end * side, colouring->code.shape.extent[a]) - first * side);
    }
    return territory;
}

hc_box hc_positions_of(const hc_territory *territory, hc_point first, int count) {
    hc_box box = territory->positions;
    for (int a = 0; a < HC_AXES; a++) {
        int side = territory->colouring->side.at[a], skipped = first.at[a] * side;
        box.origin.at[a] += skipped;
        box.shape.extent[a] =
            hc_min(box.shape.extent[a] - skipped, a == HC_X ? count * side : side);
    }
    return box;
}

// The blocks of a colour are a lattice: `counts` of them along each axis, from the returned one on.
static hc_point find_lattice(const hc_territory *territory, int colour, hc_shape *counts) {
    const hc_colouring *colouring = territory->colouring;
    hc_point first;
    *counts = territory->blocks;
    for (int a = HC_X; a >= 0; colour /= colouring->colours.at[a--]) {
        int colours = colouring->colours.at[a];
        int start = territory->positions.origin.at[a] / colouring->side.at[a];
        first.at[a] = (colour + start) % colours;
        counts->extent[a] = hc_ceil_div(counts->extent[a] - first.at[a], colours);
    }
    return first;
}

int64_t hc_blocks_of_colour(const hc_territory *territory, int colour) {
    hc_shape counts;
    find_lattice(territory, colour, &counts);
    return hc_element_size(counts);
}

hc_point hc_block_of_colour(const hc_territory *territory, int colour, int64_t index) {
    hc_shape counts;
    hc_point block = find_lattice(territory, colour, &counts), place = hc_point_at(counts, index);
    for (int a = 0; a < HC_AXES; a++)
        block.at[a] += place.at[a] * territory->colouring->colours.at[a];
    return block;
}

hc_box hc_reach_of(const hc_geometry *dictionary, hc_box positions) {
    hc_box box = {.shape = {.nb = 1, .nf = dictionary->channels}};
    for (int a = 0; a < HC_AXES && hc_element_size(positions.shape) > 0; a++) {
        hc_axis axis = dictionary->axis[a];
        int last = positions.origin.at[a] + positions.shape.extent[a] - 1;
        box.origin.at[a] = hc_head(axis, positions.origin.at[a]);
        box.shape.extent[a] = hc_head(axis, last) + axis.patch - box.origin.at[a];
    }
    return box;
}

hc_box hc_pixels_of(const hc_geometry *dictionary, hc_box positions) {
    hc_box box = {.shape = {.nb = 1, .nf = dictionary->channels}};
    for (int a = 0; a < HC_AXES; a++) {
        hc_axis axis = dictionary->axis[a];
        box.origin.at[a] = positions.origin.at[a] / axis.shrink * axis.stretch;
        box.shape.extent[a] = positions.shape.extent[a] / axis.shrink * axis.stretch;
    }
    return box;
}
