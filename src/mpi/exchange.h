// A fixed pattern of copies between the tensors of several ranks, planned once and run many times.
// Halo exchange and redistribution differ only in the routes that they plan.
#ifndef HC_MPI_EXCHANGE_H
#define HC_MPI_EXCHANGE_H

#include "base/tensor.h"
#include "mpi/comm.h"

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

// A tracer calls hc_route_add for each run of a route. It is called twice, and must do the same.
typedef void hc_tracer(const void *context, hc_route *route);

void hc_route_add(hc_route *route, hc_run run);
bool hc_route_trace(hc_route *route, hc_pool *pool, hc_tracer *trace, const void *context);

typedef struct {
    hc_comm comm;
    int elements; // batch elements, all of which take the same routes
    hc_route local;
    hc_list sends, receives; // of hc_route
    // Persistent. For each direction: those that come in, then those that go out.
    MPI_Request *requests[2];
    int request_count;
} hc_exchange;

// To plan an exchange, set `comm` and `elements`, trace `local`, add the routes to and from other
// ranks, and commit it. None of that is collective. An empty route is left out.
bool hc_exchange_add(hc_exchange *exchange, hc_pool *pool, hc_list *routes, int rank,
                     hc_tracer *trace, const void *context);
bool hc_exchange_commit(hc_exchange *exchange, hc_pool *pool);

// Forwards, the source's values replace the target's. Backwards is the adjoint: the target's values
// are added to the source's. The two tensors may be the same.
typedef enum { HC_FORWARDS, HC_BACKWARDS } hc_direction;

// Both are collective. Between them, only the values that other ranks supply are stale.
void hc_exchange_start(const hc_exchange *exchange, hc_tensor *source, hc_tensor *target,
                       hc_direction direction);
void hc_exchange_finish(const hc_exchange *exchange, hc_tensor *source, hc_tensor *target,
                        hc_direction direction);

#endif
