#include "mpi/halo.h"

#include "base/error.h"

#include <limits.h>
#include <string.h>

enum { HALO_TAG = 1, OUTSIDE = -1 };

// Values that lie in a row both where they come from and where they go, as offsets in an element.
typedef struct {
    int64_t from, to, count;
} run;

typedef struct {
    run *runs; // NULL while they are only being counted
    int64_t run_count, value_count;
    int rank;
    float *message;
} route;

struct hc_halo_plan {
    hc_comm comm;
    route local, outside;
    hc_list sends, receives; // of route
    // Persistent. For each direction: those that come in, then those that go out.
    MPI_Request *requests[2];
    int request_count;
};

typedef struct {
    hc_pool *pool;
    const hc_tensor *subdomain;
    hc_shape whole;
    bool mirror;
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

static void extend(route *path, run *last, run next) {
    path->value_count += next.count;
    if (path->run_count > 0 && last->from + last->count == next.from &&
        last->to + last->count == next.to) {
        last->count += next.count;
    } else {
        *last = next;
        path->run_count++;
    }
    if (path->runs)
        path->runs[path->run_count - 1] = *last;
}

// Walks the halo of `taker` in memory order, and collects the pixels that `giver` supplies.
static void trace(const planner *p, hc_point giver, hc_point taker, route *path) {
    const hc_tensor *subdomain = p->subdomain;
    hc_shape shape = subdomain->shape;
    run last = {0};
    path->run_count = path->value_count = 0;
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
                    extend(path, &last,
                           (run){hc_tensor_offset(subdomain, 0, sz.at, sy.at, sx.at),
                                 hc_tensor_offset(subdomain, 0, z, y, x), shape.nf});
            }
        }
    }
}

static bool plan_route(const planner *p, hc_point giver, hc_point taker, route *path) {
    trace(p, giver, taker, path);
    path->runs = hc_pool_alloc(p->pool, path->run_count, sizeof *path->runs);
    if (path->runs)
        trace(p, giver, taker, path);
    return path->runs != NULL;
}

static bool plan_message(const planner *p, hc_point giver, hc_point taker, int rank,
                         hc_list *routes) {
    if (!supplies(p, HC_X, giver.x, taker.x) || !supplies(p, HC_Y, giver.y, taker.y))
        return true;
    route *path = hc_list_new(p->pool, routes, sizeof *path);
    if (!path || !plan_route(p, giver, taker, path))
        return false;
    int64_t count = path->value_count * p->subdomain->shape.nb;
    if (count > INT_MAX)
        return hc_fail(
            "its halo needs a message of more than 2^31 values; use a larger batch width");
    path->rank = rank;
    path->message = hc_pool_alloc(p->pool, count, sizeof *path->message);
    return path->message != NULL;
}

static hc_list incoming(const hc_halo_plan *plan, bool backwards) {
    return backwards ? plan->sends : plan->receives;
}

static void free_requests(void *context) {
    hc_halo_plan *plan = context;
    for (int backwards = 0; backwards < 2; backwards++)
        for (int i = 0; i < plan->request_count; i++)
            MPI_Request_free(&plan->requests[backwards][i]);
}

static bool create_requests(hc_halo_plan *plan, hc_pool *pool, int elements) {
    int count = plan->sends.count + plan->receives.count;
    plan->requests[0] = hc_pool_alloc(pool, count, sizeof(MPI_Request));
    plan->requests[1] = hc_pool_alloc(pool, count, sizeof(MPI_Request));
    if (!plan->requests[0] || !plan->requests[1] || !hc_pool_on_free(pool, free_requests, plan))
        return false;
    plan->request_count = hc_has_peers(plan->comm) ? count : 0;
    for (int backwards = 0; plan->request_count > 0 && backwards < 2; backwards++) {
        MPI_Request *request = plan->requests[backwards];
        HC_EACH (const route, path, incoming(plan, backwards))
            MPI_Recv_init(path->message, (int)(path->value_count * elements), MPI_FLOAT, path->rank,
                          HALO_TAG, plan->comm.handle, request++);
        HC_EACH (const route, path, incoming(plan, !backwards))
            MPI_Send_init(path->message, (int)(path->value_count * elements), MPI_FLOAT, path->rank,
                          HALO_TAG, plan->comm.handle, request++);
    }
    return true;
}

hc_halo_plan *hc_halo_plan_create(hc_pool *pool, const hc_grid *grid, hc_domain domain,
                                  const hc_tensor *subdomain, bool mirror) {
    planner p = {pool, subdomain, domain.shape, mirror};
    hc_place parts = domain.replicated ? (hc_place){1, 1, 1} : grid->size;
    hc_point me = {.y = grid->at.y % parts.y, .x = grid->at.x % parts.x};
    hc_halo_plan *plan = hc_pool_alloc(pool, 1, sizeof *plan);
    bool ok = plan && plan_route(&p, me, me, &plan->local) &&
              plan_route(&p, (hc_point){.x = OUTSIDE}, me, &plan->outside);
    for (int index = 0; ok && index < parts.x * parts.y; index++) {
        hc_point other = {.y = index / parts.x, .x = index % parts.x};
        int rank = hc_place_index(grid->size, (hc_place){other.x, other.y, grid->at.b});
        if (other.x != me.x || other.y != me.y)
            ok = plan_message(&p, other, me, rank, &plan->receives) &&
                 plan_message(&p, me, other, rank, &plan->sends);
    }
    if (!ok)
        return NULL;
    plan->comm = grid->all;
    return create_requests(plan, pool, subdomain->shape.nb) ? plan : NULL;
}

// Forwards, values go from their sources to the halo and replace it. Backwards, they go from the
// halo to their sources and are added.
typedef enum { PACK, UNPACK, WITHIN_SUBDOMAIN } move;

static void move_run(float *restrict to, const float *restrict from, int64_t count, bool adds) {
    if (!adds)
        memcpy(to, from, (size_t)count * sizeof *to);
    for (int64_t i = 0; adds && i < count; i++)
        to[i] += from[i];
}

static void move_runs(const route *path, hc_tensor *subdomain, move kind, bool backwards) {
    float *message = path->message;
    for (int b = 0; b < subdomain->shape.nb; b++) {
        float *element = hc_tensor_write(subdomain) + b * subdomain->stride_b;
        for (const run *r = path->runs; r < path->runs + path->run_count; r++) {
            move_run(kind == PACK ? message : element + (backwards ? r->from : r->to),
                     kind == UNPACK ? message : element + (backwards ? r->to : r->from), r->count,
                     backwards && kind != PACK);
            if (kind != WITHIN_SUBDOMAIN)
                message += r->count;
        }
    }
}

static void start(const hc_halo_plan *plan, hc_tensor *subdomain, bool backwards) {
    HC_EACH (const route, path, incoming(plan, !backwards))
        hc_traffic_so_far.halo_bytes +=
            path->value_count * subdomain->shape.nb * (int64_t)sizeof(float);
    if (hc_is_dry_run(plan->comm))
        return;
    HC_EACH (const route, path, incoming(plan, !backwards))
        move_runs(path, subdomain, PACK, backwards);
    if (plan->request_count > 0)
        MPI_Startall(plan->request_count, plan->requests[backwards]);
    move_runs(&plan->local, subdomain, WITHIN_SUBDOMAIN, backwards);
}

static void finish(const hc_halo_plan *plan, hc_tensor *subdomain, bool backwards) {
    if (plan->request_count == 0)
        return;
    for (int i = 0; i < plan->request_count; i++)
        HC_WAITING(MPI_Wait(&plan->requests[backwards][i], MPI_STATUS_IGNORE));
    HC_EACH (const route, path, incoming(plan, backwards))
        move_runs(path, subdomain, UNPACK, backwards);
}

void hc_halo_start(const hc_halo_plan *plan, hc_tensor *subdomain) {
    start(plan, subdomain, false);
}

void hc_halo_finish(const hc_halo_plan *plan, hc_tensor *subdomain) {
    finish(plan, subdomain, false);
}

void hc_halo_exchange(const hc_halo_plan *plan, hc_tensor *subdomain) {
    start(plan, subdomain, false);
    finish(plan, subdomain, false);
}

void hc_halo_return(const hc_halo_plan *plan, hc_tensor *subdomain) {
    start(plan, subdomain, true);
    finish(plan, subdomain, true);
}

void hc_halo_fill_outside(const hc_halo_plan *plan, hc_tensor *subdomain, float value) {
    if (hc_is_dry_run(plan->comm))
        return;
    const route *path = &plan->outside;
    for (int b = 0; b < subdomain->shape.nb; b++)
        for (const run *r = path->runs; r < path->runs + path->run_count; r++)
            hc_fill(hc_tensor_write(subdomain) + b * subdomain->stride_b + r->to, r->count, value);
}
