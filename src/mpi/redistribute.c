#include "mpi/redistribute.h"

typedef struct {
    hc_redistribution pattern;
    const hc_tensor *source, *target;
} planner;

// Tensors on other ranks are laid out otherwise, but only this rank's end of a route is used. The
// far end's offsets are made up, and at worst keep two runs apart that could have been one.
static int64_t offset_in(const hc_tensor *tensor, hc_box held, int z, int y, int x) {
    return hc_tensor_offset(tensor, 0, z - held.origin.z, y - held.origin.y, x - held.origin.x);
}

static void trace_box(const planner *p, hc_box from, hc_box to, hc_box supplied, hc_route *route) {
    hc_box box;
    if (!hc_box_intersect(supplied, to, &box))
        return;
    for (int z = box.origin.z; z < box.origin.z + box.shape.nz; z++)
        for (int y = box.origin.y; y < box.origin.y + box.shape.ny; y++)
            hc_route_add(route, (hc_run){offset_in(p->source, from, z, y, box.origin.x),
                                         offset_in(p->target, to, z, y, box.origin.x),
                                         (int64_t)box.shape.nx * p->source->shape.nf});
}

static void trace(const void *context, hc_place giver, hc_place taker, hc_route *route) {
    const planner *p = context;
    const hc_redistribution *pattern = &p->pattern;
    if (pattern->is_in_place && hc_same_place(giver, taker))
        return;
    hc_box from = pattern->source_box(pattern->context, giver);
    hc_box to = pattern->target_box(pattern->context, taker), box;
    if (!pattern->supplies)
        trace_box(p, from, to, from, route);
    else if (hc_box_intersect(from, to, &box))
        for (int64_t i = 0; pattern->supplies(pattern->context, giver, i, &box); i++)
            trace_box(p, from, to, box, route);
}

hc_exchange *hc_plan_redistribution(hc_pool *pool, const hc_grid *grid, hc_redistribution pattern,
                                    const hc_tensor *source, const hc_tensor *target) {
    return hc_plan_exchange(pool, grid, 1, pattern.is_replicated,
                            (hc_tracer){trace, &(planner){pattern, source, target}});
}

void hc_redistribute(const hc_exchange *plan, hc_tensor source, hc_tensor target) {
    hc_exchange_start(plan, &source, &target);
    hc_exchange_finish(plan, &target);
}
