#include "solver/solver.h"

#include "base/denormals.h"
#include "solver/iteration.h"

// A stretch of blocks has enough positions in a row to repay fetching the atoms, as far as its
// correlations stay in a core's cache.
enum { STRETCH_POSITIONS = 48, STRETCH_VALUES = 1 << 15 };

static void choose_blocks(hc_solver *solver) {
    const hc_sparse_problem *problem = solver->problem;
    const hc_grid *grid = &solver->column->grid;
    hc_colouring *colouring = &solver->colouring;
    *colouring = hc_colouring_start(problem->code->domain, solver->atoms.unit);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (int i = 0; i < problem->input_count; i++)
            has_changed |= hc_colouring_fit(colouring, &problem->inputs[i].dictionary->geometry,
                                            solver->atoms.unit);
    }
    solver->territory = hc_territory_of(colouring, grid->size, grid->at);
    int64_t values = hc_product((int64_t)colouring->side.z * colouring->side.y * colouring->side.x,
                                colouring->code.shape.nf);
    int most =
        hc_max(1, (int)hc_min64(STRETCH_POSITIONS / colouring->side.x, STRETCH_VALUES / values));
    int blocks = hc_max(1, solver->territory.blocks.nx);
    solver->stretch = hc_ceil_div(blocks, hc_ceil_div(blocks, most));
}

static hc_solver_thread *create_thread(const hc_solver *solver, hc_pool *pool) {
    hc_point side = solver->colouring.side;
    int features = solver->colouring.code.shape.nf;
    int64_t positions = (int64_t)side.z * side.y * side.x;
    hc_solver_thread *own = hc_pool_alloc(pool, 1, sizeof *own);
    if (!own)
        return NULL;
    own->correlations =
        hc_pool_alloc(pool, hc_product(positions * solver->stretch, features), sizeof(float));
    own->footprint = hc_pool_alloc(pool, solver->atoms.size, 2 * sizeof(float));
    own->order = hc_pool_alloc(pool, positions, sizeof *own->order);
    own->selection = (hc_selection_tools){&solver->column->kernels->sparse_code, &solver->rule,
                                          hc_block_sets_create(pool, &solver->colouring, 1),
                                          hc_pool_alloc(pool, features, sizeof(hc_violator))};
    return own->correlations && own->footprint && own->order && own->selection.spare &&
                   own->selection.violators
               ? own
               : NULL;
}

static bool create_threads(hc_solver *solver, hc_pool *pool) {
    solver->threads = hc_pool_alloc(pool, solver->column->threads, sizeof(hc_solver_thread *));
    bool ok = solver->threads != NULL;
    for (int thread = 0; ok && thread < solver->column->threads; thread++)
        ok = (solver->threads[thread] = create_thread(solver, pool)) != NULL;
    return ok;
}

static bool create_workspace(const hc_solver *solver, hc_pool *pool, int thread,
                             hc_workspace *space) {
    const hc_sparse_problem *problem = solver->problem;
    *space = (hc_workspace){
        solver, thread, hc_pool_alloc(pool, problem->input_count, sizeof *space->residuals),
        hc_block_sets_create(pool, &solver->colouring, hc_element_size(solver->territory.blocks))};
    bool ok = space->residuals && space->sets &&
              (!solver->gram.plan ||
               hc_tensor_create(&space->drive, pool, solver->territory.positions.shape,
                                (hc_point){.x = 0}));
    for (int i = 0; ok && i < problem->input_count; i++)
        ok = hc_residual_allocate(&space->residuals[i], &problem->inputs[i], &solver->territory);
    return ok;
}

// With few samples for each thread, some threads would wait long for the last.
static bool threads_take_samples(const hc_solver *solver) {
    const hc_column *column = solver->column;
    int elements = solver->problem->code->subdomain.shape.nb;
    bool has_one_block = hc_element_size(solver->territory.blocks) == 1;
    return column->grid.slice.size == 1 &&
           (has_one_block || elements % column->threads == 0 || elements > 2 * column->threads);
}

static bool create_workspaces(hc_solver *solver, hc_pool *pool) {
    bool are_private = threads_take_samples(solver);
    solver->workspace_count = are_private ? solver->column->threads : 1;
    solver->workspaces = hc_pool_alloc(pool, solver->workspace_count, sizeof *solver->workspaces);
    bool ok = solver->workspaces != NULL;
    for (int i = 0; ok && i < solver->workspace_count; i++)
        ok = create_workspace(solver, pool, are_private ? i : HC_ALL_THREADS,
                              &solver->workspaces[i]);
    return ok;
}

hc_solver *hc_solver_create(const hc_sparse_problem *problem) {
    hc_column *column = problem->code->object.column;
    hc_pool *pool = &column->pool;
    hc_solver *solver = hc_pool_alloc(pool, 1, sizeof *solver);
    if (!solver)
        return NULL;
    *solver = (hc_solver){problem, column};
    if (!hc_atoms_allocate(&solver->atoms, problem) ||
        !hc_gram_allocate(&solver->gram, &solver->atoms))
        return NULL;
    choose_blocks(solver);
    bool ok = create_threads(solver, pool) && create_workspaces(solver, pool) &&
              (column->grid.slice.size == 1 ||
               hc_tensor_create(&solver->code, pool, solver->territory.positions.shape,
                                (hc_point){.x = 0}));
    return ok ? solver : NULL;
}

static hc_box territory_at(const void *context, hc_place place) {
    const hc_solver *solver = context;
    return hc_territory_of(&solver->colouring, solver->column->grid.size, place).positions;
}

static hc_box subdomain_at(const void *context, hc_place place) {
    const hc_solver *solver = context;
    return hc_area_of(solver->colouring.code, solver->column->grid.size, place);
}

static bool connect_code(hc_solver *solver) {
    const hc_layer *layer = solver->problem->code;
    hc_column *column = layer->object.column;
    const hc_tensor *activity = hc_published(layer, 0);
    hc_redistribution out = {solver, territory_at, subdomain_at};
    hc_redistribution in = {solver, subdomain_at, territory_at,
                            .is_replicated = layer->domain.replicated};
    solver->to_layer =
        hc_plan_redistribution(&column->pool, &column->grid, out, &solver->code, activity);
    solver->from_layer =
        hc_plan_redistribution(&column->pool, &column->grid, in, activity, &solver->code);
    return solver->to_layer && solver->from_layer;
}

bool hc_solver_connect(hc_solver *solver) {
    bool ok = solver->column->grid.slice.size == 1 || connect_code(solver);
    for (int w = 0; w < solver->workspace_count; w++)
        for (int i = 0; i < solver->problem->input_count; i++)
            ok = ok && hc_residual_connect(&solver->workspaces[w].residuals[i]);
    return ok;
}

typedef struct {
    hc_solver *solver;
    hc_tensor *code;
    hc_solution *solutions;
    atomic_int begun, solved;
} batch;

// Each thread takes the next sample as soon as it is free.
static void solve_elements(void *context, int64_t first, int64_t end, int thread) {
    (void)first, (void)end;
    batch *job = context;
    int count = job->code->shape.nb;
    for (int element = job->begun++; element < count; element = job->begun++, job->solved++)
        job->solutions[element] =
            hc_solve_element(&job->solver->workspaces[thread], element, job->code);
    hc_watch_until(job->solver->column, thread, &job->solved, count);
}

void hc_solve(hc_solver *solver, hc_tensor *code, hc_solution *solutions) {
    solver->rule = (hc_descent_rule){solver->problem->lambda, solver->problem->is_signed};
    if (hc_atoms_refresh(&solver->atoms))
        hc_gram_refresh(&solver->gram);
    batch job = {solver, code, solutions};
    // The thread that directs the others must round as they do.
    uint64_t mode = hc_flush_denormals();
    if (solver->workspaces[0].thread == HC_ALL_THREADS)
        solve_elements(&job, 0, 1, 0);
    else
        hc_parallel_for(solver->column, solver->workspace_count, solve_elements, &job);
    hc_restore_denormals(mode);
}
