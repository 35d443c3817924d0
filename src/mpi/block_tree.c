#include "mpi/block_tree.h"

hc_shape hc_choose_block(hc_shape layer, hc_point multiple, int64_t least) {
    hc_shape block = {.nb = 1, .nf = 1};
    for (int a = 0; a < HC_AXES; a++)
        block.extent[a] = hc_min(multiple.at[a], layer.extent[a]);
    while (hc_shape_size(block) < least) {
        int axis = -1;
        for (int a = HC_X; a >= HC_Z; a--)
            if (block.extent[a] < layer.extent[a] &&
                (axis < 0 || block.extent[a] < block.extent[axis]))
                axis = a;
        if (axis >= 0)
            block.extent[axis] = (int)hc_min64(2LL * block.extent[axis], layer.extent[axis]);
        else if (block.nb < layer.nb)
            block.nb = (int)hc_min64(2LL * block.nb, layer.nb);
        else
            break;
    }
    return block;
}

static void round_outwards(int *first, int *count, int multiple, int size) {
    int64_t end = hc_round_up64(*first + *count, multiple);
    *first -= *first % multiple;
    *count = (int)hc_min64(end, size) - *first;
}

hc_box hc_blocks_of_rank(const hc_block_sum_shape *shape, const hc_grid *grid, hc_place place) {
    hc_box box = hc_share(shape->domain, grid->size, place);
    if (hc_box_is_empty(box))
        return box;
    round_outwards(&box.first_element, &box.shape.nb, shape->block.nb, shape->domain.shape.nb);
    for (int a = 0; a < HC_AXES; a++)
        round_outwards(&box.origin.at[a], &box.shape.extent[a], shape->block.extent[a],
                       shape->domain.shape.extent[a]);
    return box;
}

hc_span hc_divide_filters(const hc_block_sum_shape *shape, int index, int sharers) {
    hc_shard rows = hc_aligned_part(shape->filters, shape->filter_multiple, index, sharers);
    return (hc_span){(int)rows.first, (int)(rows.first + rows.count)};
}

typedef struct {
    hc_block_tree *tree;
    const hc_block_sum_shape *shape;
    const hc_grid *grid;
    int *ranks; // a node of the tree moves those that overlap it to the front
    bool ok;
} planner;

static void append(planner *p, hc_buffer *buffer, const void *item, size_t size) {
    p->ok = p->ok && hc_buffer_append(buffer, item, size);
}

static int64_t reserve(planner *p, int64_t count) {
    int64_t at = p->tree->size;
    p->tree->size += hc_round_up64(count, HC_SHARD_MULTIPLE);
    return at;
}

// The tree halves the batch first, and then the axis with the most blocks, so that its subtrees are
// the boxes into which grids tend to cut a layer. False for a single block.
static bool halve(hc_shape block, hc_box box, hc_box *left, hc_box *right) {
    *left = *right = box;
    int blocks = hc_ceil_div(box.shape.nb, block.nb), axis = HC_Z;
    if (blocks > 1) {
        left->shape.nb = blocks / 2 * block.nb;
        right->first_element += left->shape.nb;
        right->shape.nb -= left->shape.nb;
        return true;
    }
    for (int a = HC_Z; a < HC_AXES; a++) {
        if (hc_ceil_div(box.shape.extent[a], block.extent[a]) > blocks) {
            blocks = hc_ceil_div(box.shape.extent[a], block.extent[a]);
            axis = a;
        }
    }
    left->shape.extent[axis] = blocks / 2 * block.extent[axis];
    right->origin.at[axis] += left->shape.extent[axis];
    right->shape.extent[axis] -= left->shape.extent[axis];
    return blocks > 1;
}

// Plans a subtree that this rank adds by itself, and returns where its sum will be.
static int64_t plan_own(planner *p, hc_box box, hc_span filters) {
    hc_box left, right;
    if (!halve(p->shape->block, box, &left, &right)) {
        int64_t at = reserve(p, (filters.end - filters.first) * p->shape->width);
        append(p, &p->tree->terms, &(hc_term){box, filters}, sizeof(hc_term));
        append(p, &p->tree->term_offsets, &at, sizeof at);
        return at;
    }
    hc_tree_addition add = {.to = plan_own(p, left, filters)};
    add.from = plan_own(p, right, filters);
    append(p, &p->tree->own_additions, &add, sizeof add);
    return add.to;
}

// Sends the values `held`, which lie at `at`, to the owners of their shards.
static void plan_sends(planner *p, hc_shard held, int64_t at) {
    hc_comm comm = p->tree->comm;
    for (int rank = 0; rank < comm.size; rank++) {
        hc_shard sent = hc_shard_overlap(held, hc_shard_of(p->tree->count, rank, comm.size));
        if (rank != comm.rank && sent.count > 0)
            append(p, &p->tree->sends,
                   &(hc_tree_message){at + sent.first - held.first, 0, sent.count, rank},
                   sizeof(hc_tree_message));
    }
}

// Plans a node whose filters the first `count` ranks divide, and returns where this rank's shard of
// it will be. That is where the rank has computed it, if it has computed all of it.
static int64_t plan_delivery(planner *p, hc_box box, int count) {
    hc_block_tree *tree = p->tree;
    int64_t place = -1, own = 0;
    for (int i = 0; i < count; i++) {
        hc_span rows = hc_divide_filters(p->shape, i, count);
        hc_shard held = {rows.first * p->shape->width, (rows.end - rows.first) * p->shape->width};
        hc_shard part = hc_shard_overlap(held, tree->shard);
        bool is_own = p->ranks[i] == tree->comm.rank && held.count > 0;
        if (is_own) {
            own = plan_own(p, box, rows);
            plan_sends(p, held, own);
            own += part.first - held.first;
        }
        if (part.count == 0)
            continue;
        if (is_own && part.count == tree->shard.count) {
            place = own;
            continue;
        }
        place = place < 0 ? reserve(p, tree->shard.count) : place;
        append(p, is_own ? &tree->copies : &tree->receives,
               &(hc_tree_message){place + part.first - tree->shard.first, own, part.count,
                                  p->ranks[i]},
               sizeof(hc_tree_message));
    }
    return hc_max64(0, place);
}

static int keep_overlapping(const planner *p, hc_box box, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        int rank = p->ranks[i];
        hc_box common,
            own = hc_share(p->shape->domain, p->grid->size, hc_place_at(p->grid->size, rank));
        if (hc_box_intersect(own, box, &common)) {
            p->ranks[i] = p->ranks[kept];
            p->ranks[kept++] = rank;
        }
    }
    return kept;
}

static int64_t plan_node(planner *p, hc_box box, int count) {
    hc_box left, right;
    count = keep_overlapping(p, box, count);
    if (count == 1 || !halve(p->shape->block, box, &left, &right))
        return plan_delivery(p, box, count);
    hc_tree_addition add = {.to = plan_node(p, left, count)};
    add.from = plan_node(p, right, count);
    append(p, &p->tree->last_additions, &add, sizeof add);
    return add.to;
}

void hc_block_tree_free(hc_block_tree *tree) {
    hc_buffer *all[] = {&tree->terms,          &tree->term_offsets, &tree->own_additions,
                        &tree->last_additions, &tree->sends,        &tree->receives,
                        &tree->copies};
    for (int i = 0; i < HC_COUNT(all); i++)
        hc_buffer_free(all[i]);
}

bool hc_block_tree_plan(hc_block_tree *tree, const hc_grid *grid, const hc_block_sum_shape *shape) {
    HC_SCOPED(hc_buffer) ranks = {0};
    if (!hc_buffer_resize(&ranks, tree->comm.size, sizeof(int)))
        return false;
    planner p = {tree, shape, grid, HC_ITEMS(int, ranks), true};
    for (int rank = 0; rank < tree->comm.size; rank++)
        p.ranks[rank] = rank;
    tree->total = plan_node(&p, (hc_box){.shape = shape->domain.shape}, tree->comm.size);
    return p.ok;
}
