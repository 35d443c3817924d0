// Sums over a layer's batch and pixels whose result is as large as a set of weights, with the same
// bytes on every layout.
//
// The layer is cut into blocks at fixed global places. Each block gives one term, and the terms are
// added in a binary tree whose shape depends on the number of blocks alone. A rank adds the
// subtrees that lie within its subdomain. The ranks that share a block divide its filters, and read
// it through a view (mpi/view.h). What is left of the tree is added by the owner of each shard of
// the result, so this is a reduce-scatter.
#ifndef HC_MPI_BLOCK_SUM_H
#define HC_MPI_BLOCK_SUM_H

#include "base/team.h"
#include "mpi/block_tree.h"

typedef struct hc_block_sum hc_block_sum;

// NULL if it fails. Not collective.
hc_block_sum *hc_block_sum_create(hc_pool *pool, const hc_grid *grid, hc_block_sum_shape shape);
// The terms that this rank must write before each start. They are the same every time.
const hc_term *hc_block_sum_terms(const hc_block_sum *sum, int *count);

// These two are collective over all ranks. Messages travel between them, while MPI is being called,
// as hc_block_sum_nudge does. The result is this rank's shard of filters * width values. The caller
// may change it, and it holds until the terms are written again.
void hc_block_sum_start(hc_block_sum *sum, hc_team team);
float *hc_block_sum_finish(hc_block_sum *sum, hc_team team);
void hc_block_sum_nudge(hc_block_sum *sum);
// In place of hc_block_sum_finish, where every rank needs all of the result.
void hc_block_sum_finish_whole(hc_block_sum *sum, hc_team team, float *result);

#endif
