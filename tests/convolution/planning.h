// Plans that take a given method, pretend threads, and random cuts of a box.
#ifndef HC_TESTS_CONVOLUTION_PLANNING_H
#define HC_TESTS_CONVOLUTION_PLANNING_H

#include "convolution/method.h"
#include "convolution/plan.h"
#include "tests/support/unit.h"

// The threads take their turns one after the other, the last first. `team` points at their number.
static inline void in_turn(const void *team, int64_t count, bool is_dynamic, hc_work *work,
                           void *context) {
    (void)is_dynamic;
    int threads = *(const int *)team;
    for (int thread = threads - 1; thread >= 0; thread--)
        work(context, count * thread / threads, count * (thread + 1) / threads, thread);
}

// A plan for one pass with its weights packed, or NULL if the problem's method does not apply.
static inline hc_conv_plan *plan_for(hc_conv_problem problem, hc_pass pass,
                                     const hc_kernels *kernels, hc_pool *pool, int threads) {
    if (hc_conv_choose(&problem, kernels, pass).method != problem.method)
        return NULL;
    int *team = hc_pool_alloc(pool, 1, sizeof *team);
    if (!team)
        abort();
    *team = threads;
    problem.passes[pass] = true;
    hc_conv_plan *plan =
        hc_conv_plan_create(&problem, (hc_conv_resources){kernels, pool, {threads, in_turn, team}});
    if (!plan)
        abort();
    hc_conv_pack(plan, 1);
    return plan;
}

static inline hc_conv_side whole_side(hc_shape shape) {
    return (hc_conv_side){shape, {.shape = shape}, 1};
}

// Cuts the job's box in two on each axis, at a multiple of `steps`, and runs the up to 8 parts.
static inline void run_in_boxes(const hc_conv_plan *plan, hc_conv_job job, hc_point steps,
                                hc_taus *random) {
    hc_box all = job.box;
    hc_point cut;
    for (int a = 0; a < HC_AXES; a++)
        cut.at[a] = steps.at[a] * random_int(random, 0, all.shape.extent[a] / steps.at[a]);
    for (int corner = 0; corner < 1 << HC_AXES; corner++) {
        for (int a = 0; a < HC_AXES; a++) {
            bool is_second = corner >> a & 1;
            job.box.origin.at[a] = all.origin.at[a] + (is_second ? cut.at[a] : 0);
            job.box.shape.extent[a] = is_second ? all.shape.extent[a] - cut.at[a] : cut.at[a];
        }
        if (hc_shape_size(job.box.shape) > 0)
            hc_conv_run(plan, &job);
    }
}

#endif
