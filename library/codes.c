// Opens and closes a caller's encoder, and tells what it has learned.
#include "library/codes.h"

#include "mpi/cores.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 4096 };

static bool check_settings(const hypercol_dictionary *given) {
    if (!((float)given->lambda > 0 && given->lambda <= FLT_MAX))
        return hc_fail("lambda is %g, but must be above 0 and finite", given->lambda);
    if (!(given->tolerance >= 0 && given->tolerance < 1))
        return hc_fail("the tolerance is %g, but must be at least 0 and below 1", given->tolerance);
    if (given->max_iterations < 1)
        return hc_fail("max_iterations is %d, but must be at least 1", given->max_iterations);
    if (!(given->local_mean_width >= 0 && given->local_mean_width <= FLT_MAX))
        return hc_fail("the local mean's width is %g, but must be at least 0 and finite",
                       given->local_mean_width);
    if (given->local_mean_width > 0 && given->shape[1] * given->shape[2] * given->shape[3] == 1 &&
        given->stride[HC_X] == 0)
        return hc_fail("removing the local mean would leave nothing of a vector");
    return (given->threads >= 0 && given->threads <= MOST_THREADS) ||
           hc_fail("threads is %d, but must be from 0 to %d", given->threads, MOST_THREADS);
}

static bool take_atoms(hypercol_encoder *self, const hypercol_dictionary *given) {
    hc_learning *learning = &self->learning;
    hc_dictionary *dictionary = &self->dictionary;
    hc_point stride = {
        .z = given->stride[HC_Z], .y = given->stride[HC_Y], .x = given->stride[HC_X]};
    int64_t count = hc_shape_size(learning->shape);
    if (!(learning->atoms = hc_pool_alloc(&self->pool, count, sizeof(float))))
        return false;
    if ((learning->has_atoms = given->atoms != NULL))
        memcpy(learning->atoms, given->atoms, (size_t)count * sizeof(float));
    dictionary->geometry = hc_atom_geometry(learning->shape.nb, learning->shape);
    dictionary->atoms = learning->atoms;
    dictionary->is_matrix = stride.z == 0 && stride.y == 0 && stride.x == 0;
    return hc_check_atoms(dictionary) &&
           (dictionary->is_matrix || hc_set_stride(dictionary, stride, &self->pool));
}

static bool set_up(hypercol_encoder *self, const hypercol_dictionary *given) {
    if (!hc_check_struct(given, sizeof *given, "hypercol_dictionary") ||
        !hc_take_shape(given->shape, "the atoms", &self->learning.shape) || !check_settings(given))
        return false;
    self->dictionary =
        (hc_dictionary){.preprocessing = {.normalize = given->standardizes != 0,
                                          .to_unit_deviation = given->standardizes != 0,
                                          .local_mean_width = (float)given->local_mean_width},
                        .lambda = (float)given->lambda,
                        .is_signed = given->is_signed != 0,
                        .tolerance = given->tolerance,
                        .most_iterations = given->max_iterations};
    self->learning.seed = HC_SMALLEST_SEED + given->seed % (UINT32_MAX - HC_SMALLEST_SEED);
    self->encoder = (hc_encoder){
        &self->dictionary, given->threads > 0 ? given->threads : hc_core_share(hc_comm_serial()),
        .learning = &self->learning};
    return take_atoms(self, given) &&
           (!given->history || given->history_size <= 0 ||
            hc_buffer_append(&self->learning.history, given->history, (size_t)given->history_size));
}

static void release(hypercol_encoder *self) {
    if (!self)
        return;
    hc_encoder_free(&self->encoder);
    hc_buffer_free(&self->learning.history);
    hc_pool_free(&self->pool);
    free(self);
}

hypercol_encoder *hypercol_encoder_open(const hypercol_dictionary *dictionary) {
    locale_t locale = hc_enter_library(hc_comm_serial());
    hypercol_encoder *self = calloc(1, sizeof *self);
    bool ok = self ? set_up(self, dictionary) : hc_fail("out of memory");
    if (!ok)
        release(self);
    hc_leave_library(locale, ok);
    return ok ? self : NULL;
}

int hypercol_encoder_close(hypercol_encoder *encoder) {
    release(encoder);
    return 0;
}

int hypercol_encoder_watch(hypercol_encoder *encoder, hypercol_watcher *function, void *context,
                           double seconds) {
    locale_t locale = hc_enter_library(hc_comm_serial());
    if (hc_check_encoder(encoder))
        encoder->watch = (hc_caller_watch){{.interval = seconds}, function, context};
    return hc_leave_library(locale, true);
}

int hypercol_encoder_batch(hypercol_encoder *encoder, const int64_t shape[5]) {
    locale_t locale = hc_enter_library(hc_comm_serial());
    hc_shape sample;
    bool ok = hc_check_encoder(encoder) && hc_take_shape(shape, "the samples", &sample);
    hc_leave_library(locale, ok);
    return ok ? hc_encoder_batch(&encoder->encoder, sample) : -1;
}

int hypercol_encoder_atoms(hypercol_encoder *encoder, float *atoms, int64_t count) {
    locale_t locale = hc_enter_library(hc_comm_serial());
    bool ok =
        hc_check_encoder(encoder) && hc_check_has_atoms(encoder) &&
        hc_check_count("the dictionary", hc_shape_size(encoder->learning.shape), atoms, count);
    if (ok)
        memcpy(atoms, encoder->learning.atoms, (size_t)count * sizeof *atoms);
    return hc_leave_library(locale, ok);
}

int64_t hypercol_encoder_history(hypercol_encoder *encoder, char *history, int64_t capacity) {
    locale_t locale = hc_enter_library(hc_comm_serial());
    bool ok = hc_check_encoder(encoder);
    hc_leave_library(locale, ok);
    return ok ? hc_give_bytes(&encoder->learning.history, history, capacity) : -1;
}
