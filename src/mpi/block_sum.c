#include "mpi/block_sum.h"

#include "base/error.h"

#include <limits.h>
#include <string.h>

enum { BLOCK_SUM_TAG = 11 };
// So many values of every term go through the whole tree at once.
enum { CHUNK = 512 };

struct hc_block_sum {
    hc_block_tree tree;
    float *values;
    MPI_Request *requests;
    int pending;
};

static void free_tree(void *tree) {
    hc_block_tree_free(tree);
}

static int count_of(hc_buffer messages) {
    return HC_ITEM_COUNT(hc_tree_message, messages);
}

hc_block_sum *hc_block_sum_create(hc_pool *pool, const hc_grid *grid, hc_block_sum_shape shape) {
    int64_t count = hc_product(shape.filters, shape.width);
    if (count > INT_MAX) {
        hc_error_set("%.4g weights are too many to learn together; the limit is 2^31",
                     (double)count);
        return NULL;
    }
    hc_block_sum *sum = hc_pool_alloc(pool, 1, sizeof *sum);
    if (!sum || !hc_pool_on_free(pool, free_tree, &sum->tree))
        return NULL;
    sum->tree =
        (hc_block_tree){grid->all, count, hc_shard_of(count, grid->all.rank, grid->all.size)};
    if (!hc_block_tree_plan(&sum->tree, grid, &shape))
        return NULL;
    int messages = count_of(sum->tree.sends) + count_of(sum->tree.receives);
    sum->values = hc_pool_alloc(pool, sum->tree.size + HC_TENSOR_SLACK, sizeof *sum->values);
    sum->requests = hc_pool_alloc(pool, messages, sizeof(MPI_Request));
    if (!sum->values || !sum->requests)
        return NULL;
    hc_term *terms = HC_ITEMS(hc_term, sum->tree.terms);
    for (int i = 0; i < HC_ITEM_COUNT(hc_term, sum->tree.terms); i++)
        terms[i].sums = sum->values + HC_ITEMS(int64_t, sum->tree.term_offsets)[i];
    return sum;
}

const hc_term *hc_block_sum_terms(const hc_block_sum *sum, int *count) {
    *count = HC_ITEM_COUNT(hc_term, sum->tree.terms);
    return HC_ITEMS(hc_term, sum->tree.terms);
}

typedef struct {
    float *values;
    hc_buffer additions;
    int64_t count;
} tree_job;

static void add_chunks(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const tree_job *job = context;
    const hc_tree_addition *additions = HC_ITEMS(hc_tree_addition, job->additions);
    for (int64_t at = first * CHUNK; at < end * CHUNK; at += CHUNK) {
        int64_t count = hc_min64(CHUNK, job->count - at);
        for (int a = 0; a < HC_ITEM_COUNT(hc_tree_addition, job->additions); a++) {
            float *to = job->values + additions[a].to + at;
            const float *from = job->values + additions[a].from + at;
#pragma omp simd
            for (int64_t i = 0; i < count; i++)
                to[i] += from[i];
        }
    }
}

static void add_tree(tree_job job, hc_team team) {
    if (job.additions.size > 0 && job.count > 0)
        team.parallel_for(team.owner, hc_ceil_div64(job.count, CHUNK), false, add_chunks, &job);
}

static int64_t bytes_in(hc_buffer messages) {
    int64_t count = 0;
    for (int i = 0; i < count_of(messages); i++)
        count += HC_ITEMS(hc_tree_message, messages)[i].count;
    return count * (int64_t)sizeof(float);
}

void hc_block_sum_start(hc_block_sum *sum, hc_team team) {
    const hc_block_tree *tree = &sum->tree;
    hc_count_round(hc_max(count_of(tree->sends), count_of(tree->receives)),
                   hc_max64(bytes_in(tree->sends), bytes_in(tree->receives)));
    add_tree((tree_job){sum->values, tree->own_additions, tree->count}, team);
    for (int i = 0; hc_has_peers(tree->comm) && i < count_of(tree->receives); i++) {
        const hc_tree_message *m = HC_ITEMS(hc_tree_message, tree->receives) + i;
        MPI_Irecv(sum->values + m->at, (int)m->count, MPI_FLOAT, m->rank, BLOCK_SUM_TAG,
                  tree->comm.handle, &sum->requests[sum->pending++]);
    }
    for (int i = 0; i < count_of(tree->sends); i++) {
        const hc_tree_message *m = HC_ITEMS(hc_tree_message, tree->sends) + i;
        hc_count_reduction(tree->comm, m->count, sizeof *sum->values);
        if (hc_has_peers(tree->comm))
            MPI_Isend(sum->values + m->at, (int)m->count, MPI_FLOAT, m->rank, BLOCK_SUM_TAG,
                      tree->comm.handle, &sum->requests[sum->pending++]);
    }
}

void hc_block_sum_nudge(hc_block_sum *sum) {
    for (int done = true; done && sum->pending > 0; sum->pending -= done != 0)
        MPI_Test(&sum->requests[sum->pending - 1], &done, MPI_STATUS_IGNORE);
}

float *hc_block_sum_finish(hc_block_sum *sum, hc_team team) {
    const hc_block_tree *tree = &sum->tree;
    for (; sum->pending > 0; sum->pending--)
        HC_WAITING(MPI_Wait(&sum->requests[sum->pending - 1], MPI_STATUS_IGNORE));
    for (int i = 0; !hc_is_dry_run(tree->comm) && i < count_of(tree->copies); i++) {
        const hc_tree_message *m = HC_ITEMS(hc_tree_message, tree->copies) + i;
        memcpy(sum->values + m->at, sum->values + m->from, (size_t)m->count * sizeof *sum->values);
    }
    add_tree((tree_job){sum->values, tree->last_additions, tree->shard.count}, team);
    return sum->values + tree->total;
}

void hc_block_sum_finish_whole(hc_block_sum *sum, hc_team team, float *result) {
    memcpy(result + sum->tree.shard.first, hc_block_sum_finish(sum, team),
           (size_t)sum->tree.shard.count * sizeof *result);
    hc_gather_shards(sum->tree.comm, result, sum->tree.count);
}
