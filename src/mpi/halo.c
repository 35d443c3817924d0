#include "mpi/halo.h"

#include "mpi/exchange.h"

enum { OUTSIDE = -1 };

struct hc_halo_plan {
    hc_exchange *exchange;
    hc_route outside;
};

typedef struct {
    const hc_tensor *subdomain;
    hc_shape whole;
    bool mirror, is_replicated;
} planner;

// A position along one axis: the part that owns it (or OUTSIDE), and the place within that part.
typedef struct {
    int part, at;
} source;

static source source_of(const planner *p, int axis, int part, int at) {
    int share = p->subdomain->shape.extent[axis], size = p->whole.extent[axis];
    int global = (p->is_replicated ? 0 : part * share) + at;
    if (global < 0 || global >= size) {
        if (!p->mirror)
            return (source){OUTSIDE, at};
        global = hc_floor_mod(global, 2 * size);
        global = global < size ? global : 2 * size - 1 - global;
    }
    return (source){p->is_replicated ? part : global / share, global % share};
}

static bool supplies(const planner *p, int axis, int giver, int taker) {
    int halo = p->subdomain->halo.at[axis];
    for (int at = -halo; at < p->subdomain->shape.extent[axis] + halo; at++)
        if (source_of(p, axis, taker, at).part == giver)
            return true;
    return false;
}

// Walks the taker's halo in memory order, and collects the pixels that the giver supplies.
static void trace(const void *context, hc_place giver, hc_place taker, hc_route *route) {
    const planner *p = context;
    if (giver.x != OUTSIDE &&
        (!supplies(p, HC_X, giver.x, taker.x) || !supplies(p, HC_Y, giver.y, taker.y)))
        return;
    const hc_tensor *subdomain = p->subdomain;
    hc_shape shape = subdomain->shape;
    for (int z = -subdomain->halo.z; z < shape.nz + subdomain->halo.z; z++) {
        for (int y = -subdomain->halo.y; y < shape.ny + subdomain->halo.y; y++) {
            source sz = source_of(p, HC_Z, 0, z), sy = source_of(p, HC_Y, taker.y, y);
            bool crosses_subdomain = z >= 0 && z < shape.nz && y >= 0 && y < shape.ny;
            for (int x = -subdomain->halo.x; x < shape.nx + subdomain->halo.x; x++) {
                if (crosses_subdomain && x == 0) {
                    x = shape.nx - 1;
                    continue;
                }
                source sx = source_of(p, HC_X, taker.x, x);
                bool outside = sz.part == OUTSIDE || sy.part == OUTSIDE || sx.part == OUTSIDE;
                if (outside ? giver.x == OUTSIDE : sy.part == giver.y && sx.part == giver.x)
                    hc_route_add(route,
                                 (hc_run){hc_tensor_offset(subdomain, 0, sz.at, sy.at, sx.at),
                                          hc_tensor_offset(subdomain, 0, z, y, x), shape.nf});
            }
        }
    }
}

hc_halo_plan *hc_halo_plan_create(hc_pool *pool, const hc_grid *grid, hc_domain domain,
                                  const hc_tensor *subdomain, bool mirror) {
    hc_tracer tracer = {trace, &(planner){subdomain, domain.shape, mirror, domain.replicated}};
    hc_halo_plan *plan = hc_pool_alloc(pool, 1, sizeof *plan);
    if (!plan || !hc_route_trace(&plan->outside, pool, tracer, (hc_place){.x = OUTSIDE}, grid->at))
        return NULL;
    plan->exchange = hc_plan_exchange(pool, grid, subdomain->shape.nb, domain.replicated, tracer);
    return plan->exchange ? plan : NULL;
}

void hc_halo_start(const hc_halo_plan *plan, hc_tensor *subdomain) {
    hc_exchange_start(plan->exchange, subdomain, subdomain, HC_FORWARDS);
}

void hc_halo_finish(const hc_halo_plan *plan, hc_tensor *subdomain) {
    hc_exchange_finish(plan->exchange, subdomain, subdomain, HC_FORWARDS);
}

void hc_halo_exchange(const hc_halo_plan *plan, hc_tensor *subdomain) {
    hc_halo_start(plan, subdomain);
    hc_halo_finish(plan, subdomain);
}

void hc_halo_return(const hc_halo_plan *plan, hc_tensor *subdomain) {
    hc_exchange_start(plan->exchange, subdomain, subdomain, HC_BACKWARDS);
    hc_exchange_finish(plan->exchange, subdomain, subdomain, HC_BACKWARDS);
}

void hc_halo_fill_outside(const hc_halo_plan *plan, hc_tensor *subdomain, float value) {
    if (hc_is_dry_run(plan->exchange->comm))
        return;
    const hc_route *route = &plan->outside;
    for (int b = 0; b < subdomain->shape.nb; b++)
        for (int64_t i = 0; i < route->run_count; i++)
            hc_fill(hc_tensor_write(subdomain) + b * subdomain->stride_b + route->runs[i].to,
                    route->runs[i].count, value);
}
