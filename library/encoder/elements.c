#include "library/encoder/elements.h"

#include "solver/sparse_code_layer.h"

#include <string.h>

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
bool hc_load_element(const hc_encoder *encoder, hc_encoding *encoding, int element, int index) {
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

bool hc_keep_shifted(const hc_encoder *encoder, hc_encoding *encoding, int element, int index) {
    (void)index;
    encoding->reconstruction =
        window_of(encoder, encoder->reconstruction, element, encoding->sample.shape);
    return sum_shifts(encoding);
}

bool hc_hand_over(const hc_encoder *encoder, hc_encoding *encoding, int element, int index) {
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
