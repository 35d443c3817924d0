// Any pass of a layer with a max-pool, by the cheapest method for the layer without one. The sums
// before pooling, or their gradient, exist only a slab at a time.
#include "convolution/method.h"

// A slab has about so many values, if a few slices do not have more.
enum { SLAB_VALUES = 1 << 20, MOST_TERMS = 64 };

typedef struct {
    hc_conv_problem problem;
    hc_pass_plan pass;
    int depth, elements; // of a slab of the result
    int64_t room;
} unpooled_plan;

static hc_box unpooled_box(hc_box box, hc_point pool) {
    for (int a = 0; a < HC_AXES; a++) {
        box.origin.at[a] *= pool.at[a];
        box.shape.extent[a] *= pool.at[a];
    }
    return box;
}

static void plan_unpooled(const hc_pass_plan *plan, unpooled_plan *inner) {
    hc_conv_problem *problem = &inner->problem;
    *problem = *plan->problem;
    problem->output.whole =
        unpooled_box((hc_box){.shape = problem->output.whole}, problem->pool).shape;
    problem->output.own = unpooled_box(problem->output.own, problem->pool);
    problem->block = unpooled_box((hc_box){.shape = problem->block}, problem->pool).shape;
    problem->pool = HC_ONES;
    inner->pass = hc_plan_pass(problem, plan->resources, plan->pass);
}

static bool applies(const hc_pass_plan *plan) {
    return plan->problem->kind == HC_CONV_LAYER && hc_pool_places(plan->problem) > 1;
}

// A gradient is unpooled with a margin around each slab.
// For each sum before pooling.
static double pooling_cycles(const hc_pass_plan *plan) {
    return plan->pass == HC_FORWARD ? 1 : 2;
}

static double cost(const hc_pass_plan *plan) {
    unpooled_plan inner;
    plan_unpooled(plan, &inner);
    return inner.pass.traits.method->cost(&inner.pass) +
           pooling_cycles(plan) * (double)hc_element_size(inner.problem.output.whole);
}

static void describe(hc_pass_plan *plan) {
    unpooled_plan inner;
    plan_unpooled(plan, &inner);
    hc_conv_traits traits = inner.pass.traits;
    for (int a = 0; a < HC_AXES; a++) {
        int pool = plan->pass == HC_BACKWARD_DATA ? 1 : plan->problem->pool.at[a];
        while (plan->traits.grain.at[a] * pool % traits.grain.at[a] != 0)
            plan->traits.grain.at[a]++;
    }
    plan->traits.least_block = traits.least_block / hc_pool_places(plan->problem);
    plan->traits.filter_multiple = traits.filter_multiple;
}

// The box of the pooled output whose windows a box of the result needs.
static hc_box pooled_box(const hc_pass_plan *plan, hc_box box) {
    return plan->pass == HC_BACKWARD_DATA
               ? hc_conv_reach(plan->problem, plan->pass, plan->traits.grain, box)
               : box;
}

static int64_t unpooled_size(const hc_pass_plan *plan, hc_box box) {
    return hc_product(hc_shape_size(box.shape), hc_pool_places(plan->problem));
}

// A slab may start anywhere, and then reaches one more window.
static int64_t slab_size(const hc_pass_plan *plan, int depth) {
    hc_box slab = plan->result->own;
    slab.shape.nb = 1;
    slab.shape.nz = hc_min(slab.shape.nz, depth);
    slab.origin.z = 0;
    slab = pooled_box(plan, slab);
    slab.shape.nz += plan->pass == HC_BACKWARD_DATA ? plan->traits.grain.z + 1 : 0;
    return unpooled_size(plan, slab);
}

static void choose_slabs(const hc_pass_plan *plan, unpooled_plan *inner) {
    inner->depth = plan->traits.grain.z * (plan->pass == HC_BACKWARD_DATA ? 2 : 1);
    while (inner->depth < plan->result->whole.nz &&
           slab_size(plan, 2 * inner->depth) <= SLAB_VALUES)
        inner->depth *= 2;
    int64_t size = hc_max64(1, slab_size(plan, inner->depth));
    inner->elements = (int)hc_max64(1, hc_min64(plan->result->own.shape.nb, SLAB_VALUES / size));
    inner->room = size * inner->elements;
}

// Its scratch lies behind that of the inner pass.
static bool set_up(hc_pass_plan *plan) {
    unpooled_plan *inner = plan->state = hc_pool_alloc(plan->resources.pool, 1, sizeof *inner);
    if (!inner)
        return false;
    plan_unpooled(plan, inner);
    plan->inner = &inner->pass;
    if (plan->pass == HC_BACKWARD_WEIGHTS) {
        hc_box block = {.shape = plan->problem->block};
        block.shape.nf = plan->geometry.filters;
        int64_t own = unpooled_size(plan, plan->problem->output.own);
        inner->room = hc_max64(hc_min64(own, SLAB_VALUES), unpooled_size(plan, block));
    } else {
        choose_slabs(plan, inner);
    }
    if (!hc_set_up_pass(&inner->pass))
        return false;
    plan->common_size = inner->pass.common_size + inner->room + 2LL * HC_TENSOR_SLACK;
    return true;
}

static double cost_of_part(const hc_pass_plan *plan, hc_box box) {
    hc_box inner = plan->pass == HC_BACKWARD_DATA ? box : unpooled_box(box, plan->problem->pool);
    return hc_cost_of_part(plan->inner, inner) +
           pooling_cycles(plan) * (double)unpooled_size(plan, pooled_box(plan, box));
}

typedef struct {
    hc_box pooled;
    hc_operand windows;
} slab;

static slab slab_for(const hc_pass_plan *plan, hc_box pooled) {
    pooled.shape.nf = plan->geometry.filters;
    hc_box box = unpooled_box(pooled, plan->problem->pool);
    int64_t row = (int64_t)box.shape.nx * box.shape.nf;
    int64_t lines = plan->inner->common_size / HC_TENSOR_SLACK + 1;
    hc_tensor values = {box.shape, .stride_b = hc_element_size(box.shape), row * box.shape.ny, row,
                        hc_common_scratch(plan) + lines * HC_TENSOR_SLACK};
    return (slab){pooled, {values, box}};
}

static void pool_rows(void *context, int64_t first, int64_t end, int thread) {
    const hc_conv_task *task = context;
    const hc_conv_job *job = task->job;
    const slab *work = task->details;
    const hc_conv_layer_kernels *kernels = &task->plan->resources.kernels->conv_layer;
    hc_point pool = task->plan->problem->pool;
    while (first < end) {
        hc_box box = hc_take_rows(work->pooled, &first, first + 1);
        int b = box.first_element;
        hc_pooled_row row = {pool,
                             box.shape.nx,
                             box.shape.nf,
                             hc_operand_field(&work->windows, b, unpooled_box(box, pool).origin),
                             hc_operand_at(&job->y, b, box.origin),
                             job->argmax.values.origin ? hc_argmax_at(job, b, box.origin) : NULL};
        if (job->pass == HC_FORWARD)
            kernels->max_pool(&row, job->scale, job->overwrites);
        else
            kernels->unpool(&row);
        if (job->pass == HC_FORWARD && job->epilogue)
            job->epilogue(job->epilogue_context, box, thread);
    }
}

// Pools the slab after the inner job, or fills it before.
static void run_on_slab(const hc_pass_plan *plan, const hc_conv_job *job, hc_conv_job inner,
                        hc_box pooled) {
    slab work = slab_for(plan, pooled);
    inner.y = work.windows;
    if (job->pass == HC_FORWARD) {
        inner.box = inner.y.box;
        inner.scale = 1;
        inner.overwrites = true;
        inner.epilogue = NULL;
        hc_run_pass(plan->inner, &inner);
    }
    if (!hc_box_is_empty(pooled))
        hc_share_task((hc_conv_task){plan, job, &work},
                      (int64_t)pooled.shape.nb * pooled.shape.nz * pooled.shape.ny, false,
                      pool_rows);
    if (job->pass != HC_FORWARD)
        hc_run_pass(plan->inner, &inner);
}

static void run_slabs(const hc_pass_plan *plan, const hc_conv_job *job) {
    const unpooled_plan *self = plan->state;
    hc_conv_job inner = *job;
    hc_box all = job->box, *box = &inner.box;
    for (; box->first_element < hc_end_element(all); box->first_element += self->elements) {
        box->shape.nb = hc_min(self->elements, hc_end_element(all) - box->first_element);
        int end = all.origin.z + all.shape.nz;
        for (box->origin.z = all.origin.z; box->origin.z < end; box->origin.z += box->shape.nz) {
            box->shape.nz = hc_min(end - box->origin.z, self->depth - box->origin.z % self->depth);
            hc_box pooled;
            if (!hc_box_intersect(pooled_box(plan, *box), job->y.box, &pooled))
                pooled = (hc_box){0};
            run_on_slab(plan, job, inner, pooled);
        }
    }
}

// Takes as many terms at once as have room, so that all threads have work.
static void run_terms(const hc_pass_plan *plan, const hc_conv_job *job) {
    const unpooled_plan *self = plan->state;
    hc_term terms[MOST_TERMS];
    hc_conv_job inner = *job;
    inner.terms = terms;
    for (int first = 0; first < job->term_count; first += inner.term_count) {
        hc_box all = job->terms[first].block;
        for (inner.term_count = 0;
             inner.term_count < hc_min(MOST_TERMS, job->term_count - first);) {
            hc_term term = job->terms[first + inner.term_count];
            hc_box larger = hc_box_around(all, term.block);
            larger.shape.nf = plan->geometry.filters;
            if (unpooled_size(plan, larger) > self->room)
                break;
            all = larger;
            term.block = unpooled_box(term.block, plan->problem->pool);
            terms[inner.term_count++] = term;
        }
        run_on_slab(plan, job, inner, all);
    }
}

static void run(const hc_pass_plan *plan, const hc_conv_job *job) {
    (job->pass == HC_BACKWARD_WEIGHTS ? run_terms : run_slabs)(plan, job);
}

const hc_conv_method hc_pooled_method = {"pooled",
                                         applies,
                                         cost,
                                         set_up,
                                         .run = run,
                                         .describe = describe,
                                         .calls_epilogue = true,
                                         .cost_of_part = cost_of_part};
