#include "library/encoder/encoder.h"

#include "base/log.h"
#include "column/interface/conn.h"
#include "column/step/threads.h"
#include "library/encoder/elements.h"
#include "library/types.h"
#include "params/build.h"
#include "solver/sparse_code_layer.h"

#include <string.h>

// For each thread, a batch holds at most so many values and so many samples.
enum { VALUES_PER_THREAD = 1 << 20, SAMPLES_PER_THREAD = 128 };

static void *find(const hc_encoder *encoder, const char *name) {
    return hc_index_find(&encoder->column->objects_by_name, name);
}

// With no driver around it, the column has neither output nor checkpoints.
static bool start_column(hc_encoder *encoder) {
    hc_column *column = encoder->column;
    hc_place one = HC_ONE_PART;
    column->grid = hc_grid_create(hc_comm_serial(), one, one);
    if (!hc_column_allocate(column, encoder->threads) || !hc_column_initialize(column))
        return false;
    encoder->input = find(encoder, "Input");
    encoder->mask = find(encoder, "Mask");
    encoder->code = find(encoder, "Code");
    encoder->reconstruction = find(encoder, "Recon");
    if (encoder->task != HC_DECODING)
        encoder->tolerance = hc_problem_of(encoder->code)->tolerance;
    hc_conn *conn = find(encoder, "Dictionary");
    if (encoder->task == HC_LEARNING)
        return hc_column_prepare(column) && hc_resume_learning(encoder->learning, conn);
    memcpy(hc_weights_write(conn->weights, 0), encoder->dictionary->atoms,
           (size_t)hc_arbor_size(conn->weights) * sizeof(float));
    return hc_column_prepare(column);
}

static bool takes_same_samples(hc_encoder_network a, hc_encoder_network b) {
    return hc_same_element_shape(a.shape, b.shape) && a.mask_features == b.mask_features;
}

static bool fit_column(hc_encoder *encoder, hc_encoder_network batch) {
    hc_encoder_network old = encoder->network;
    if (encoder->column && old.task == batch.task && old.reconstructs == batch.reconstructs &&
        old.shape.nb == batch.shape.nb && takes_same_samples(old, batch))
        return true;
    hc_encoder_free(encoder);
    encoder->network = batch;
    HC_SCOPED(hc_buffer) text = {0};
    hc_options options = {.params_file = "the encoder's params"};
    uint32_t seed = encoder->learning ? encoder->learning->seed : HC_SMALLEST_SEED;
    if (hc_print_network(encoder->dictionary, batch, &text))
        encoder->column = hc_build_column(
            (hc_column_spec){text.data, &options, hc_built_in_types(), .default_seed = seed}, NULL);
    if (encoder->column && !start_column(encoder))
        hc_encoder_free(encoder);
    return encoder->column != NULL;
}

static hc_encoder_network batch_of_one(const hc_encoder *encoder, const hc_encoding *encoding) {
    hc_shape sample = encoding->sample.shape, padded = sample;
    for (int a = 0; a < HC_AXES; a++)
        padded.extent[a] += encoder->offset.at[a];
    padded = hc_padded_shape(encoder->dictionary, padded);
    return (hc_encoder_network){encoder->task, encoder->reconstructs, padded,
                                hc_tensor_read(&encoding->mask)
                                    ? encoding->mask.shape.nf
                                    : !hc_same_element_shape(sample, padded)};
}

typedef struct {
    hc_encoder *encoder;
    hc_encoding *const *encodings;
    int first;
    hc_element_task *task;
    hc_error error; // of the first sample that has failed
} batch_job;

static void do_samples(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    batch_job *job = context;
    for (int element = (int)first; element < end; element++) {
        int index = job->first + element;
        if (job->task(job->encoder, job->encodings[index], element, index))
            continue;
        hc_error error = hc_error_take();
#pragma omp critical(encoder_error)
        if (job->error.text[0] == '\0' || index < job->encoder->culprit) {
            job->error = error;
            job->encoder->culprit = index;
        }
    }
}

static bool do_batch(batch_job *job, hc_element_task *task) {
    job->task = task;
    hc_parallel_for(job->encoder->column, job->encoder->column->shape.nb, do_samples, job);
    hc_error_restore(&job->error);
    return !hc_error_pending();
}

bool hc_check_sample(const hc_dictionary *dictionary, const hc_encoding *encoding) {
    hc_shape sample = encoding->sample.shape, atom = hc_patch_shape(&dictionary->geometry);
    hc_shape mask = encoding->mask.shape;
    if (dictionary->is_matrix ? !hc_same_element_shape(sample, atom) : sample.nf != atom.nf)
        return hc_fail("it is %s, but the atoms are %s, and %s", hc_format_shape(sample).text,
                       hc_format_shape(atom).text,
                       dictionary->is_matrix ? "each must cover a whole sample"
                                             : "need as many features");
    mask.nf = mask.nf == 1 ? sample.nf : mask.nf;
    return !hc_tensor_read(&encoding->mask) || hc_same_element_shape(mask, sample) ||
           hc_fail("it is %s, but its mask is %s", hc_format_shape(sample).text,
                   hc_format_shape(encoding->mask.shape).text);
}

static hc_encoder_network next_batch(const hc_encoder *encoder, hc_encoding *const *encodings,
                                     int count) {
    hc_encoder_network batch = batch_of_one(encoder, encodings[0]);
    int most = encoder->task == HC_LEARNING ? count
                                            : hc_min(count, hc_encoder_batch(encoder, batch.shape));
    for (batch.shape.nb = 1; batch.shape.nb < most; batch.shape.nb++) {
        hc_encoder_network next = batch_of_one(encoder, encodings[batch.shape.nb]);
        if (!takes_same_samples(next, batch))
            break;
    }
    return batch;
}

static bool step(const hc_encoder *encoder) {
    hc_column *column = encoder->column;
    column->watch = encoder->watch;
    if (encoder->task == HC_DECODING)
        hc_layer_fill_halo(encoder->code, hc_history_slot(&encoder->code->history, 0));
    return hc_column_step(column) &&
           (encoder->task != HC_LEARNING ||
            hc_keep_learning(encoder->learning, find(encoder, "Dictionary")));
}

// The column's log speaks of times and batch elements, which mean nothing to the caller.
static bool encode_batch(batch_job *job, hc_encoder_network batch, hc_element_task *take_result) {
    hc_encoder *encoder = job->encoder;
    hc_log_begin_part(false, "encoder");
    bool ok = fit_column(encoder, batch) && do_batch(job, hc_load_element) && step(encoder);
    hc_log_end_part();
    return ok && (hc_poll(encoder->column, 0) || do_batch(job, take_result));
}

// The first few lie on the diagonal, so that they differ on every axis.
static hc_point offset_of(const hc_dictionary *dictionary, int shift) {
    hc_shape cell = hc_padded_shape(dictionary, (hc_shape){.extent = {1, 1, 1}});
    hc_point at = hc_point_at(cell, shift);
    return (hc_point){.z = (at.z + at.x) % cell.nz, .y = (at.y + at.x) % cell.ny, .x = at.x};
}

static bool encode_shifted(hc_encoder *encoder, hc_encoding *const *encodings, int count,
                           int shift) {
    encoder->offset = offset_of(encoder->dictionary, shift);
    for (batch_job job = {encoder, encodings};
         job.first < count && !hc_encoder_is_interrupted(encoder);) {
        hc_encoder_network batch = next_batch(encoder, encodings + job.first, count - job.first);
        encoder->culprit = job.first;
        if (!encode_batch(&job, batch, shift > 0 ? hc_keep_shifted : hc_hand_over))
            return false;
        job.first += batch.shape.nb;
    }
    return true;
}

bool hc_encode(hc_encoder *encoder, hc_encoding *const *encodings, int count) {
    for (encoder->culprit = 0; encoder->culprit < count; encoder->culprit++) {
        encodings[encoder->culprit]->shifted_sum.size = 0;
        if (!hc_check_sample(encoder->dictionary, encodings[encoder->culprit]))
            return false;
    }
    for (int shift = encoder->reconstructs ? encoder->shifts - 1 : 0; shift > 0; shift--)
        if (!encode_shifted(encoder, encodings, count, shift))
            return false;
    return encode_shifted(encoder, encodings, count, 0);
}

// With less than a sample for each thread, the threads share one.
int hc_encoder_batch(const hc_encoder *encoder, hc_shape sample) {
    const hc_dictionary *dictionary = encoder->dictionary;
    int64_t values = hc_element_size(hc_padded_shape(dictionary, sample)) +
                     hc_element_size(hc_code_shape(dictionary, sample));
    int64_t each = hc_min64(SAMPLES_PER_THREAD, VALUES_PER_THREAD / values);
    return hc_max(1, (int)each * encoder->threads);
}

void hc_encoder_free(hc_encoder *encoder) {
    hc_column_free(encoder->column);
    encoder->column = NULL;
}

void hc_encoding_free(hc_encoding *encoding) {
    hc_sample_free(&encoding->sample);
    hc_removed_free(&encoding->removed);
    hc_buffer_free(&encoding->shifted_sum);
}
