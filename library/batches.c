// Takes a caller's batch through its encoder.
#include "library/codes.h"

#include "base/log.h"
#include "library/encoder/gradient.h"
#include "library/encoder/pooling.h"

typedef struct {
    hypercol_encoder *owner;
    const hypercol_batch *batch;
    hc_shape shape, code; // nb counts the samples; the code is as the caller has it
    hc_lent_samples samples;
    int64_t done;
    hc_encoding *encodings; // of the samples from `done` on
    atomic_bool has_rough_code;
} pass;

static hc_tensor element_at(const float *values, hc_shape shape, int64_t index) {
    return hc_sample_tensor(values ? (float *)values + index * hc_element_size(shape) : NULL,
                            shape);
}

static void copy_out(const hc_tensor *from, hc_tensor to) {
    if (to.origin)
        hc_copy_box(from, (hc_box){.shape = to.shape}, &to, 0);
}

static bool take_results(void *context, int index) {
    pass *p = context;
    const hypercol_batch *batch = p->batch;
    const hc_encoding *encoding = &p->encodings[index];
    int64_t at = p->done + index;
    copy_out(&encoding->reconstruction, element_at(batch->reconstructions, p->shape, at));
    if (p->owner->encoder.task == HC_DECODING)
        return true;
    hc_tensor code = element_at(batch->codes, p->code, at);
    if (batch->codes && batch->pooling != HYPERCOL_NO_POOLING)
        hc_pool_code((hc_code_pooling)batch->pooling, &encoding->code, &code);
    else
        copy_out(&encoding->code, code);
    if (batch->energies)
        batch->energies[at] = encoding->solution.energy;
    if (encoding->solution.gap > p->owner->dictionary.tolerance)
        p->has_rough_code = true;
    return true;
}

static void point_at(const pass *p, int64_t at, hc_encoding *encoding) {
    int64_t size = hc_element_size(p->shape);
    const char *bytes = p->samples.bytes;
    hc_shape mask = encoding->sample.shape = p->shape;
    encoding->sample.shape.nb = 1;
    encoding->sample.numbers = (hc_numbers){
        p->samples.type, bytes ? bytes + at * size * hc_data_size(p->samples.type) : NULL, size};
    mask.nf = p->batch->mask_features;
    encoding->mask = element_at(p->batch->masks, mask, at);
    encoding->code = element_at(p->batch->codes, p->code, at);
}

static bool take_pooling(pass *p, bool may_pool) {
    const hypercol_batch *batch = p->batch;
    if (batch->pooling == HYPERCOL_NO_POOLING)
        return true;
    if (!may_pool ||
        (batch->pooling != HYPERCOL_MEAN_POOLING && batch->pooling != HYPERCOL_MAX_POOLING))
        return hc_fail(
            "the pooling must be none, or for codes that are written the mean or the max");
    for (int a = 0; a < HC_AXES; a++)
        if ((p->code.extent[a] = batch->grid[a]) < 1)
            return hc_fail("the grid has %d cells on an axis, but needs at least 1",
                           batch->grid[a]);
    return true;
}

static bool take_batch(pass *p, bool reads_codes, bool needs_values) {
    const hypercol_batch *batch = p->batch;
    if (!hc_check_encoder(p->owner) || !hc_check_struct(batch, sizeof *batch, "hypercol_batch"))
        return false;
    const hc_dictionary *dictionary = &p->owner->dictionary;
    if (batch->samples.axes != 2 + HC_AXES)
        return hc_fail("the samples have %d axes, but need 5", batch->samples.axes);
    if (reads_codes && !batch->codes)
        return hc_fail("the codes are NULL");
    needs_values |= batch->samples.values || hc_preprocesses(&dictionary->preprocessing);
    if (!hc_take_shape(batch->samples.shape, "the samples", &p->shape) ||
        (needs_values && !hc_borrow_array(&batch->samples, &p->samples)))
        return false;
    p->code = hc_code_shape(dictionary, p->shape);
    hc_encoding first = {0};
    point_at(p, 0, &first);
    return (hc_check_sample(dictionary, &first) || hc_fail_in("a sample does not fit: ")) &&
           take_pooling(p, !reads_codes);
}

static bool set_task(pass *p, hc_encoder_task task) {
    hc_encoder *encoder = &p->owner->encoder;
    const hypercol_batch *batch = p->batch;
    int64_t most = task == HC_ENCODING ? hc_count_shifts(encoder->dictionary) : 1;
    if (batch->shifts < 0 || batch->shifts > most)
        return hc_fail("shifts is %d, but there is room for %lld", batch->shifts, (long long)most);
    if (task == HC_LEARNING && batch->reconstructions)
        return hc_fail("learning gives no reconstructions");
    encoder->task = task;
    encoder->reconstructs = batch->reconstructions != NULL;
    encoder->shifts = batch->shifts;
    encoder->visit = take_results;
    encoder->context = p;
    encoder->watch = hc_begin_watching(&p->owner->watch, &p->done);
    return task == HC_LEARNING || hc_check_has_atoms(p->owner);
}

static bool go_through(pass *p, int64_t *culprit) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_encoder *encoder = &p->owner->encoder;
    int most = encoder->task == HC_LEARNING
                   ? p->shape.nb
                   : hc_min(p->shape.nb, hc_encoder_batch(encoder, p->shape));
    p->encodings = hc_pool_alloc(&pool, most, sizeof *p->encodings);
    hc_encoding **list = hc_pool_alloc(&pool, most, sizeof(hc_encoding *));
    bool ok = p->encodings && list;
    while (ok && p->done < p->shape.nb && !hc_encoder_is_interrupted(encoder)) {
        int count = (int)hc_min64(most, p->shape.nb - p->done);
        for (int i = 0; i < count; i++)
            point_at(p, p->done + i, list[i] = &p->encodings[i]);
        ok = hc_encode(encoder, list, count);
        if (!ok)
            *culprit = p->done + encoder->culprit;
        else if (!hc_encoder_is_interrupted(encoder))
            p->done += count;
    }
    for (int i = 0; p->encodings && i < most; i++)
        hc_encoding_free(&p->encodings[i]);
    return ok;
}

// The dictionary has a padded copy of the atoms, unless it is a matrix.
static void follow_learning(hypercol_encoder *self) {
    const hc_learning *learning = &self->learning;
    if (!self->dictionary.is_matrix)
        hc_resize_atoms(learning->shape.nb, learning->atoms, learning->shape,
                        (float *)self->dictionary.atoms,
                        hc_patch_shape(&self->dictionary.geometry));
}

static int64_t run(hypercol_encoder *self, hypercol_batch *batch, hc_encoder_task task) {
    locale_t locale = hc_enter_library(hc_comm_serial());
    pass p = {self, batch};
    int64_t culprit = -1;
    bool is_taken = take_batch(&p, task == HC_DECODING, task != HC_DECODING) && set_task(&p, task);
    bool ok = is_taken && go_through(&p, &culprit);
    if (is_taken && task == HC_LEARNING)
        follow_learning(self);
    if (is_taken && !ok) // a step that has failed leaves a column that cannot go on
        hc_encoder_free(&self->encoder);
    if (batch && batch->size == sizeof *batch)
        batch->culprit = culprit;
    if (p.has_rough_code)
        hc_warn("some codes have not reached the tolerance in %d iterations; raise the iterations, "
                "the tolerance or lambda",
                self->dictionary.most_iterations);
    return hc_leave_library(locale, ok) == 0 ? p.done : -1;
}

int64_t hypercol_encode(hypercol_encoder *encoder, hypercol_batch *batch) {
    return run(encoder, batch, HC_ENCODING);
}

int64_t hypercol_decode(hypercol_encoder *encoder, hypercol_batch *batch) {
    return run(encoder, batch, HC_DECODING);
}

int64_t hypercol_learn(hypercol_encoder *encoder, hypercol_batch *batch) {
    return run(encoder, batch, HC_LEARNING);
}

static bool find_gradients(const pass *p, hc_code_gradients job) {
    HC_SCOPED(hc_pool) pool = {0};
    const hypercol_encoder *self = p->owner;
    const hc_geometry *geometry = &self->dictionary.geometry;
    float *of_atoms = job.of_atoms;
    if (!job.of_codes || !(job.damping >= 0) || hc_preprocesses(&self->dictionary.preprocessing))
        return hc_fail("gradients need those of the codes, a damping of at least 0, and a "
                       "dictionary without preprocessing");
    job.dictionary = &self->dictionary;
    job.shape = p->shape;
    job.samples = (hc_numbers){p->samples.type, p->samples.bytes, hc_shape_size(p->shape)};
    job.masks = p->batch->masks;
    job.mask_features = p->batch->mask_features;
    job.codes = p->batch->codes;
    job.threads = self->encoder.threads;
    job.of_atoms = of_atoms ? hc_pool_alloc(&pool, hc_weight_count(geometry), sizeof(float)) : NULL;
    if (hc_error_pending() || !hc_find_code_gradients(&job))
        return false;
    if (of_atoms)
        hc_resize_atoms(geometry->filters, job.of_atoms, hc_patch_shape(geometry), of_atoms,
                        self->learning.shape);
    return true;
}

int hypercol_code_gradients(hypercol_encoder *encoder, const hypercol_batch *batch,
                            const float *of_codes, double damping, float *of_samples,
                            float *of_atoms) {
    locale_t locale = hc_enter_library(hc_comm_serial());
    pass p = {encoder, batch};
    hc_code_gradients job = {.of_codes = of_codes, .damping = damping};
    job.of_samples = of_samples;
    job.of_atoms = of_atoms;
    return hc_leave_library(locale, take_batch(&p, true, true) && hc_check_has_atoms(encoder) &&
                                        find_gradients(&p, job));
}
