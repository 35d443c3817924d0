// A thread that does numbered tasks, in order, before they are due. It never calls MPI.
//
// The thread halts at a task that fails, and whoever waits for that task does it again. So a file
// need not exist until it is due, and an error arises on the thread that reports it. Without
// hc_prefetch_start, the one who waits does all tasks.
#ifndef HC_LAYERS_INPUT_PREFETCH_H
#define HC_LAYERS_INPUT_PREFETCH_H

#include "base/common.h"

#include <pthread.h>

typedef struct {
    bool (*do_task)(void *context, int64_t task);
    void *context;

    int64_t next, end; // the requested tasks that are not done
    bool has_thread, is_busy, is_halted, is_stopping;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
} hc_prefetcher;

hc_prefetcher hc_prefetcher_of(bool (*do_task)(void *context, int64_t task), void *context);
bool hc_prefetch_start(hc_prefetcher *prefetcher);
void hc_prefetch_stop(hc_prefetcher *prefetcher);

// Drops all requests, waits for the task in progress, and makes `task` the next.
void hc_prefetch_seek(hc_prefetcher *prefetcher, int64_t task);
// Requests the tasks before `end`.
void hc_prefetch_request(hc_prefetcher *prefetcher, int64_t end);
// Returns when the tasks before `end`, which must have been requested, are done or one has failed.
bool hc_prefetch_wait(hc_prefetcher *prefetcher, int64_t end);

#endif
