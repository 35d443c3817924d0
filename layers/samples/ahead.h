// A thread that decodes samples before they are due, into a ring of slots. It never calls MPI.
#ifndef HC_LAYERS_SAMPLES_AHEAD_H
#define HC_LAYERS_SAMPLES_AHEAD_H

#include "base/error.h"
#include "layers/samples/sample.h"
#include "layers/samples/samples.h"

#include <pthread.h>

// Element b of the batch has position first + b. The next batch is expected to start at `then`.
typedef struct {
    hc_sample_set set;
    int64_t first, then;
} hc_batch;

typedef struct {
    hc_batch batch;
    int element;
} hc_ticket;

typedef struct {
    hc_ticket ticket;
    hc_buffer record;
    hc_sample *samples; // one for each layer that the record feeds
    char error[HC_ERROR_SIZE];
} hc_slot;

typedef struct {
    // Set before the start. The block holds the elements from `first_element` up to `end_element`.
    int batch_size, first_element, end_element, slot_count, samples_in_slot;
    bool (*decode)(void *context, hc_slot *slot);
    void *context;

    hc_slot *slots;
    bool is_started, is_stopping, has_work;
    int64_t filled, emptied, restarts;
    hc_ticket next; // the one being decoded, or the first that waits for a slot
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
} hc_ahead;

bool hc_ahead_start(hc_ahead *ahead, hc_pool *pool);
void hc_ahead_stop(hc_ahead *ahead);
// Waits for a sample. Any may be asked for, but only the expected one is ready early. If decoding
// it failed, this returns NULL with that error. Otherwise give the slot back before the next call.
const hc_slot *hc_ahead_take(hc_ahead *ahead, hc_ticket ticket);
void hc_ahead_give_back(hc_ahead *ahead);

#endif
