#include "layers/input/prefetch.h"

#include "base/c_locale.h"
#include "base/error.h"
#include "mpi/cores.h"

#include <string.h>

// Decoders keep chunks on the stack, and some C libraries give a thread very little.
enum { STACK_SIZE = 1 << 21 };

hc_prefetcher hc_prefetcher_of(bool (*do_task)(void *context, int64_t task), void *context) {
    return (hc_prefetcher){do_task, context, .lock = PTHREAD_MUTEX_INITIALIZER,
                           .changed = PTHREAD_COND_INITIALIZER};
}

// Called with the lock, which it lets go during the task.
static bool do_next_task(hc_prefetcher *p) {
    int64_t task = p->next;
    p->is_busy = true;
    pthread_mutex_unlock(&p->lock);
    bool ok = p->do_task(p->context, task);
    pthread_mutex_lock(&p->lock);
    p->is_busy = false;
    p->is_halted = !ok;
    p->next += ok;
    pthread_cond_broadcast(&p->changed);
    return ok;
}

static void *work(void *argument) {
    HC_USE_C_LOCALE;
    hc_prefetcher *p = argument;
    hc_unbind_thread();
    pthread_mutex_lock(&p->lock);
    while (!p->is_stopping)
        if (p->is_halted || p->next >= p->end)
            pthread_cond_wait(&p->changed, &p->lock);
        else if (!do_next_task(p))
            hc_error_clear();
    pthread_mutex_unlock(&p->lock);
    return NULL;
}

bool hc_prefetch_start(hc_prefetcher *p) {
    if (!hc_mpi_allows_threads())
        return hc_fail("input is read by a thread, which needs an MPI with MPI_THREAD_FUNNELED");
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    int status = pthread_create(&p->thread, &attributes, work, p);
    pthread_attr_destroy(&attributes);
    p->has_thread = status == 0;
    return status == 0 || hc_fail("cannot start a thread to read samples: %s", strerror(status));
}

void hc_prefetch_stop(hc_prefetcher *p) {
    if (!p->has_thread)
        return;
    pthread_mutex_lock(&p->lock);
    p->is_stopping = true;
    pthread_cond_broadcast(&p->changed);
    pthread_mutex_unlock(&p->lock);
    pthread_join(p->thread, NULL);
    p->has_thread = false;
}

void hc_prefetch_seek(hc_prefetcher *p, int64_t task) {
    pthread_mutex_lock(&p->lock);
    p->end = 0;
    while (p->is_busy)
        pthread_cond_wait(&p->changed, &p->lock);
    p->next = task;
    p->is_halted = false;
    pthread_mutex_unlock(&p->lock);
}

void hc_prefetch_request(hc_prefetcher *p, int64_t end) {
    pthread_mutex_lock(&p->lock);
    p->end = end;
    pthread_cond_broadcast(&p->changed);
    pthread_mutex_unlock(&p->lock);
}

bool hc_prefetch_wait(hc_prefetcher *p, int64_t end) {
    bool ok = true;
    pthread_mutex_lock(&p->lock);
    while (ok && p->next < end)
        if (p->is_halted || !p->has_thread)
            ok = do_next_task(p);
        else
            pthread_cond_wait(&p->changed, &p->lock);
    pthread_mutex_unlock(&p->lock);
    return ok;
}
