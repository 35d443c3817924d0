#include "app/encode/pass.h"

#include "base/log.h"
#include "base/text.h"
#include "column/interface/layer.h"
#include "io/checkpoint/signals.h"
#include "library/encoder/encoder.h"

#include <string.h>

static const double PROGRESS_SECONDS = 10;

// What rank 0 needs of a sample.
typedef struct {
    hc_score score;
    hc_buffer entries;        // of hc_pvp_sparse_entry
    hc_buffer reconstruction; // packed
} result;

typedef struct {
    hc_encoding encoding;
    hc_sample mask, reference;
    hc_buffer pooled;
    result result;
} slot;

typedef struct {
    hc_encoding_pass *pass;
    hc_encoder encoder;
    int batch;
    int64_t first; // this rank's first sample in the present round
    hc_pool pool;
    slot *slots;
    hc_encoding **encodings; // those of the slots
    hc_buffer message;
    result received;
    hc_score *total;
} pass_state;

bool hc_may_go_on(void) {
    return !hc_error_pending() &&
           (!hc_stop_signal() ||
            hc_fail("stopped by %s; nothing was written", hc_signal_name(hc_stop_signal())));
}

static bool blame(const hc_data *data, int64_t index) {
    hc_error_prefix("%s: ", hc_data_name(data, index).text);
    return false;
}

static bool read_floats(hc_data *data, int64_t index, hc_sample *sample, hc_tensor *tensor) {
    float *values = hc_data_read(data, index, sample) ? hc_sample_floats(sample) : NULL;
    *tensor = hc_sample_tensor(values, sample->shape);
    return values != NULL;
}

// A mask's file says only what is known, whether it marks that by 1 or by 255.
static bool read_mask(hc_data *masks, int64_t index, slot *s) {
    if (!read_floats(masks, index, &s->mask, &s->encoding.mask))
        return false;
    if (!hc_sample_is_finite(&s->mask))
        return hc_fail("%s: the mask is not finite", hc_data_name(masks, index).text);
    float *values = hc_tensor_write(&s->encoding.mask);
    for (int64_t i = 0; i < s->mask.numbers.count; i++)
        values[i] = values[i] != 0 ? 1 : 0;
    return true;
}

static bool read_reference(hc_encoding_pass *pass, int64_t index, slot *s) {
    hc_tensor reference;
    if (!read_floats(&pass->references, index, &s->reference, &reference))
        return false;
    if (!hc_same_element_shape(reference.shape, s->encoding.sample.shape))
        return hc_fail(
            "%s is %s, but its reference %s is %s", hc_data_name(&pass->data, index).text,
            hc_format_shape(s->encoding.sample.shape).text,
            hc_data_name(&pass->references, index).text, hc_format_shape(reference.shape).text);
    return pass->compares_with_data || hc_sample_is_finite(&s->reference) ||
           hc_fail("%s: the reference is not finite", hc_data_name(&pass->references, index).text);
}

static bool read_sample(hc_encoding_pass *pass, int64_t index, slot *s) {
    if (!hc_data_read(&pass->data, index, &s->encoding.sample))
        return false;
    for (int a = 0; a < HC_AXES; a++)
        if (s->encoding.sample.shape.extent[a] > pass->largest.extent[a])
            return hc_fail("%s has changed since the start", hc_data_name(&pass->data, index).text);
    return (!hc_data_is_open(&pass->masks) || read_mask(&pass->masks, index, s)) &&
           (!hc_data_is_open(&pass->references) || read_reference(pass, index, s));
}

// Most runs of a code are all zeros, and are passed over at the speed of memory.
static int64_t list_row(const float *values, int64_t length, int64_t start,
                        hc_pvp_sparse_entry *entries) {
    enum { RUN = 16 };
    static const char zeros[RUN * sizeof(float)];
    int64_t count = 0;
    for (int64_t first = 0; first < length; first += RUN) {
        if (first + RUN <= length &&
            memcmp((const char *)(values + first), zeros, sizeof zeros) == 0)
            continue;
        for (int64_t i = first; i < hc_min64(first + RUN, length); i++) {
            entries[count] = (hc_pvp_sparse_entry){(uint32_t)(start + i), values[i]};
            count += values[i] != 0;
        }
    }
    return count;
}

// A code that is smaller than the file's shape lies in its first corner.
static bool list_entries(const hc_tensor *code, hc_shape file, hc_buffer *entries) {
    int64_t length = (int64_t)code->shape.nx * code->shape.nf, count = 0;
    for (hc_row row = {0}; row.z < code->shape.nz; row.z++) {
        for (row.y = 0; row.y < code->shape.ny; row.y++) {
            if (!hc_buffer_resize(entries, count + length, sizeof(hc_pvp_sparse_entry)))
                return false;
            count += list_row(hc_row_in(code, &row), length,
                              ((int64_t)row.z * file.ny + row.y) * file.nx * file.nf,
                              (hc_pvp_sparse_entry *)entries->data + count);
        }
    }
    return hc_buffer_resize(entries, count, sizeof(hc_pvp_sparse_entry));
}

static bool pack_code(const hc_encoding_pass *pass, slot *s) {
    hc_shape shape = pass->codes.shape;
    if (pass->pooling == HC_NO_POOLING)
        return list_entries(&s->encoding.code, shape, &s->result.entries);
    if (!hc_buffer_resize(&s->pooled, hc_element_size(shape), sizeof(float)))
        return false;
    hc_tensor pooled = hc_sample_tensor((float *)s->pooled.data, shape);
    hc_pool_code(pass->pooling, &s->encoding.code, &pooled);
    return list_entries(&pooled, shape, &s->result.entries);
}

// A picture is judged as it is written.
static bool pack_reconstruction(const hc_encoding_pass *pass, int64_t index, slot *s) {
    hc_encoding *encoding = &s->encoding;
    const char *path = pass->reconstructions.path;
    if (hc_holds_pictures(&pass->data) &&
        (!path || hc_reconstruction_kind_of(path) >= HC_TO_PICTURE))
        hc_round_like_picture(&encoding->reconstruction, encoding->sample.pixel_format);
    if (hc_data_is_open(&pass->references)) {
        hc_tensor reference =
            hc_sample_tensor((float *)s->reference.floats.data, s->reference.shape);
        bool has_holes = pass->compares_with_data && hc_data_is_open(&pass->masks);
        hc_score_error(&s->result.score, &encoding->reconstruction, &reference,
                       has_holes ? &encoding->mask : NULL);
    }
    return !path || hc_pack_reconstruction(path, hc_sample_name(&pass->data.source, index),
                                           &encoding->reconstruction, encoding->sample.pixel_format,
                                           &s->result.reconstruction);
}

static bool pack_result(void *context, int number) {
    const pass_state *state = context;
    const hc_encoding_pass *pass = state->pass;
    slot *s = &state->slots[number];
    hc_solution solution = s->encoding.solution;
    hc_score *score = &s->result.score;
    *score = HC_NO_SCORE;
    score->samples = 1;
    score->neurons = (double)hc_element_size(s->encoding.code.shape);
    score->active = round(solution.active_share * score->neurons);
    score->unfinished = solution.gap > state->encoder.tolerance;
    score->widest_gap = solution.gap;
    score->widest_gap_index = state->first + number;
    return (!pass->codes.path || pack_code(pass, s)) &&
           (!state->encoder.reconstructs || pack_reconstruction(pass, state->first + number, s));
}

static int samples_from(const pass_state *state, int64_t first) {
    return (int)hc_max64(0, hc_min64(state->batch, state->pass->data.source.count - first));
}

static bool encode_batch(pass_state *state) {
    int count = samples_from(state, state->first);
    for (int i = 0; i < count; i++)
        if (!read_sample(state->pass, state->first + i, &state->slots[i]))
            return false;
    return hc_encode(&state->encoder, state->encodings, count) ||
           blame(&state->pass->data, state->first + state->encoder.culprit);
}

static void write_result(pass_state *state, int64_t index, const result *r) {
    hc_encoding_pass *pass = state->pass;
    if (hc_error_pending())
        return;
    hc_score_add(state->total, &r->score);
    if (pass->codes.path)
        hc_code_file_append(&pass->codes, hc_data_name(&pass->data, index).text,
                            (const hc_pvp_sparse_entry *)r->entries.data,
                            (int64_t)(r->entries.size / sizeof(hc_pvp_sparse_entry)));
    if (pass->reconstructions.path)
        hc_reconstructions_append(&pass->reconstructions, index, &r->reconstruction);
}

// In a message, a result is this and then the bytes of its two buffers.
typedef struct {
    hc_score score;
    size_t entries, reconstruction;
} result_header;

static bool serialise(pass_state *state) {
    hc_buffer *message = &state->message;
    message->size = 0;
    for (int i = 0; i < samples_from(state, state->first); i++) {
        const result *r = &state->slots[i].result;
        result_header header = {r->score, r->entries.size, r->reconstruction.size};
        hc_buffer_append(message, &header, sizeof header);
        hc_buffer_append(message, r->entries.data, r->entries.size);
        hc_buffer_append(message, r->reconstruction.data, r->reconstruction.size);
    }
    return message->size <= INT32_MAX ||
           hc_fail("the results of %s take over 2 GB, which ranks cannot exchange; use one rank",
                   hc_data_name(&state->pass->data, state->first).text);
}

static void write_message(pass_state *state, int64_t index, size_t size) {
    result *r = &state->received;
    for (const char *at = state->message.data; at < state->message.data + size; index++) {
        result_header header;
        memcpy(&header, at, sizeof header);
        at += sizeof header;
        r->score = header.score;
        r->entries.size = r->reconstruction.size = 0;
        hc_buffer_append(&r->entries, at, header.entries);
        hc_buffer_append(&r->reconstruction, at + header.entries, header.reconstruction);
        at += header.entries + header.reconstruction;
        write_result(state, index, r);
    }
}

// Collective. A failure to write stays pending, and ends the next round.
static bool run_round(pass_state *state) {
    hc_comm comm = state->pass->comm;
    bool ok = hc_may_go_on() && encode_batch(state) && (comm.rank == 0 || serialise(state));
    int64_t longest = ok && comm.rank > 0 ? (int64_t)state->message.size : 0;
    hc_max_integers(comm, &longest, 1);
    if (!hc_agree(comm, ok && (comm.rank > 0 || hc_buffer_resize(&state->message, longest, 1))))
        return false;
    if (comm.rank > 0) {
        hc_send(comm, 0, state->message.data, state->message.size);
        return true;
    }
    for (int i = 0; i < samples_from(state, state->first); i++)
        write_result(state, state->first + i, &state->slots[i].result);
    for (int rank = 1; rank < comm.size; rank++)
        write_message(state, state->first + (int64_t)rank * state->batch,
                      hc_receive(comm, rank, state->message.data, state->message.size));
    return true;
}

static bool run_rounds(pass_state *state) {
    hc_comm comm = state->pass->comm;
    int64_t count = state->pass->data.source.count;
    double began = hc_seconds(), reported = began;
    for (int64_t done = 0; done < count; done += (int64_t)state->batch * comm.size) {
        if (hc_seconds() > reported + PROGRESS_SECONDS && done > 0) {
            reported = hc_seconds();
            hc_info("%lld of %lld samples; %s left", (long long)done, (long long)count,
                    hc_format_duration((reported - began) * (double)(count - done) / (double)done)
                        .text);
        }
        state->first = done + (int64_t)comm.rank * state->batch;
        if (!run_round(state))
            return false;
    }
    return hc_agree(comm, true);
}

// Collective. The ranks may have unequal numbers of threads, but need one size of batch.
static bool create_slots(pass_state *state) {
    hc_comm comm = state->pass->comm;
    int64_t batch = hc_encoder_batch(&state->encoder, state->pass->largest);
    hc_max_integers(comm, &batch, 1);
    state->batch = (int)hc_min64(batch, (state->pass->data.source.count - 1) / comm.size + 1);
    state->slots = hc_pool_alloc(&state->pool, state->batch, sizeof *state->slots);
    state->encodings = hc_pool_alloc(&state->pool, state->batch, sizeof(hc_encoding *));
    bool ok = state->slots && state->encodings;
    for (int i = 0; ok && i < state->batch; i++)
        state->encodings[i] = &state->slots[i].encoding;
    return hc_agree(comm, ok);
}

static void free_result(result *r) {
    hc_buffer_free(&r->entries);
    hc_buffer_free(&r->reconstruction);
}

static void free_state(pass_state *state) {
    for (slot *s = state->slots; s && s < state->slots + state->batch; s++) {
        hc_encoding_free(&s->encoding);
        hc_sample_free(&s->mask);
        hc_sample_free(&s->reference);
        hc_buffer_free(&s->pooled);
        free_result(&s->result);
    }
    free_result(&state->received);
    hc_buffer_free(&state->message);
    hc_encoder_free(&state->encoder);
    hc_pool_free(&state->pool);
}

bool hc_run_encoding_pass(hc_encoding_pass *pass, hc_score *score) {
    bool reconstructs = pass->reconstructions.path || hc_data_is_open(&pass->references);
    pass_state state = {
        pass,
        {&pass->dictionary, pass->threads, reconstructs, pack_result, &state, pass->shifts},
        .total = score};
    *score = HC_NO_SCORE;
    bool ok = create_slots(&state) && run_rounds(&state);
    free_state(&state);
    return ok;
}
