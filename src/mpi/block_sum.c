#include "mpi/block_sum.h"

#include "base/error.h"

#include <limits.h>
#include <string.h>

enum { BLOCK_SUM_TAG = 11 };
// Shards and terms start cache lines. A chunk of every term goes through the whole tree at once.
enum { LINE = 16, CHUNK = 512 };

// Offsets are in floats, within the sum's `values`.
typedef struct {
    int64_t to, from;
} addition;

typedef struct {
    int64_t at, from, count; // `from` only for a message that a rank has for itself
    int rank;
} message;

struct hc_block_sum {
    hc_comm comm;
    int64_t count;
    hc_shard shard;
    hc_buffer terms, term_offsets;
    hc_buffer own_additions, last_additions; // within the subdomain, and of the shard after those
    hc_buffer sends, receives, copies;
    int64_t size, total; // of `values`, and the offset of the result
    float *values;
    MPI_Request *requests;
    int pending;
};

#define ITEMS(type, buffer) ((type *)(void *)(buffer).data)
#define ITEM_COUNT(type, buffer) ((int)((buffer).size / sizeof(type)))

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
    int64_t end = (int64_t)hc_ceil_div(*first + *count, multiple) * multiple;
    *first -= *first % multiple;
    *count = (int)hc_min64(end, size) - *first;
}

hc_box hc_blocks_of_rank(const hc_block_sum_shape *shape, const hc_grid *grid, hc_place place) {
    hc_box box = hc_share(shape->domain, grid->size, place);
    if (hc_shape_size(box.shape) == 0)
        return box;
    round_outwards(&box.first_element, &box.shape.nb, shape->block.nb, shape->domain.shape.nb);
    for (int a = 0; a < HC_AXES; a++)
        round_outwards(&box.origin.at[a], &box.shape.extent[a], shape->block.extent[a],
                       shape->domain.shape.extent[a]);
    return box;
}

static hc_shard part_of(int64_t count, int64_t multiple, int part, int parts) {
    int64_t units = (count + multiple - 1) / multiple;
    int64_t first = hc_min64(count, hc_shard_start(units, part, parts) * multiple);
    int64_t end = hc_min64(count, hc_shard_start(units, part + 1, parts) * multiple);
    return (hc_shard){first, end - first};
}

hc_shard hc_shard_of(int64_t count, int rank, int ranks) {
    return part_of(count, LINE, rank, ranks);
}

hc_span hc_divide_filters(const hc_block_sum_shape *shape, int index, int sharers) {
    hc_shard rows = part_of(shape->filters, shape->filter_multiple, index, sharers);
    return (hc_span){(int)rows.first, (int)(rows.first + rows.count)};
}

void hc_gather_shards(hc_comm comm, float *values, int64_t count) {
    hc_count_reduction(comm, count, sizeof *values);
    hc_count_collective(comm, count * (int64_t)sizeof *values);
    if (!hc_has_peers(comm))
        return;
    int counts[comm.size], firsts[comm.size];
    for (int rank = 0; rank < comm.size; rank++) {
        hc_shard shard = hc_shard_of(count, rank, comm.size);
        firsts[rank] = (int)shard.first;
        counts[rank] = (int)shard.count;
    }
    HC_WAITING(
        MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_FLOAT, values, counts, firsts, MPI_FLOAT, comm.handle));
}

typedef struct {
    hc_block_sum *sum;
    const hc_block_sum_shape *shape;
    const hc_grid *grid;
    int *ranks; // a node of the tree moves those that overlap it to the front
    bool ok;
} planner;

static void append(planner *p, hc_buffer *buffer, const void *item, size_t size) {
    p->ok = p->ok && hc_buffer_append(buffer, item, size);
}

static int64_t reserve(planner *p, int64_t count) {
    int64_t at = p->sum->size;
    p->sum->size += (count + LINE - 1) / LINE * LINE;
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
        append(p, &p->sum->terms, &(hc_term){box, filters}, sizeof(hc_term));
        append(p, &p->sum->term_offsets, &at, sizeof at);
        return at;
    }
    addition add = {.to = plan_own(p, left, filters)};
    add.from = plan_own(p, right, filters);
    append(p, &p->sum->own_additions, &add, sizeof add);
    return add.to;
}

static hc_shard overlap(hc_shard a, hc_shard b) {
    int64_t first = hc_max64(a.first, b.first);
    return (hc_shard){first, hc_max64(0, hc_min64(a.first + a.count, b.first + b.count) - first)};
}

// Sends the values `held`, which lie at `at`, to the owners of their shards.
static void plan_sends(planner *p, hc_shard held, int64_t at) {
    hc_comm comm = p->sum->comm;
    for (int rank = 0; rank < comm.size; rank++) {
        hc_shard sent = overlap(held, hc_shard_of(p->sum->count, rank, comm.size));
        if (rank != comm.rank && sent.count > 0)
            append(p, &p->sum->sends, &(message){at + sent.first - held.first, 0, sent.count, rank},
                   sizeof(message));
    }
}

// Plans a node whose filters the first `count` ranks divide, and returns where this rank's shard of
// it will be. That is where the rank has computed it, if it has computed all of it.
static int64_t plan_delivery(planner *p, hc_box box, int count) {
    hc_block_sum *sum = p->sum;
    int64_t place = -1, own = 0;
    for (int i = 0; i < count; i++) {
        hc_span rows = hc_divide_filters(p->shape, i, count);
        hc_shard held = {rows.first * p->shape->width, (rows.end - rows.first) * p->shape->width};
        hc_shard part = overlap(held, sum->shard);
        bool is_own = p->ranks[i] == sum->comm.rank && held.count > 0;
        if (is_own) {
            own = plan_own(p, box, rows);
            plan_sends(p, held, own);
            own += part.first - held.first;
        }
        if (part.count == 0)
            continue;
        if (is_own && part.count == sum->shard.count) {
            place = own;
            continue;
        }
        place = place < 0 ? reserve(p, sum->shard.count) : place;
        append(p, is_own ? &sum->copies : &sum->receives,
               &(message){place + part.first - sum->shard.first, own, part.count, p->ranks[i]},
               sizeof(message));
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
    addition add = {.to = plan_node(p, left, count)};
    add.from = plan_node(p, right, count);
    append(p, &p->sum->last_additions, &add, sizeof add);
    return add.to;
}

static void free_plan(void *context) {
    hc_block_sum *sum = context;
    hc_buffer *all[] = {&sum->terms, &sum->term_offsets, &sum->own_additions, &sum->last_additions,
                        &sum->sends, &sum->receives,     &sum->copies};
    for (int i = 0; i < HC_COUNT(all); i++)
        hc_buffer_free(all[i]);
}

static bool plan_tree(hc_block_sum *sum, const hc_grid *grid, const hc_block_sum_shape *shape) {
    HC_SCOPED(hc_buffer) ranks = {0};
    if (!hc_buffer_resize(&ranks, sum->comm.size, sizeof(int)))
        return false;
    planner p = {sum, shape, grid, ITEMS(int, ranks), true};
    for (int rank = 0; rank < sum->comm.size; rank++)
        p.ranks[rank] = rank;
    sum->total = plan_node(&p, (hc_box){.shape = shape->domain.shape}, sum->comm.size);
    return p.ok;
}

hc_block_sum *hc_block_sum_create(hc_pool *pool, const hc_grid *grid, hc_block_sum_shape shape) {
    int64_t count = hc_product(shape.filters, shape.width);
    if (count > INT_MAX) {
        hc_error_set("%.4g weights are too many to learn together; the limit is 2^31",
                     (double)count);
        return NULL;
    }
    hc_block_sum *sum = hc_pool_alloc(pool, 1, sizeof *sum);
    if (!sum || !hc_pool_on_free(pool, free_plan, sum))
        return NULL;
    *sum = (hc_block_sum){grid->all, count, hc_shard_of(count, grid->all.rank, grid->all.size)};
    if (!plan_tree(sum, grid, &shape))
        return NULL;
    int messages = ITEM_COUNT(message, sum->sends) + ITEM_COUNT(message, sum->receives);
    sum->values = hc_pool_alloc(pool, sum->size + HC_TENSOR_SLACK, sizeof *sum->values);
    sum->requests = hc_pool_alloc(pool, messages, sizeof(MPI_Request));
    if (!sum->values || !sum->requests)
        return NULL;
    for (int i = 0; i < ITEM_COUNT(hc_term, sum->terms); i++)
        ITEMS(hc_term, sum->terms)[i].sums = sum->values + ITEMS(int64_t, sum->term_offsets)[i];
    return sum;
}

const hc_term *hc_block_sum_terms(const hc_block_sum *sum, int *count) {
    *count = ITEM_COUNT(hc_term, sum->terms);
    return ITEMS(hc_term, sum->terms);
}

typedef struct {
    float *values;
    hc_buffer additions;
    int64_t count;
} tree_job;

static void add_chunks(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const tree_job *job = context;
    for (int64_t at = first * CHUNK; at < end * CHUNK; at += CHUNK) {
        int64_t count = hc_min64(CHUNK, job->count - at);
        for (int a = 0; a < ITEM_COUNT(addition, job->additions); a++) {
            float *to = job->values + ITEMS(addition, job->additions)[a].to + at;
            const float *from = job->values + ITEMS(addition, job->additions)[a].from + at;
#pragma omp simd
            for (int64_t i = 0; i < count; i++)
                to[i] += from[i];
        }
    }
}

static void add_tree(tree_job job, hc_team team) {
    if (job.additions.size > 0 && job.count > 0)
        team.parallel_for(team.owner, (job.count + CHUNK - 1) / CHUNK, false, add_chunks, &job);
}

static int64_t bytes_in(hc_buffer messages) {
    int64_t count = 0;
    for (int i = 0; i < ITEM_COUNT(message, messages); i++)
        count += ITEMS(message, messages)[i].count;
    return count * (int64_t)sizeof(float);
}

void hc_block_sum_start(hc_block_sum *sum, hc_team team) {
    hc_count_round(hc_max(ITEM_COUNT(message, sum->sends), ITEM_COUNT(message, sum->receives)),
                   hc_max64(bytes_in(sum->sends), bytes_in(sum->receives)));
    add_tree((tree_job){sum->values, sum->own_additions, sum->count}, team);
    for (int i = 0; hc_has_peers(sum->comm) && i < ITEM_COUNT(message, sum->receives); i++) {
        const message *m = ITEMS(message, sum->receives) + i;
        MPI_Irecv(sum->values + m->at, (int)m->count, MPI_FLOAT, m->rank, BLOCK_SUM_TAG,
                  sum->comm.handle, &sum->requests[sum->pending++]);
    }
    for (int i = 0; i < ITEM_COUNT(message, sum->sends); i++) {
        const message *m = ITEMS(message, sum->sends) + i;
        hc_count_reduction(sum->comm, m->count, sizeof *sum->values);
        if (hc_has_peers(sum->comm))
            MPI_Isend(sum->values + m->at, (int)m->count, MPI_FLOAT, m->rank, BLOCK_SUM_TAG,
                      sum->comm.handle, &sum->requests[sum->pending++]);
    }
}

void hc_block_sum_nudge(hc_block_sum *sum) {
    for (int done = true; done && sum->pending > 0; sum->pending -= done != 0)
        MPI_Test(&sum->requests[sum->pending - 1], &done, MPI_STATUS_IGNORE);
}

float *hc_block_sum_finish(hc_block_sum *sum, hc_team team) {
    for (; sum->pending > 0; sum->pending--)
        HC_WAITING(MPI_Wait(&sum->requests[sum->pending - 1], MPI_STATUS_IGNORE));
    for (int i = 0; !hc_is_dry_run(sum->comm) && i < ITEM_COUNT(message, sum->copies); i++) {
        const message *m = ITEMS(message, sum->copies) + i;
        memcpy(sum->values + m->at, sum->values + m->from, (size_t)m->count * sizeof *sum->values);
    }
    add_tree((tree_job){sum->values, sum->last_additions, sum->shard.count}, team);
    return sum->values + sum->total;
}

void hc_block_sum_finish_whole(hc_block_sum *sum, hc_team team, float *result) {
    memcpy(result + sum->shard.first, hc_block_sum_finish(sum, team),
           (size_t)sum->shard.count * sizeof *result);
    hc_gather_shards(sum->comm, result, sum->count);
}
