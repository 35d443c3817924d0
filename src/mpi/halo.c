#include "mpi/halo.h"

#include "mpi/exchange.h"

enum { OUTSIDE = -1 };

struct hc_halo_plan {
    hc_exchange exchange;
    hc_route outside;
};

// The route from one rank's subdomain to the halo of another's. Ranks are places in a slice.
typedef struct {
    const hc_tensor *subdomain;
    hc_shape whole;
    bool mirror;
    hc_point giver, taker;
} planner;

// A position along one axis: the part that owns it (or OUTSIDE), and the place within that part.
typedef struct {
    int part, at;
} source;

static source source_of(const planner *p, int axis, int part, int at) {
    int share = p->subdomain->shape.extent[axis], size = p->whole.extent[axis];
    int global = part * share + at;
    if (global < 0 || global >= size) {
        if (!p->mirror)
            return (source){OUTSIDE, at};
        global = hc_floor_mod(global, 2 * size);
        global = global < size ? global : 2 * size - 1 - global;
    }
    return (source){global / share, global % share};
}

static bool supplies(const planner *p, int axis, int giver, int taker) {
    int halo = p->subdomain->halo.at[axis];
    for (int at = -halo; at < p->subdomain->shape.extent[axis] + halo; at++)
        if (source_of(p, axis, taker, at).part == giver)
            return true;
    return false;
}

// Walks the taker's halo in memory order, and collects the pixels that the giver supplies.
static void trace(const void *context, hc_route *route) {
    const planner *p = context;
    const hc_tensor *subdomain = p->subdomain;
    hc_shape shape = subdomain->shape;
    for (int z = -subdomain->halo.z; z < shape.nz + subdomain->halo.z; z++) {
        for (int y = -subdomain->halo.y; y < shape.ny + subdomain->halo.y; y++) {
            source sz = source_of(p, HC_Z, 0, z), sy = source_of(p, HC_Y, p->taker.y, y);
            bool crosses_subdomain = z >= 0 && z < shape.nz && y >= 0 && y < shape.ny;
            for (int x = -subdomain->halo.x; x < shape.nx + subdomain->halo.x; x++) {
                if (crosses_subdomain && x == 0) {
                    x = shape.nx - 1;
                    continue;
                }
                source sx = source_of(p, HC_X, p->taker.x, x);
                bool outside = sz.part == OUTSIDE || sy.part == OUTSIDE || sx.part == OUTSIDE;
                if (outside ? p->giver.x == OUTSIDE
                            : sy.part == p->giver.y && sx.part == p->giver.x)
                    hc_route_add(route,
                                 (hc_run){hc_tensor_offset(subdomain, 0, sz.at, sy.at, sx.at),
                                          hc_tensor_offset(subdomain, 0, z, y, x), shape.nf});
            }
        }
    }
}

static planner between(planner p, hc_point giver, hc_point taker) {
    p.giver = giver;
    p.taker = taker;
    return p;
}

static bool add_route(hc_exchange *exchange, hc_pool *pool, hc_list *routes, int rank, planner p) {
    return !supplies(&p, HC_X, p.giver.x, p.taker.x) || !supplies(&p, HC_Y, p.giver.y, p.taker.y) ||
           hc_exchange_add(exchange, pool, routes, rank, trace, &p);
}

hc_halo_plan *hc_halo_plan_create(hc_pool *pool, const hc_grid *grid, hc_domain domain,
                                  const hc_tensor *subdomain, bool mirror) {
    hc_place parts = domain.replicated ? (hc_place){1, 1, 1} : grid->size;
    hc_point me = {.y = grid->at.y % parts.y, .x = grid->at.x % parts.x};
    planner local = {subdomain, domain.shape, mirror, me, me};
    planner outside = between(local, (hc_point){.x = OUTSIDE}, me);
    hc_halo_plan *plan = hc_pool_alloc(pool, 1, sizeof *plan);
    if (!plan)
        return NULL;
    hc_exchange *exchange = &plan->exchange;
    *exchange = (hc_exchange){grid->all, subdomain->shape.nb};
    bool ok = hc_route_trace(&exchange->local, pool, trace, &local) &&
              hc_route_trace(&plan->outside, pool, trace, &outside);
    for (int index = 0; ok && index < parts.x * parts.y; index++) {
        hc_point other = {.y = index / parts.x, .x = index % parts.x};
        int rank = hc_place_index(grid->size, (hc_place){other.x, other.y, grid->at.b});
        if (other.x != me.x || other.y != me.y)
            ok = add_route(exchange, pool, &exchange->receives, rank, between(local, other, me)) &&
                 add_route(exchange, pool, &exchange->sends, rank, between(local, me, other));
    }
    return ok && hc_exchange_commit(exchange, pool) ? plan : NULL;
}

void hc_halo_start(const hc_halo_plan *plan, hc_tensor *subdomain) {
    hc_exchange_start(&plan->exchange, subdomain, subdomain, HC_FORWARDS);
}

void hc_halo_finish(const hc_halo_plan *plan, hc_tensor *subdomain) {
    hc_exchange_finish(&plan->exchange, subdomain, subdomain, HC_FORWARDS);
}

void hc_halo_exchange(const hc_halo_plan *plan, hc_tensor *subdomain) {
    hc_halo_start(plan, subdomain);
    hc_halo_finish(plan, subdomain);
}

void hc_halo_return(const hc_halo_plan *plan, hc_tensor *subdomain) {
    hc_exchange_start(&plan->exchange, subdomain, subdomain, HC_BACKWARDS);
    hc_exchange_finish(&plan->exchange, subdomain, subdomain, HC_BACKWARDS);
}

void hc_halo_fill_outside(const hc_halo_plan *plan, hc_tensor *subdomain, float value) {
    if (hc_is_dry_run(plan->exchange.comm))
        return;
    const hc_route *route = &plan->outside;
    for (int b = 0; b < subdomain->shape.nb; b++)
        for (int64_t i = 0; i < route->run_count; i++)
            hc_fill(hc_tensor_write(subdomain) + b * subdomain->stride_b + route->runs[i].to,
                    route->runs[i].count, value);
}
