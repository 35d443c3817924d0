#include "mpi/halo.h"

#include "mpi/exchange.h"

enum { OUTSIDE = -1 };

struct hc_halo_plan {
    hc_exchange *exchange;
    hc_route outside;
};

typedef struct {
    const hc_tensor *subdomain;
    hc_domain domain;
    hc_place parts;
    hc_border border;
} planner;

int hc_border_source(hc_border border, int at, int size) {
    if (at >= 0 && at < size)
        return at;
    if (border != HC_MIRRORED_BORDER)
        return border == HC_PERIODIC_BORDER ? hc_floor_mod(at, size) : OUTSIDE;
    at = hc_floor_mod(at, 2 * size);
    return at < size ? at : 2 * size - 1 - at;
}

static int source_of(const planner *p, int axis, int at) {
    return hc_border_source(p->border, at, p->domain.shape.extent[axis]);
}

static bool spans(hc_box box, int axis, int at) {
    return at >= box.origin.at[axis] && at < box.origin.at[axis] + box.shape.extent[axis];
}

static bool supplies(const planner *p, hc_box giver, hc_box extended) {
    bool found = true;
    for (int a = 0; found && a < HC_AXES; a++) {
        found = false;
        for (int i = 0; !found && i < extended.shape.extent[a]; i++)
            found = spans(giver, a, source_of(p, a, extended.origin.at[a] + i));
    }
    return found;
}

// Only this rank's end of a route is used, so the far end's offsets may be made up.
static int64_t offset_in(const planner *p, hc_box box, hc_point at) {
    return hc_offset_in_box(p->subdomain, box, box.first_element, at);
}

// Without a giver, it collects the pixels that have no source.
static void trace_row(const planner *p, const hc_box *giver, hc_box own, hc_point at,
                      hc_route *route) {
    hc_point from = {.z = source_of(p, HC_Z, at.z), .y = source_of(p, HC_Y, at.y)};
    if (giver && !(spans(*giver, HC_Z, from.z) && spans(*giver, HC_Y, from.y)))
        return;
    bool crosses_subdomain = spans(own, HC_Z, at.z) && spans(own, HC_Y, at.y);
    for (; at.x < own.origin.x + own.shape.nx + p->subdomain->halo.x; at.x++) {
        if (crosses_subdomain && at.x == own.origin.x) {
            at.x += own.shape.nx - 1;
            continue;
        }
        from.x = source_of(p, HC_X, at.x);
        int64_t to = offset_in(p, own, at);
        if (giver ? spans(*giver, HC_X, from.x)
                  : from.z == OUTSIDE || from.y == OUTSIDE || from.x == OUTSIDE)
            hc_route_add(route,
                         (hc_run){giver ? offset_in(p, *giver, from) : to, to, own.shape.nf});
    }
}

// Walks the taker's halo in memory order, and collects the pixels that the giver supplies.
static void trace(const void *context, hc_place giver, hc_place taker, hc_route *route) {
    const planner *p = context;
    bool has_giver = giver.x != OUTSIDE;
    hc_box own = hc_share(p->domain, p->parts, taker);
    hc_box given = has_giver ? hc_share(p->domain, p->parts, giver) : own;
    hc_box extended = hc_box_with_halo(own, p->subdomain->halo);
    if (giver.b != taker.b || (has_giver && !supplies(p, given, extended)))
        return;
    for (int64_t row = 0; row < (int64_t)extended.shape.nz * extended.shape.ny; row++)
        trace_row(p, has_giver ? &given : NULL, own, hc_start_of_row(extended, row), route);
}

hc_halo_plan *hc_halo_plan_create(hc_pool *pool, const hc_grid *grid, hc_domain domain,
                                  const hc_tensor *subdomain, hc_border border) {
    hc_tracer tracer = {trace, &(planner){subdomain, domain, grid->size, border}};
    hc_place nobody = {.x = OUTSIDE, .b = grid->at.b};
    hc_halo_plan *plan = hc_pool_alloc(pool, 1, sizeof *plan);
    if (!plan || !hc_route_trace(&plan->outside, pool, tracer, nobody, grid->at))
        return NULL;
    plan->exchange = hc_plan_exchange(pool, grid, subdomain->shape.nb, domain.replicated, tracer);
    return plan->exchange ? plan : NULL;
}

void hc_halo_start(const hc_halo_plan *plan, hc_tensor *subdomain) {
    hc_exchange_start(plan->exchange, subdomain, subdomain);
}

void hc_halo_finish(const hc_halo_plan *plan, hc_tensor *subdomain) {
    hc_exchange_finish(plan->exchange, subdomain);
}

void hc_halo_exchange(const hc_halo_plan *plan, hc_tensor *subdomain) {
    hc_halo_start(plan, subdomain);
    hc_halo_finish(plan, subdomain);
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
