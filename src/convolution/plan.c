#include "convolution/plan.h"

#include "base/error.h"
#include "convolution/method.h"

#include <string.h>

struct hc_conv_plan {
    hc_conv_problem problem;
    hc_pass_plan passes[HC_PASSES];
    int64_t version; // of the weights that were packed
};

#define METHOD(name) &(name),
static const hc_conv_method *const methods[] = {
#include "convolution/methods.def"
};

static hc_pass_plan plan_pass(const hc_conv_problem *problem, hc_conv_resources resources,
                              hc_pass pass) {
    bool is_forward = pass == HC_FORWARD;
    hc_pass_plan plan = {problem,
                         resources,
                         pass,
                         .source = is_forward ? &problem->input : &problem->output,
                         .result = is_forward ? &problem->output : &problem->input,
                         .geometry = is_forward ? problem->geometry
                                                : hc_reverse_geometry(&problem->geometry),
                         .traits = {.column_multiple = 1, .row_multiple = 1}};
    plan.traits.whole.shape =
        (problem->kind == HC_CONV_LAYER ? &problem->output : plan.result)->own.shape;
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
    return plan;
}

const hc_conv_method *hc_conv_choose(const hc_conv_problem *problem, const hc_kernels *kernels,
                                     hc_pass pass) {
    return plan_pass(problem, (hc_conv_resources){kernels}, pass).traits.method;
}

static bool allocate_pass(hc_pass_plan *plan) {
    const hc_conv_method *method = plan->traits.method;
    hc_pool *pool = plan->resources.pool;
    if (!method)
        return hc_fail("no method applies to this convolution");
    return (!method->set_up || method->set_up(plan)) &&
           hc_arrays_create(&plan->packed, pool, plan->problem->weight_sets, plan->packed_size) &&
           hc_arrays_create(&plan->scratch, pool, plan->resources.threads, plan->scratch_size);
}

hc_conv_plan *hc_conv_plan_create(const hc_conv_problem *problem, hc_conv_resources resources) {
    hc_conv_plan *plan = hc_pool_alloc(resources.pool, 1, sizeof *plan);
    int64_t outputs = problem->kind == HC_CONV_LAYER ? hc_shape_size(problem->output.own.shape) : 0;
    uint8_t *argmax = hc_pool_alloc(resources.pool, outputs, sizeof *argmax);
    if (!plan || !argmax)
        return NULL;
    *plan = (hc_conv_plan){*problem, .version = -1};
    for (hc_pass pass = HC_FORWARD; pass < HC_PASSES; pass++) {
        plan->passes[pass] = plan_pass(&plan->problem, resources, pass);
        plan->passes[pass].traits.argmax = argmax;
        if (problem->passes[pass] && !allocate_pass(&plan->passes[pass]))
            return NULL;
    }
    return plan;
}

const hc_conv_traits *hc_conv_traits_of(const hc_conv_plan *plan, hc_pass pass) {
    return &plan->passes[pass].traits;
}

static void pack_pieces(void *context, int64_t first, int64_t end, int thread) {
    const hc_pass_plan *plan = ((const hc_conv_task *)context)->plan;
    for (int64_t index = first; index < end; index++) {
        int set = (int)(index / plan->packed_pieces);
        plan->traits.method->pack(
            plan, hc_array_at(plan->problem->weights, set), (int)(index % plan->packed_pieces),
            hc_array_at(&plan->packed, set), hc_array_at(&plan->scratch, thread));
    }
}

void hc_conv_pack(hc_conv_plan *plan, int64_t version) {
    for (const hc_pass_plan *pass = plan->passes; pass < plan->passes + HC_PASSES; pass++)
        if (pass->packed_size > 0 && version != plan->version)
            hc_share_task((hc_conv_task){pass},
                          (int64_t)plan->problem.weight_sets * pass->packed_pieces, false,
                          pack_pieces);
    plan->version = version;
}

void hc_conv_run_tile(const hc_conv_plan *plan, const hc_conv_job *job, const hc_conv_tile *tile) {
    const hc_pass_plan *pass = &plan->passes[job->pass];
    hc_slice_box result = tile->result;
    for (int y = 0; job->overwrites && !pass->traits.method->overwrites_tiles && y < result.ny; y++)
        memset(result.values + y * result.stride_y, 0,
               sizeof(float) * result.nx * pass->geometry.filters);
    pass->traits.method->run_tile(pass, job, tile);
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
        hc_conv_run_tile(
            task->details, task->job,
            &(hc_conv_tile){element,
                            thread,
                            hc_field_of(source, element),
                            {result.origin, result.stride_y, at.z, at.y, at.x, ny, box.shape.nx}});
    }
}

void hc_conv_run(const hc_conv_plan *plan, const hc_conv_job *job) {
    hc_conv_task task = {&plan->passes[job->pass], job, plan};
    if (task.plan->traits.is_tiled)
        hc_share_task(task, (int64_t)job->box.shape.nb * job->box.shape.nz * row_groups(&task),
                      false, run_tiles);
    else
        task.plan->traits.method->run(task.plan, job);
}
