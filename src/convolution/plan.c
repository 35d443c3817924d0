#include "convolution/plan.h"

#include "base/error.h"
#include "convolution/method.h"

#include <string.h>

// A block has so many pixels, and so many times as many values as its term.
enum { LEAST_BLOCK = 1 << 11, VALUES_A_WEIGHT = 12 };

struct hc_conv_plan {
    hc_conv_problem problem;
    hc_pass_plan passes[HC_PASSES];
    hc_conv_arena own_arena;
    int64_t version; // of the weights that were packed
};

#define METHOD(name) &(name),
static const hc_conv_method *const methods[] = {
#include "convolution/methods.def"
};

static int64_t least_block(const hc_conv_problem *problem) {
    double values =
        (double)(hc_element_size(problem->input.whole) + hc_element_size(problem->output.whole)) /
        (double)hc_element_size(problem->output.whole) * problem->output.whole.nf;
    return (int64_t)fmax(LEAST_BLOCK,
                         VALUES_A_WEIGHT * (double)hc_weight_count(&problem->geometry) / values);
}

hc_pass_plan hc_plan_pass(const hc_conv_problem *problem, hc_conv_resources resources,
                          hc_pass pass) {
    bool is_forward = pass == HC_FORWARD;
    hc_pass_plan plan = {problem,
                         resources,
                         pass,
                         .source = is_forward ? &problem->input : &problem->output,
                         .result = is_forward ? &problem->output : &problem->input,
                         .geometry = is_forward || problem->kind == HC_CONV_LAYER
                                         ? problem->geometry
                                         : hc_reverse_geometry(&problem->geometry),
                         .traits = {.column_multiple = 1,
                                    .row_multiple = 1,
                                    .grain = HC_ONES,
                                    .least_block = least_block(problem),
                                    .filter_multiple = 1}};
    plan.traits.whole.shape = plan.result->own.shape;
    double lowest = INFINITY;
    for (int i = 0; i < HC_COUNT(methods); i++) {
        if (!methods[i]->applies(&plan))
            continue;
        double cost = methods[i] == problem->method ? -1 : methods[i]->cost(&plan);
        if (cost < lowest) {
            lowest = cost;
            plan.traits.method = methods[i];
            plan.traits.is_tiled = methods[i]->run_tile != NULL;
        }
    }
    if (plan.traits.method && plan.traits.method->describe)
        plan.traits.method->describe(&plan);
    return plan;
}

hc_conv_traits hc_conv_choose(const hc_conv_problem *problem, const hc_kernels *kernels,
                              hc_pass pass) {
    return hc_plan_pass(problem, (hc_conv_resources){kernels}, pass).traits;
}

bool hc_set_up_pass(hc_pass_plan *plan) {
    const hc_conv_method *method = plan->traits.method;
    hc_conv_arena *arena = plan->resources.arena;
    if (!method)
        return hc_fail("no method applies to this convolution");
    if (method->set_up && !method->set_up(plan))
        return false;
    arena->scratch_size = hc_max64(arena->scratch_size, plan->scratch_size);
    arena->common_size = hc_max64(arena->common_size, plan->common_size);
    return hc_arrays_create(&plan->packed, plan->resources.pool, plan->problem->weight_sets,
                            plan->packed_size);
}

bool hc_conv_arena_allocate(hc_conv_arena *arena, hc_pool *pool, int threads) {
    return hc_arrays_create(&arena->of_threads, pool, threads, arena->scratch_size) &&
           hc_arrays_create(&arena->common, pool, 1, arena->common_size);
}

hc_conv_plan *hc_conv_plan_create(const hc_conv_problem *problem, hc_conv_resources resources) {
    hc_conv_plan *plan = hc_pool_alloc(resources.pool, 1, sizeof *plan);
    if (!plan)
        return NULL;
    *plan = (hc_conv_plan){*problem, .version = -1};
    if (!resources.arena)
        resources.arena = &plan->own_arena;
    for (hc_pass pass = HC_FORWARD; pass < HC_PASSES; pass++) {
        plan->passes[pass] = hc_plan_pass(&plan->problem, resources, pass);
        if (problem->passes[pass] && !hc_set_up_pass(&plan->passes[pass]))
            return NULL;
    }
    return hc_conv_arena_allocate(&plan->own_arena, resources.pool, resources.team.threads) ? plan
                                                                                            : NULL;
}

const hc_conv_traits *hc_conv_traits_of(const hc_conv_plan *plan, hc_pass pass) {
    return &plan->passes[pass].traits;
}

double hc_cost_of_part(const hc_pass_plan *plan, hc_box box) {
    const hc_conv_method *method = plan->traits.method;
    if (hc_box_is_empty(box))
        return 0;
    if (method->cost_of_part)
        return method->cost_of_part(plan, box);
    hc_shape whole = plan->result->whole;
    if (plan->pass == HC_BACKWARD_WEIGHTS) {
        whole = plan->problem->kind == HC_CONV_LAYER ? plan->source->whole : whole;
        whole.nf = plan->problem->geometry.filters;
    }
    return method->cost(plan) * (double)hc_shape_size(box.shape) / (double)hc_element_size(whole);
}

// A cycle is two vectors of products, and as many sums.
double hc_conv_peak_flop(const hc_conv_plan *plan, const hc_conv_job *job) {
    const hc_pass_plan *pass = &plan->passes[job->pass];
    double cycles = hc_cost_of_part(pass, job->box);
    for (int i = 0; i < job->term_count; i++) {
        hc_box block = job->terms[i].block;
        block.shape.nf = job->terms[i].filters.end - job->terms[i].filters.first;
        cycles += hc_cost_of_part(pass, block);
    }
    return 4 * pass->resources.kernels->lanes * cycles;
}

static void pack_pieces(void *context, int64_t first, int64_t end, int thread) {
    const hc_pass_plan *plan = ((const hc_conv_task *)context)->plan;
    for (int64_t index = first; index < end; index++) {
        int set = (int)(index / plan->packed_pieces);
        plan->traits.method->pack(plan, hc_array_at(plan->problem->weights, set),
                                  (int)(index % plan->packed_pieces),
                                  hc_array_at(&plan->packed, set), hc_scratch_of(plan, thread));
    }
}

void hc_conv_pack(hc_conv_plan *plan, int64_t version) {
    for (int i = 0; version != plan->version && i < HC_PASSES; i++)
        for (const hc_pass_plan *pass = &plan->passes[i]; pass; pass = pass->inner)
            if (pass->packed_size > 0)
                hc_share_task((hc_conv_task){pass},
                              (int64_t)plan->problem.weight_sets * pass->packed_pieces, false,
                              pack_pieces);
    plan->version = version;
}

static void run_tile(const hc_pass_plan *pass, const hc_conv_job *job, const hc_conv_tile *tile) {
    hc_slice_box result = tile->result;
    for (int y = 0; job->overwrites && !pass->traits.method->overwrites_tiles && y < result.ny; y++)
        memset(result.values + y * result.stride_y, 0,
               sizeof(float) * result.nx * pass->geometry.filters);
    pass->traits.method->run_tile(pass, job, tile);
}

void hc_conv_run_tile(const hc_conv_plan *plan, const hc_conv_job *job, const hc_conv_tile *tile) {
    run_tile(&plan->passes[job->pass], job, tile);
}

static int row_groups(const hc_conv_task *task) {
    return hc_ceil_div(task->job->box.shape.ny, task->plan->traits.row_multiple);
}

// A thread's groups of rows make one tile in each slice.
static void run_tiles(void *context, int64_t first, int64_t end, int thread) {
    const hc_conv_task *task = context;
    hc_box box = task->job->box;
    const hc_tensor *source = task->job->pass == HC_FORWARD ? task->job->input : task->job->output;
    while (first < end) {
        hc_span groups;
        int64_t slice = hc_take_run(&first, end, row_groups(task), &groups);
        int element = box.first_element + (int)(slice / box.shape.nz);
        int rows = task->plan->traits.row_multiple, top = groups.first * rows;
        hc_point at = hc_start_of_row(box, slice % box.shape.nz * box.shape.ny + top);
        hc_field result = hc_field_from(task->job->result, element, at);
        int ny = hc_min(box.shape.ny, groups.end * rows) - top;
        run_tile(
            task->plan, task->job,
            &(hc_conv_tile){element,
                            thread,
                            hc_field_of(source, element),
                            {result.origin, result.stride_y, at.z, at.y, at.x, ny, box.shape.nx}});
    }
}

void hc_finish_rows(void *context, int64_t first, int64_t end, int thread) {
    const hc_conv_job *job = ((const hc_conv_task *)context)->job;
    while (job->epilogue && first < end)
        job->epilogue(job->epilogue_context, hc_take_rows(job->box, &first, end), thread);
}

void hc_run_pass(const hc_pass_plan *plan, const hc_conv_job *job) {
    hc_conv_task task = {plan, job};
    hc_shape shape = job->box.shape;
    if (job->term_count == 0 && hc_shape_size(shape) == 0)
        return;
    if (plan->traits.method->run)
        plan->traits.method->run(plan, job);
    else
        hc_share_task(task, (int64_t)shape.nb * shape.nz * row_groups(&task), false, run_tiles);
    if (job->epilogue && !plan->traits.method->calls_epilogue)
        hc_share_task(task, (int64_t)shape.nb * shape.nz * shape.ny, false, hc_finish_rows);
}

void hc_conv_run(const hc_conv_plan *plan, const hc_conv_job *job) {
    hc_run_pass(&plan->passes[job->pass], job);
}
