// A fixed pattern of copies between the tensors of several ranks, planned once and run many times.
// Halo exchange and redistribution differ only in the routes that they plan.
#ifndef HC_MPI_EXCHANGE_H
#define HC_MPI_EXCHANGE_H

#include "mpi/grid.h"

// Values that lie in a row both in the source and in the target, as offsets in a batch element.
typedef struct {
    int64_t from, to, count;
} hc_run;

// All that one rank copies to another, or to itself, in an order on which both agree.
typedef struct {
    hc_run *runs, last; // `runs` is NULL while they are only being counted
    int64_t run_count, value_count;
    int rank;
    float *message;
} hc_route;

// `trace` calls hc_route_add for each run that goes from one rank to another. It is called twice
// for a route, and must do the same.
typedef struct {
    void (*trace)(const void *context, hc_place giver, hc_place taker, hc_route *route);
    const void *context;
    bool crosses_slices; // ranks with other batch elements take part too
    // Its messages lie in the pool's scratch, so its finish must follow its start at once.
    bool borrows;
} hc_tracer;

void hc_route_add(hc_route *route, hc_run run);
bool hc_route_trace(hc_route *route, hc_pool *pool, hc_tracer tracer, hc_place giver,
                    hc_place taker);

typedef struct {
    hc_comm comm;
    int elements;          // batch elements, all of which take the same routes
    const hc_pool *lender; // NULL if it has messages of its own, and so persistent requests
    hc_route local;
    hc_list sends, receives; // of hc_route
    MPI_Request *requests;   // those that come in, then those that go out
    int request_count;
} hc_exchange;

// Traces this rank's route to itself, and unless `is_local` those to and from the other ranks.
// NULL if that fails. Not collective.
hc_exchange *hc_plan_exchange(hc_pool *pool, const hc_grid *grid, int elements, bool is_local,
                              hc_tracer tracer);

// The source's values replace the target's, which may be the same tensor. Both are collective.
// Between them, only the values that other ranks supply are stale.
void hc_exchange_start(const hc_exchange *exchange, const hc_tensor *source, hc_tensor *target);
void hc_exchange_finish(const hc_exchange *exchange, hc_tensor *target);

#endif
