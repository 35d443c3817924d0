#include "mpi/exchange.h"

#include "base/error.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { EXCHANGE_TAG = 1 };

void hc_route_add(hc_route *route, hc_run run) {
    hc_run *last = &route->last;
    route->value_count += run.count;
    if (route->run_count > 0 && last->from + last->count == run.from &&
        last->to + last->count == run.to) {
        last->count += run.count;
    } else {
        *last = run;
        route->run_count++;
    }
    if (route->runs)
        route->runs[route->run_count - 1] = *last;
}

bool hc_route_trace(hc_route *route, hc_pool *pool, hc_tracer tracer, hc_place giver,
                    hc_place taker) {
    tracer.trace(tracer.context, giver, taker, route);
    if (route->run_count == 0)
        return true;
    *route = (hc_route){.runs = hc_pool_alloc(pool, route->run_count, sizeof *route->runs)};
    if (route->runs)
        tracer.trace(tracer.context, giver, taker, route);
    return route->runs != NULL;
}

static int length_of(const hc_exchange *exchange, const hc_route *route) {
    return (int)(route->value_count * exchange->elements);
}

// An empty route is left out.
static bool add_route(const hc_exchange *exchange, hc_pool *pool, hc_list *routes, int rank,
                      hc_route traced) {
    int64_t count = traced.value_count * exchange->elements;
    if (count == 0)
        return true;
    if (count > INT_MAX)
        return hc_fail("it needs a message of more than 2^31 values; use a larger batch width");
    hc_route *route = hc_list_new(pool, routes, sizeof *route);
    if (!route)
        return false;
    *route = traced;
    route->rank = rank;
    if (!exchange->lender)
        route->message = hc_pool_alloc(pool, count, sizeof *route->message);
    return route->message || exchange->lender;
}

static void free_requests(void *context) {
    hc_exchange *exchange = context;
    for (int i = 0; i < exchange->request_count; i++)
        MPI_Request_free(&exchange->requests[i]);
}

static bool create_requests(hc_exchange *exchange, hc_pool *pool) {
    int count = exchange->sends.count + exchange->receives.count;
    if (count == 0 || !hc_has_peers(exchange->comm))
        return true;
    MPI_Request *request = exchange->requests = hc_pool_alloc(pool, count, sizeof(MPI_Request));
    if (!request || (!exchange->lender && !hc_pool_on_free(pool, free_requests, exchange)))
        return false;
    exchange->request_count = count;
    if (exchange->lender)
        return true;
    HC_EACH (const hc_route, route, exchange->receives)
        MPI_Recv_init(route->message, length_of(exchange, route), MPI_FLOAT, route->rank,
                      EXCHANGE_TAG, exchange->comm.handle, request++);
    HC_EACH (const hc_route, route, exchange->sends)
        MPI_Send_init(route->message, length_of(exchange, route), MPI_FLOAT, route->rank,
                      EXCHANGE_TAG, exchange->comm.handle, request++);
    return true;
}

// Orders routes by the values that they take from the source.
static int compare_sources(const void *first, const void *second) {
    const hc_route *a = *(hc_route *const *)first, *b = *(hc_route *const *)second;
    int64_t difference = a->run_count - b->run_count;
    for (int64_t i = 0; difference == 0 && i < a->run_count; i++)
        difference = a->runs[i].from != b->runs[i].from ? a->runs[i].from - b->runs[i].from
                                                        : a->runs[i].count - b->runs[i].count;
    return (difference > 0) - (difference < 0);
}

// Ranks that read the same box get the same message. Their routes follow one another, and share
// their runs.
static bool reserve_loan(const hc_exchange *exchange, hc_pool *pool) {
    hc_route **sends = (hc_route **)exchange->sends.items;
    int64_t count = 0;
    if (sends)
        qsort(sends, (size_t)exchange->sends.count, sizeof(hc_route *), compare_sources);
    for (int i = 0; sends && i < exchange->sends.count; i++) {
        if (i > 0 && compare_sources(&sends[i - 1], &sends[i]) == 0)
            sends[i]->runs = sends[i - 1]->runs;
        else
            count += length_of(exchange, sends[i]);
    }
    HC_EACH (const hc_route, route, exchange->receives)
        count += length_of(exchange, route);
    return hc_pool_reserve_scratch(pool, count, sizeof(float));
}

hc_exchange *hc_plan_exchange(hc_pool *pool, const hc_grid *grid, int elements, bool is_local,
                              hc_tracer tracer) {
    hc_exchange *exchange = hc_pool_alloc(pool, 1, sizeof *exchange);
    if (!exchange)
        return NULL;
    *exchange = (hc_exchange){grid->all, elements, tracer.borrows ? pool : NULL};
    bool ok = hc_route_trace(&exchange->local, pool, tracer, grid->at, grid->at);
    for (int rank = 0; ok && !is_local && rank < hc_place_count(grid->size); rank++) {
        hc_place other = hc_place_at(grid->size, rank);
        hc_route in = {0}, out = {0};
        if (!hc_same_place(other, grid->at) && (tracer.crosses_slices || other.b == grid->at.b))
            ok = hc_route_trace(&in, pool, tracer, other, grid->at) &&
                 hc_route_trace(&out, pool, tracer, grid->at, other) &&
                 add_route(exchange, pool, &exchange->receives, rank, in) &&
                 add_route(exchange, pool, &exchange->sends, rank, out);
    }
    return ok && (!exchange->lender || reserve_loan(exchange, pool)) &&
                   create_requests(exchange, pool)
               ? exchange
               : NULL;
}

// Without a target it packs the route's message, and without a source it unpacks that.
static void move_runs(const hc_exchange *exchange, const hc_route *route, const hc_tensor *source,
                      hc_tensor *target) {
    int64_t packed = 0;
    for (int b = 0; b < exchange->elements; b++) {
        for (int64_t i = 0; i < route->run_count; i++) {
            const hc_run *run = &route->runs[i];
            memcpy(target ? hc_array_at(target, b) + run->to : route->message + packed,
                   source ? hc_array_at(source, b) + run->from : route->message + packed,
                   (size_t)run->count * sizeof(float));
            packed += run->count;
        }
    }
}

static void start_persistent(const hc_exchange *exchange, const hc_tensor *source) {
    HC_EACH (const hc_route, route, exchange->sends)
        move_runs(exchange, route, source, NULL);
    if (exchange->request_count > 0)
        MPI_Startall(exchange->request_count, exchange->requests);
}

// MPI could take the runs as a datatype and need no message, but between the ranks of a node it
// would then pass them through each pair's shared memory, which ends up larger.
static void start_on_loan(const hc_exchange *exchange, const hc_tensor *source) {
    MPI_Request *request = exchange->requests;
    float *message = exchange->lender->scratch;
    HC_EACH (hc_route, route, exchange->receives) {
        route->message = message;
        message += length_of(exchange, route);
        MPI_Irecv(route->message, length_of(exchange, route), MPI_FLOAT, route->rank, EXCHANGE_TAG,
                  exchange->comm.handle, request++);
    }
    const hc_route *packed = NULL;
    HC_EACH (hc_route, route, exchange->sends) {
        if (!packed || route->runs != packed->runs) {
            route->message = message;
            message += length_of(exchange, route);
            move_runs(exchange, route, source, NULL);
            packed = route;
        }
        MPI_Isend(packed->message, length_of(exchange, route), MPI_FLOAT, route->rank, EXCHANGE_TAG,
                  exchange->comm.handle, request++);
    }
}

static int64_t bytes_on(const hc_exchange *exchange, hc_list routes) {
    int64_t values = 0;
    HC_EACH (const hc_route, route, routes)
        values += length_of(exchange, route);
    return values * (int64_t)sizeof(float);
}

void hc_exchange_start(const hc_exchange *exchange, const hc_tensor *source, hc_tensor *target) {
    int64_t sent = bytes_on(exchange, exchange->sends);
    if (sent > 0)
        hc_traffic_so_far.halo_bytes += sent;
    hc_count_round(hc_max(exchange->sends.count, exchange->receives.count),
                   hc_max64(sent, bytes_on(exchange, exchange->receives)));
    if (hc_is_dry_run(exchange->comm))
        return;
    (exchange->lender ? start_on_loan : start_persistent)(exchange, source);
    move_runs(exchange, &exchange->local, source, target);
}

void hc_exchange_finish(const hc_exchange *exchange, hc_tensor *target) {
    if (exchange->request_count == 0)
        return;
    for (int i = 0; i < exchange->request_count; i++)
        HC_WAITING(MPI_Wait(&exchange->requests[i], MPI_STATUS_IGNORE));
    HC_EACH (const hc_route, route, exchange->receives)
        move_runs(exchange, route, NULL, target);
}
