// The solver's own state, which its parts share.
//
// A workspace holds the solve of one batch element. If a rank has its samples to itself, and enough
// of them, each thread has a workspace and solves whole samples without waiting for the others.
// Otherwise there is one workspace, in which all threads and the ranks of a slice work together.
#ifndef HC_SOLVER_WORKSPACE_H
#define HC_SOLVER_WORKSPACE_H

#include "column/step/threads.h"
#include "column/step/watch.h"
#include "mpi/sums.h"
#include "solver/gram.h"
#include "solver/residual.h"

enum { HC_ALL_THREADS = -1 };

// The sums from which an iteration's gap follows.
enum { HC_GAP_SQUARES, HC_GAP_MAGNITUDES, HC_GAP_ALIGNMENT, HC_GAP_ACTIVE, HC_GAP_SUMS };

typedef struct {
    hc_sum sums[HC_GAP_SUMS]; // the alignment carries the strongest correlation
    float *correlations;      // of one stretch of blocks
    float *footprint;         // the kernels' scratch
    int *order;               // of one block's sites
    hc_selection_tools selection;
} hc_solver_thread;

typedef struct hc_workspace hc_workspace;

typedef struct hc_solver hc_solver;

struct hc_solver {
    const hc_sparse_problem *problem;
    const hc_column *column;
    hc_descent_rule rule; // without its sweeps
    hc_colouring colouring;
    hc_territory territory;
    int stretch; // blocks along x that are correlated at once
    hc_atoms atoms;
    hc_gram gram;
    hc_solver_thread **threads;
    hc_workspace *workspaces;
    int workspace_count;
    // With several ranks in a slice, the territory's code passes through this on its way to and
    // from the layer's subdomains.
    hc_tensor code;
    hc_exchange *from_layer, *to_layer;
};

struct hc_workspace {
    const hc_solver *solver;
    int thread;             // that works in it alone, or HC_ALL_THREADS
    hc_residual *residuals; // one for each input
    hc_block_set *sets;     // one for each block of the territory
    hc_tensor drive;        // D'x for the territory, where there is a Gram matrix
    bool knows_drive;
};

static inline hc_block_set *hc_set_of(const hc_workspace *space, hc_point block) {
    hc_shape blocks = space->solver->territory.blocks;
    return &space->sets[((int64_t)block.z * blocks.ny + block.y) * blocks.nx + block.x];
}

// Has the workspace's thread, or all, do some work. Blocks differ much in what they cost.
static inline void hc_work_in(const hc_workspace *space, int64_t count, hc_work *work,
                              void *context) {
    if (space->thread != HC_ALL_THREADS)
        work(context, 0, count, space->thread);
    else if (count > 0)
        hc_parallel_for_dynamic(space->solver->column, count, 1, work, context);
}

#endif
