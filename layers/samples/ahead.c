#include "layers/samples/ahead.h"

#include "base/c_locale.h"
#include "mpi/cores.h"

#include <stdio.h>
#include <string.h>

// Decoders keep chunks on the stack, and some C libraries give a thread very little.
enum { STACK_SIZE = 1 << 21 };

static hc_ticket ticket_after(const hc_ahead *ahead, hc_ticket ticket) {
    if (++ticket.element < ahead->end_element)
        return ticket;
    hc_batch batch = ticket.batch;
    return (hc_ticket){{batch.set, batch.then, batch.then + ahead->batch_size},
                       ahead->first_element};
}

// Called with the lock, which it lets go while it decodes.
static void fill_slot(hc_ahead *ahead) {
    hc_slot *slot = &ahead->slots[ahead->filled % ahead->slot_count];
    int64_t restarts = ahead->restarts;
    slot->ticket = ahead->next;
    pthread_mutex_unlock(&ahead->lock);
    bool ok = ahead->decode(ahead->context, slot);
    snprintf(slot->error, sizeof slot->error, "%s", ok ? "" : hc_error_message());
    hc_error_clear();
    pthread_mutex_lock(&ahead->lock);
    if (restarts != ahead->restarts)
        return;
    ahead->filled++;
    ahead->next = ticket_after(ahead, ahead->next);
    pthread_cond_broadcast(&ahead->changed);
}

static void *work(void *argument) {
    HC_USE_C_LOCALE;
    hc_ahead *ahead = argument;
    pthread_mutex_lock(&ahead->lock);
    while (!ahead->is_stopping)
        if (ahead->has_work && ahead->filled - ahead->emptied < ahead->slot_count)
            fill_slot(ahead);
        else
            pthread_cond_wait(&ahead->changed, &ahead->lock);
    pthread_mutex_unlock(&ahead->lock);
    return NULL;
}

bool hc_ahead_start(hc_ahead *ahead, hc_pool *pool) {
    if (!hc_mpi_allows_threads())
        return hc_fail("input is read by a thread, which needs an MPI with MPI_THREAD_FUNNELED");
    ahead->slots = hc_pool_alloc(pool, ahead->slot_count, sizeof *ahead->slots);
    hc_sample *samples =
        hc_pool_alloc(pool, (int64_t)ahead->slot_count * ahead->samples_in_slot, sizeof *samples);
    if (!ahead->slots || !samples)
        return false;
    for (int64_t i = 0; i < ahead->slot_count; i++)
        ahead->slots[i].samples = samples + i * ahead->samples_in_slot;
    pthread_mutex_init(&ahead->lock, NULL);
    pthread_cond_init(&ahead->changed, NULL);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    int status = pthread_create(&ahead->thread, &attributes, work, ahead);
    pthread_attr_destroy(&attributes);
    ahead->is_started = status == 0;
    return status == 0 || hc_fail("cannot start a thread to read samples: %s", strerror(status));
}

void hc_ahead_stop(hc_ahead *ahead) {
    if (!ahead->is_started)
        return;
    pthread_mutex_lock(&ahead->lock);
    ahead->is_stopping = true;
    pthread_cond_broadcast(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    pthread_join(ahead->thread, NULL);
    pthread_cond_destroy(&ahead->changed);
    pthread_mutex_destroy(&ahead->lock);
    for (int i = 0; i < ahead->slot_count; i++) {
        hc_buffer_free(&ahead->slots[i].record);
        for (int k = 0; k < ahead->samples_in_slot; k++)
            hc_buffer_free(&ahead->slots[i].samples[k].memory);
    }
    ahead->is_started = false;
}

static hc_slot *oldest_slot(const hc_ahead *ahead) {
    return &ahead->slots[ahead->emptied % ahead->slot_count];
}

static bool is_expected(const hc_ahead *ahead, hc_ticket ticket) {
    hc_ticket due = ahead->filled > ahead->emptied ? oldest_slot(ahead)->ticket : ahead->next;
    return ahead->has_work && due.batch.set == ticket.batch.set &&
           due.batch.first == ticket.batch.first && due.element == ticket.element;
}

const hc_slot *hc_ahead_take(hc_ahead *ahead, hc_ticket ticket) {
    pthread_mutex_lock(&ahead->lock);
    if (!is_expected(ahead, ticket)) {
        ahead->emptied = ahead->filled;
        ahead->next = ticket;
        ahead->restarts++;
        ahead->has_work = true;
        pthread_cond_broadcast(&ahead->changed);
    }
    while (ahead->filled == ahead->emptied)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    const hc_slot *slot = oldest_slot(ahead);
    pthread_mutex_unlock(&ahead->lock);
    if (slot->error[0] == '\0')
        return slot;
    hc_error_set("%s", slot->error);
    hc_ahead_give_back(ahead);
    return NULL;
}

void hc_ahead_give_back(hc_ahead *ahead) {
    pthread_mutex_lock(&ahead->lock);
    ahead->emptied++;
    pthread_cond_broadcast(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
}
