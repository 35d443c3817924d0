#include "library/encoder/encoder.h"

#include "base/log.h"
#include "column/interface/conn.h"
#include "column/step/threads.h"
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

static hc_tensor element_of(const hc_layer *layer, int element) {
    return hc_element_of(hc_published(layer, 0), element);
}

// The part of a batch element in which a sample of that size lies.
static hc_tensor window_of(const hc_encoder *encoder, const hc_layer *layer, int element,
                           hc_shape size) {
    hc_tensor view = element_of(layer, element);
    view.origin +=
        hc_tensor_offset(&view, 0, encoder->offset.z, encoder->offset.y, encoder->offset.x);
    size.nb = 1;
    size.nf = view.shape.nf;
    view.shape = size;
    return view;
}

static void fill_tensor(hc_tensor tensor, float value) {
    for (hc_row row = {0}; row.z < tensor.shape.nz; row.z++)
        for (row.y = 0; row.y < tensor.shape.ny; row.y++)
            hc_fill(hc_writable_row_in(&tensor, &row), (int64_t)tensor.shape.nx * tensor.shape.nf,
                    value);
}

static void scale_tensor(const hc_tensor *tensor, float factor) {
    for (hc_row row = {0}; row.z < tensor->shape.nz; row.z++) {
        for (row.y = 0; row.y < tensor->shape.ny; row.y++) {
            float *values = hc_writable_row_in(tensor, &row);
            for (int i = 0; i < tensor->shape.nx * tensor->shape.nf; i++)
                values[i] *= factor;
        }
    }
}

static void copy_in(const hc_encoder *encoder, const hc_encoding *encoding, int element) {
    hc_shape shape = encoding->sample.shape, line = shape;
    hc_tensor input = window_of(encoder, encoder->input, element, shape), mask = {0};
    line.nz = line.ny = 1;
    if (encoder->mask) {
        mask = window_of(encoder, encoder->mask, element, shape);
        fill_tensor(element_of(encoder->input, element), 0);
        fill_tensor(element_of(encoder->mask, element), 0);
        fill_tensor(mask, 1);
    }
    for (hc_row row = {0}; row.z < shape.nz; row.z++) {
        for (row.y = 0; row.y < shape.ny; row.y++) {
            hc_sample_values(&encoding->sample, (hc_point){.z = row.z, .y = row.y}, line,
                             hc_writable_row_in(&input, &row));
            if (encoder->mask && hc_tensor_read(&encoding->mask))
                memcpy(hc_writable_row_in(&mask, &row), hc_row_in(&encoding->mask, &row),
                       (size_t)shape.nx * (size_t)mask.shape.nf * sizeof(float));
        }
    }
}

static bool has_finite_energy(const hc_kernels *kernels, const hc_tensor *values) {
    double squares = 0;
    for (hc_row row = {0}; row.z < values->shape.nz; row.z++)
        for (row.y = 0; row.y < values->shape.ny; row.y++)
            squares += kernels->norm((int64_t)values->shape.nx * values->shape.nf,
                                     hc_row_in(values, &row), HC_SUM_OF_SQUARES, 0);
    return islessequal(squares, FLT_MAX);
}

static void copy_code_in(const hc_encoder *encoder, const hc_encoding *encoding, int element) {
    hc_tensor code = element_of(encoder->code, element);
    hc_copy_box(&encoding->code, (hc_box){.shape = code.shape}, &code, 0);
}

// Preprocessing clears what the mask hides, so a NaN may stand there.
static bool load_sample(const hc_encoder *encoder, hc_encoding *encoding, int element, int index) {
    (void)index;
    const hc_dictionary *dictionary = encoder->dictionary;
    const hc_tensor *mask = hc_tensor_read(&encoding->mask) ? &encoding->mask : NULL;
    if (encoder->task == HC_DECODING)
        copy_code_in(encoder, encoding, element);
    if (!encoding->sample.numbers.bytes)
        return true;
    bool is_first_shift = encoding->shifted_sum.size == 0;
    if (is_first_shift && !hc_sample_transform(&encoding->sample, dictionary->transform))
        return false;
    copy_in(encoder, encoding, element);
    hc_tensor input = window_of(encoder, encoder->input, element, encoding->sample.shape);
    if (mask && !has_finite_energy(encoder->column->kernels, mask))
        return hc_fail("its mask has values that are not finite");
    if (!hc_preprocess(&dictionary->preprocessing, &input, mask, &encoding->removed))
        return false;
    if (dictionary->input_scale != 0)
        scale_tensor(&input, dictionary->input_scale);
    return has_finite_energy(encoder->column->kernels, &input) ||
           hc_fail("it has values that are not finite (NaN or infinity)%s, or too large to square",
                   dictionary->transform == HC_NO_TRANSFORM ? "" : " after the transform");
}

static void undo_log1p(const hc_tensor *tensor) {
    for (hc_row row = {0}; row.z < tensor->shape.nz; row.z++) {
        for (row.y = 0; row.y < tensor->shape.ny; row.y++) {
            float *values = hc_writable_row_in(tensor, &row);
            for (int i = 0; i < tensor->shape.nx * tensor->shape.nf; i++)
                values[i] = expm1f(values[i]);
        }
    }
}

static void restore_units(const hc_dictionary *dictionary, hc_encoding *encoding) {
    if (dictionary->input_scale != 0)
        scale_tensor(&encoding->reconstruction, 1 / dictionary->input_scale);
    hc_undo_preprocessing(&encoding->removed, &encoding->reconstruction);
    if (dictionary->transform == HC_LOG1P)
        undo_log1p(&encoding->reconstruction);
    if (dictionary->transform == HC_DIVIDE_BY_MEAN)
        scale_tensor(&encoding->reconstruction, encoding->sample.divisor);
}

// Adds the earlier shifts' sum to the reconstruction, and keeps that as the new sum.
static bool sum_shifts(hc_encoding *encoding) {
    const hc_tensor *latest = &encoding->reconstruction;
    bool is_first = encoding->shifted_sum.size == 0;
    if (!hc_buffer_resize(&encoding->shifted_sum, hc_element_size(latest->shape), sizeof(float)))
        return false;
    float *sum = (float *)encoding->shifted_sum.data;
    for (hc_row row = {0}; row.z < latest->shape.nz; row.z++) {
        for (row.y = 0; row.y < latest->shape.ny; row.y++) {
            float *values = hc_writable_row_in(latest, &row);
            for (int i = 0; i < latest->shape.nx * latest->shape.nf; i++, sum++)
                *sum = values[i] += is_first ? 0 : *sum;
        }
    }
    return true;
}

static bool keep_shifted(const hc_encoder *encoder, hc_encoding *encoding, int element, int index) {
    (void)index;
    encoding->reconstruction =
        window_of(encoder, encoder->reconstruction, element, encoding->sample.shape);
    return sum_shifts(encoding);
}

static bool hand_over(const hc_encoder *encoder, hc_encoding *encoding, int element, int index) {
    encoding->code = element_of(encoder->code, element);
    if (encoder->task != HC_DECODING)
        encoding->solution = hc_solutions_of(encoder->code)[element];
    if (encoder->reconstructs) {
        encoding->reconstruction =
            window_of(encoder, encoder->reconstruction, element, encoding->sample.shape);
        if (encoder->shifts > 1) {
            if (!sum_shifts(encoding))
                return false;
            scale_tensor(&encoding->reconstruction, 1 / (float)encoder->shifts);
        }
        if (encoding->sample.numbers.bytes)
            restore_units(encoder->dictionary, encoding);
    }
    return encoder->visit(encoder->context, index);
}

typedef bool sample_task(const hc_encoder *encoder, hc_encoding *encoding, int element, int index);

typedef struct {
    hc_encoder *encoder;
    hc_encoding *const *encodings;
    int first;
    sample_task *task;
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

static bool do_batch(batch_job *job, sample_task *task) {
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
static bool encode_batch(batch_job *job, hc_encoder_network batch, sample_task *take_result) {
    hc_encoder *encoder = job->encoder;
    hc_log_begin_part(false, "encoder");
    bool ok = fit_column(encoder, batch) && do_batch(job, load_sample) && step(encoder);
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
        if (!encode_batch(&job, batch, shift > 0 ? keep_shifted : hand_over))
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
