#include "io/weights/window.h"

#include <string.h>

static void find_core(hc_patch_window *window) {
    window->core = window->held;
    for (int a = 0; a < HC_AXES && !hc_joins_broadcast_layer(window->weights); a++) {
        hc_axis axis = window->weights->geometry.axis[a];
        int *first = &window->core.origin.at[a], *count = &window->core.shape.extent[a];
        int start = window->post.origin.at[a], end = start + window->post.shape.extent[a];
        for (; *count > 0 && hc_head(axis, *first) < start; --*count)
            ++*first;
        while (*count > 0 && hc_head(axis, *first + *count - 1) + axis.patch > end)
            --*count;
    }
}

hc_patch_window hc_patch_window_of(const hc_weights *weights, hc_place parts, hc_place at) {
    hc_patch_window window = {.weights = weights,
                              .parts = parts,
                              .at = at,
                              .held = hc_weights_held_by(weights, parts, at),
                              .part = hc_weights_part_of(weights, parts, at),
                              .post = hc_area_of(weights->post, parts, at)};
    window.patch_size = hc_element_size(window.part.shape);
    find_core(&window);
    return window;
}

bool hc_entries_within(const hc_patch_window *window, hc_point pixel, hc_box post,
                       hc_box *entries) {
    for (int a = 0; a < HC_AXES; a++)
        post.origin.at[a] -= hc_head(window->weights->geometry.axis[a], pixel.at[a]);
    return hc_box_intersect(window->part, post, entries);
}

void hc_copy_entries(hc_box entries, hc_box from_part, const float *from, hc_box to_part,
                     float *to) {
    size_t size = (size_t)entries.shape.nx * entries.shape.nf * sizeof *to;
    for (int64_t row = 0; row < (int64_t)entries.shape.nz * entries.shape.ny; row++) {
        hc_point at = hc_start_of_row(entries, row);
        memcpy(to + hc_first_patch(to_part, at), from + hc_first_patch(from_part, at), size);
    }
}

int64_t hc_rim_size(const hc_patch_window *window) {
    return hc_element_size(window->held.shape) - hc_element_size(window->core.shape);
}

int64_t hc_rim_before(const hc_patch_window *window, hc_point pixel) {
    hc_box core = window->core;
    int64_t in_core = 0;
    bool is_level = true; // with the core, on the axes so far
    for (int a = 0; a < HC_AXES; a++) {
        int place = pixel.at[a] - core.origin.at[a], extent = core.shape.extent[a];
        in_core = in_core * extent + (is_level ? hc_max(0, hc_min(place, extent)) : 0);
        is_level &= place >= 0 && place < extent;
    }
    return hc_first_patch(window->held, pixel) - in_core * core.shape.nf;
}

static bool has_row(hc_box box, int z, int y) {
    return z >= box.origin.z && z < box.origin.z + box.shape.nz && y >= box.origin.y &&
           y < box.origin.y + box.shape.ny;
}

bool hc_clip_piece(hc_patch_piece *piece, hc_box box) {
    piece->first = hc_max64(piece->first, (int64_t)box.origin.x * box.shape.nf);
    piece->end = hc_min64(piece->end, ((int64_t)box.origin.x + box.shape.nx) * box.shape.nf);
    return piece->first < piece->end && has_row(box, piece->z, piece->y);
}

hc_point hc_pixel_of(const hc_patch_window *window, hc_patch_piece piece, int64_t patch) {
    hc_box held = window->held;
    int x = held.origin.x + (int)((patch - (int64_t)held.origin.x * held.shape.nf) / held.shape.nf);
    return (hc_point){.z = piece.z, .y = piece.y, .x = x};
}

int64_t hc_piece_index(hc_patch_piece piece, hc_box held) {
    return piece.arbor * hc_element_size(held.shape) +
           hc_first_patch(held, (hc_point){.z = piece.z, .y = piece.y, .x = 0}) + piece.first;
}

static void visit_run(const hc_patch_window *window, hc_patch_piece run, hc_piece_visitor *visit,
                      void *context) {
    int64_t at_once = hc_piece_capacity(window->weights) / window->patch_size;
    for (hc_patch_piece piece = run; piece.first < run.end; piece.first += at_once) {
        piece.end = hc_min64(run.end, piece.first + at_once);
        visit(piece, context);
    }
}

void hc_visit_pieces(const hc_patch_window *window, bool only_rim, hc_piece_visitor *visit,
                     void *context) {
    hc_box held = window->held;
    for (int arbor = 0; window->patch_size > 0 && arbor < window->weights->arbors; arbor++) {
        for (int64_t index = 0; index < (int64_t)held.shape.nz * held.shape.ny; index++) {
            hc_point at = hc_start_of_row(held, index);
            hc_patch_piece row = {arbor, at.z, at.y, INT64_MIN, INT64_MAX}, core = row;
            hc_clip_piece(&row, held);
            if (only_rim && hc_clip_piece(&core, window->core)) {
                visit_run(window, (hc_patch_piece){arbor, at.z, at.y, row.first, core.first}, visit,
                          context);
                row.first = core.end;
            }
            visit_run(window, row, visit, context);
        }
    }
}

hc_patch_group hc_patch_group_of(const hc_weights *weights, bool whole_column) {
    const hc_grid *grid = &weights->column->grid;
    if (whole_column)
        return (hc_patch_group){hc_patch_window_of(weights, HC_ONE_PART, (hc_place){0}), grid->all,
                                grid->size};
    return (hc_patch_group){hc_patch_window_of(weights, grid->blocks, grid->block_at), grid->block,
                            grid->cell};
}

static hc_place place_in_grid(const hc_patch_group *group, int rank) {
    hc_place at = hc_member_of(group->ranks, group->window.at, rank);
    at.b = 0;
    return at;
}

static hc_box held_by(const hc_patch_group *group, int rank) {
    const hc_weights *weights = group->window.weights;
    return hc_weights_held_by(weights, weights->column->grid.size, place_in_grid(group, rank));
}

static hc_box part_of(const hc_patch_group *group, int rank) {
    const hc_weights *weights = group->window.weights;
    return hc_weights_part_of(weights, weights->column->grid.size, place_in_grid(group, rank));
}

// Its own subdomain, and the part of its halo that is the window's margin.
bool hc_owned_pixels(const hc_patch_group *group, int rank, hc_box *owned) {
    const hc_weights *weights = group->window.weights;
    hc_point halo = hc_geometry_halo(&weights->geometry);
    hc_box window = group->window.held;
    *owned = held_by(group, rank);
    if (hc_box_is_empty(*owned))
        return false;
    for (int a = 0; a < HC_AXES; a++) {
        int first = owned->origin.at[a] - window.origin.at[a];
        int before = first > 0 ? halo.at[a] : 0;
        int after = first + owned->shape.extent[a] < window.shape.extent[a] ? halo.at[a] : 0;
        owned->origin.at[a] += before;
        owned->shape.extent[a] -= before + after;
    }
    return weights->pre.replicated && weights->post.replicated
               ? rank == 0
               : hc_place_at(group->ranks, rank).b == 0;
}

static int values_in(hc_patch_piece piece, hc_box part) {
    return (int)((piece.end - piece.first) * hc_element_size(part.shape));
}

static int64_t offset_on_rank(hc_patch_piece piece, const hc_weights *weights) {
    return hc_piece_index(piece, weights->held) * weights->patch_size;
}

void hc_gather_piece(const hc_patch_group *group, hc_patch_piece piece) {
    const hc_patch_window *window = &group->window;
    const hc_weights *weights = window->weights;
    hc_comm comm = group->comm;
    for (int rank = comm.rank; rank < (comm.rank == 0 ? comm.size : comm.rank + 1); rank++) {
        hc_patch_piece share = piece;
        hc_box owned, part = part_of(group, rank);
        if (!hc_owned_pixels(group, rank, &owned) || !hc_clip_piece(&share, owned))
            continue;
        const float *from = rank == comm.rank
                                ? hc_weights_read(weights, 0) + offset_on_rank(share, weights)
                                : weights->staging + hc_piece_capacity(weights);
        if (comm.rank > 0) {
            hc_send_floats(comm, 0, from, values_in(share, part));
            return;
        }
        if (rank > 0)
            hc_receive_floats(comm, rank, weights->staging + hc_piece_capacity(weights),
                              values_in(share, part));
        for (int64_t i = share.first; i < share.end; i++, from += hc_element_size(part.shape))
            hc_copy_entries(part, part, from, window->part,
                            weights->staging + (i - piece.first) * window->patch_size);
    }
}

void hc_scatter_piece(const hc_patch_group *group, hc_patch_piece piece, float *values) {
    const hc_patch_window *window = &group->window;
    const hc_weights *weights = window->weights;
    hc_comm comm = group->comm;
    for (int rank = comm.rank; rank < (comm.rank == 0 ? comm.size : comm.rank + 1); rank++) {
        hc_patch_piece share = piece;
        hc_box part = part_of(group, rank);
        if (!hc_clip_piece(&share, held_by(group, rank)))
            continue;
        float *to = rank == comm.rank ? values + offset_on_rank(share, weights)
                                      : weights->staging + hc_piece_capacity(weights);
        if (comm.rank > 0) {
            hc_receive_floats(comm, 0, to, values_in(share, part));
            return;
        }
        for (int64_t i = share.first; i < share.end; i++)
            hc_copy_entries(part, window->part,
                            weights->staging + (i - piece.first) * window->patch_size, part,
                            to + (i - share.first) * hc_element_size(part.shape));
        if (rank > 0)
            hc_send_floats(comm, rank, to, values_in(share, part));
    }
}
