#include "solver/sweeps.h"

#include "base/random.h"

// The first working set is far from the last, and not worth solving well. Later ones change less
// and less, so more sweeps go by before the next correlation.
enum { FIRST_SWEEPS = 3, USUAL_SWEEPS = 6, ITERATIONS_FOR_A_SWEEP = 8, MOST_SWEEPS = 32 };
// Overlapping atoms hand a part of the residual on slowly, unless each takes more than its share.
// Any factor below 2 still lowers the energy.
static const float OVER_RELAXATION = 1.5F;

typedef struct {
    hc_workspace *space;
    int colour;
    hc_descent_rule rule; // without sweeps, the pass subtracts the code
    uint64_t seed;
} pass;

// Positions in a shuffled order converge much faster than in memory order.
static void shuffle(int *order, int count, uint64_t seed) {
    for (int i = 0; i < count; i++) {
        int other = (int)((hc_scramble(seed, (uint64_t)i) >> 32) * (uint64_t)(i + 1) >> 32);
        order[i] = order[other];
        order[other] = i;
    }
}

static uint64_t seed_of_block(const pass *job, hc_point block) {
    const hc_territory *territory = &job->space->solver->territory;
    uint64_t seed = job->seed;
    for (int a = 0; a < HC_AXES; a++)
        seed = hc_scramble(seed, (uint64_t)territory->positions.origin.at[a] +
                                     (uint64_t)block.at[a] * territory->colouring->side.at[a]);
    return seed;
}

// The shuffled order would hide from the CPU what is needed next.
static void prefetch_set(const hc_block_set *set) {
    for (const hc_site *site = set->sites; site < set->sites + set->site_count; site++)
        __builtin_prefetch(set->coordinates + site->first);
}

static void visit(const pass *job, hc_code_position *position, hc_footprint *footprints,
                  hc_site *site, hc_coordinate *coordinates) {
    const hc_solver *solver = job->space->solver;
    const hc_sparse_code_kernels *kernels = &solver->column->kernels->sparse_code;
    position->atoms = hc_atoms_at(&solver->atoms, site->at);
    position->is_weighted = false;
    for (int i = 0; i < position->inputs; i++)
        position->is_weighted |=
            !hc_footprint_move(&footprints[i], &job->space->residuals[i], site->at);
    if (job->rule.sweeps == 0)
        kernels->subtract(position, coordinates, site->count);
    else
        site->count = kernels->descend(position, &job->rule, coordinates, site->count);
}

static void pass_over_blocks(void *context, int64_t first, int64_t end, int thread) {
    const pass *job = context;
    const hc_solver *solver = job->space->solver;
    const hc_solver_thread *own = solver->threads[thread];
    hc_footprint footprints[HC_MOST_CODE_INPUTS];
    hc_code_position position = {footprints, solver->problem->input_count,
                                 .atom_size = solver->atoms.size,
                                 .gram = hc_gram_rows(&solver->gram), .scratch = own->footprint};
    for (int i = 0; i < position.inputs; i++)
        footprints[i] = hc_footprint_shape(&job->space->residuals[i]);
    for (int64_t index = first; index < end && !hc_poll(solver->column, thread); index++) {
        hc_point block = hc_block_of_colour(&solver->territory, job->colour, index);
        hc_block_set *set = hc_set_of(job->space, block);
        prefetch_set(set);
        shuffle(own->order, set->site_count, seed_of_block(job, block));
        for (int i = 0; i < set->site_count; i++) {
            hc_site *site = &set->sites[own->order[i]];
            if (site->count > 0)
                visit(job, &position, footprints, site, set->coordinates + site->first);
        }
    }
}

static void pass_over_colours(pass job) {
    const hc_solver *solver = job.space->solver;
    for (; job.colour < hc_colour_count(&solver->colouring); job.colour++) {
        hc_work_in(job.space, hc_blocks_of_colour(&solver->territory, job.colour), pass_over_blocks,
                   &job);
        for (int i = 0; i < solver->problem->input_count; i++)
            hc_residual_share(&job.space->residuals[i], job.colour);
    }
}

void hc_descend(hc_workspace *space, int iteration) {
    int sweeps = iteration == 0
                     ? FIRST_SWEEPS
                     : hc_min(MOST_SWEEPS, USUAL_SWEEPS + iteration / ITERATIONS_FOR_A_SWEEP);
    // The last sweep takes exact steps, which leave the correlations near lambda and the gap small.
    float relaxations[MOST_SWEEPS];
    for (int sweep = 0; sweep < sweeps; sweep++)
        relaxations[sweep] = iteration == 0 || sweep == sweeps - 1 ? 1 : OVER_RELAXATION;
    pass job = {space, .rule = space->solver->rule};
    job.rule.sweeps = space->solver->colouring.is_separable ? sweeps : 1;
    for (int sweep = 0; sweep < sweeps; sweep += job.rule.sweeps) {
        job.rule.relaxations = &relaxations[sweep];
        job.seed = (uint64_t)iteration * MOST_SWEEPS + (uint64_t)sweep;
        pass_over_colours(job);
    }
}

void hc_subtract_code(hc_workspace *space) {
    pass_over_colours((pass){space});
}
