#include "solver/iteration.h"

#include "solver/sweeps.h"

#include <string.h>

static hc_shape stretches_of(const hc_solver *solver) {
    hc_shape stretches = solver->territory.blocks;
    stretches.nx = hc_ceil_div(stretches.nx, solver->stretch);
    return stretches;
}

static hc_code_view view_of(hc_tensor *values, const hc_territory *territory) {
    return (hc_code_view){hc_tensor_write(values), territory->positions.origin, values->stride_z,
                          values->stride_y};
}

// The first correlations are those of a code of zeros, and so the drive. Later ones follow from it.
static void use_gram_matrix(hc_workspace *space, hc_point block, hc_box positions,
                            hc_code_view correlations) {
    hc_code_view drive = view_of(&space->drive, &space->solver->territory);
    hc_gram_apply(&space->solver->gram, hc_set_of(space, block), positions,
                  space->knows_drive ? drive : correlations,
                  space->knows_drive ? correlations : drive);
}

static void select_in_block(hc_workspace *space, hc_point block, hc_code_view correlations,
                            hc_solver_thread *own) {
    hc_box positions = hc_positions_of(&space->solver->territory, block, 1);
    if (space->solver->gram.plan)
        use_gram_matrix(space, block, positions, correlations);
    hc_code_sums code =
        hc_block_set_select(hc_set_of(space, block), positions, correlations, &own->selection);
    for (int i = 0; i < space->solver->problem->input_count; i++)
        hc_sum_add(&own->sums[HC_GAP_SQUARES],
                   hc_residual_squares(&space->residuals[i], positions));
    hc_sum_add(&own->sums[HC_GAP_MAGNITUDES], code.magnitudes);
    hc_sum_add(&own->sums[HC_GAP_ALIGNMENT], code.alignment);
    hc_sum_add(&own->sums[HC_GAP_ACTIVE], (double)code.active);
    hc_sum_show(&own->sums[HC_GAP_ALIGNMENT], 1, &code.strongest);
}

// The correlations of a stretch of blocks are used while they are in cache, and never stored.
static void select_in_stretches(void *context, int64_t first, int64_t end, int thread) {
    hc_workspace *space = context;
    const hc_solver *solver = space->solver;
    hc_solver_thread *own = solver->threads[thread];
    for (int64_t index = first; index < end && !hc_poll(solver->column, thread); index++) {
        hc_point block = hc_point_at(stretches_of(solver), index);
        block.x *= solver->stretch;
        int last = hc_min(block.x + solver->stretch, solver->territory.blocks.nx);
        hc_box box = hc_positions_of(&solver->territory, block, solver->stretch);
        for (int i = 0; !space->knows_drive && i < solver->problem->input_count; i++)
            hc_correlate_atoms(&solver->atoms, i, hc_residual_view(&space->residuals[i]), box,
                               own->correlations, thread);
        int64_t row = (int64_t)box.shape.nx * box.shape.nf;
        hc_code_view correlations = {own->correlations, box.origin, row * box.shape.ny, row};
        for (; block.x < last; block.x++)
            select_in_block(space, block, correlations, own);
    }
}

// Adds up what the workspace's threads and the slice's ranks have found, and clears it.
static float collect_sums(const hc_workspace *space, double totals[HC_GAP_SUMS]) {
    const hc_solver *solver = space->solver;
    bool has_all = space->thread == HC_ALL_THREADS;
    hc_solver_thread *first = solver->threads[has_all ? 0 : space->thread];
    for (int thread = 1; has_all && thread < solver->column->threads; thread++) {
        hc_solver_thread *other = solver->threads[thread];
        for (int i = 0; i < HC_GAP_SUMS; i++)
            hc_sum_merge(&first->sums[i], &other->sums[i]);
        memset(other->sums, 0, sizeof other->sums);
    }
    hc_reduce_sums(solver->column->grid.slice, first->sums, HC_GAP_SUMS);
    for (int i = 0; i < HC_GAP_SUMS; i++)
        totals[i] = hc_sum_value(&first->sums[i]);
    float strongest = fmaxf(0, hc_sum_greatest(&first->sums[HC_GAP_ALIGNMENT]));
    memset(first->sums, 0, sizeof first->sums);
    return strongest;
}

// The residual r, scaled by s until no correlation exceeds lambda, is feasible in the dual problem,
// so B = s <x, r> - s^2 |r|^2 / 2 is a lower bound. With x = r + D a, E - B needs no x, and has no
// large terms that cancel.
static hc_solution select_and_assess(hc_workspace *space, int iterations) {
    const hc_solver *solver = space->solver;
    hc_work_in(space, hc_element_size(stretches_of(solver)), select_in_stretches, space);
    space->knows_drive = solver->gram.plan != NULL;
    double sums[HC_GAP_SUMS], lambda = solver->rule.lambda;
    double s = lambda / collect_sums(space, sums);
    if (hc_is_interrupted(solver->column, solver->column->grid.slice))
        return (hc_solution){.gap = NAN, .iterations = iterations};
    double error = sums[HC_GAP_SQUARES] / 2, cost = lambda * sums[HC_GAP_MAGNITUDES];
    double excess = (1 - s) * (1 - s) * error + cost - s * sums[HC_GAP_ALIGNMENT];
    return (hc_solution){
        isnan(excess) ? NAN : error + cost, excess > 0 ? excess / (error + cost) : 0, iterations,
        sums[HC_GAP_ACTIVE] / (double)hc_element_size(solver->colouring.code.shape)};
}

typedef struct {
    hc_workspace *space;
    hc_tensor code; // of the territory
    bool stores;
} code_copy;

static void copy_blocks(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    code_copy *job = context;
    const hc_territory *territory = &job->space->solver->territory;
    hc_code_view code = view_of(&job->code, territory);
    for (int64_t index = first; index < end; index++) {
        hc_box positions = hc_positions_of(territory, hc_point_at(territory->blocks, index), 1);
        if (job->stores)
            hc_block_set_store(&job->space->sets[index], positions, code);
        else
            hc_block_set_load(&job->space->sets[index], positions, code);
    }
}

static void load_code(hc_workspace *space, hc_tensor layer) {
    const hc_solver *solver = space->solver;
    if (solver->from_layer)
        hc_redistribute(solver->from_layer, layer, solver->code);
    hc_work_in(space, hc_element_size(solver->territory.blocks), copy_blocks,
               &(code_copy){space, solver->from_layer ? solver->code : layer, false});
}

static void store_code(hc_workspace *space, hc_tensor layer) {
    const hc_solver *solver = space->solver;
    hc_work_in(space, hc_element_size(solver->territory.blocks), copy_blocks,
               &(code_copy){space, solver->to_layer ? solver->code : layer, true});
    if (solver->to_layer)
        hc_redistribute(solver->to_layer, solver->code, layer);
}

static hc_solution start_cold(hc_workspace *space, int element) {
    for (int i = 0; i < space->solver->problem->input_count; i++)
        hc_residual_start(&space->residuals[i], element);
    for (int64_t index = 0; index < hc_element_size(space->solver->territory.blocks); index++)
        space->sets[index].site_count = 0;
    space->knows_drive = false;
    return select_and_assess(space, 0);
}

// A last code that is worse than none, as after a cut in a video, would take longer to undo than a
// new one takes to find, and leave its rounding in the residual.
static hc_solution start_warm(hc_workspace *space, int element) {
    hc_solution cold = start_cold(space, element);
    load_code(space, hc_element_of(hc_published(space->solver->problem->code, 0), element));
    hc_subtract_code(space);
    hc_solution warm = select_and_assess(space, 0);
    return warm.energy <= cold.energy ? warm : start_cold(space, element);
}

hc_solution hc_solve_element(hc_workspace *space, int element, hc_tensor *code) {
    const hc_sparse_problem *problem = space->solver->problem;
    hc_solution solution = (problem->starts_warm ? start_warm : start_cold)(space, element);
    for (int done = 0; solution.gap > problem->tolerance && done < problem->most_iterations;
         done++) {
        hc_descend(space, done);
        solution = select_and_assess(space, done + 1);
    }
    store_code(space, hc_element_of(code, element));
    return solution;
}
