// Opens what a request names, has it encoded once for each lambda, and reports.
#include "app/encode/request.h"

#include "app/encode/pass.h"
#include "base/log.h"
#include "base/text.h"
#include "io/checkpoint/signals.h"
#include "mpi/cores.h"

typedef struct {
    const hc_encode_request *request;
    hc_pool pool;
    hc_loaded_dictionary loaded;
    hc_encoding_pass pass;
    bool sizes_differ;
    hc_data_type reference_type;
    hc_outputs outputs;
} job;

static bool share_numbers(job *j, hc_array *numbers) {
    hc_comm comm = j->pass.comm;
    if (comm.rank > 0)
        numbers->values = hc_pool_alloc(&j->pool, numbers->count, sizeof(double));
    if (!hc_agree(comm, true))
        return false;
    hc_broadcast(comm, numbers->values, (size_t)numbers->count * sizeof(double));
    return true;
}

// Rank 0 alone reads it, since a run may store a newer one at any moment.
static bool share_dictionary(job *j) {
    hc_comm comm = j->pass.comm;
    hc_dictionary *dictionary = &j->loaded.dictionary;
    j->loaded.pool = &j->pool;
    if (!hc_agree(comm, comm.rank > 0 || hc_settle_dictionary(j->request, &j->loaded)))
        return false;
    hc_broadcast(comm, dictionary, sizeof *dictionary);
    hc_broadcast(comm, &j->loaded.takes_volumes, sizeof j->loaded.takes_volumes);
    int64_t count = hc_weight_count(&dictionary->geometry);
    if (comm.rank > 0)
        dictionary->atoms = hc_pool_alloc(&j->pool, count, sizeof(float));
    if (!hc_agree(comm, true))
        return false;
    hc_broadcast(comm, (float *)dictionary->atoms, (size_t)count * sizeof(float));
    if (!share_numbers(j, &dictionary->preprocessing.means) ||
        !share_numbers(j, &dictionary->preprocessing.deviations))
        return false;
    j->pass.dictionary = *dictionary;
    return true;
}

// Collective. Where each file is a sample, all are read once beforehand. That finds the shape of
// the output, and a bad file before any work is spent.
static bool measure_samples(job *j) {
    hc_encoding_pass *pass = &j->pass;
    hc_comm comm = pass->comm;
    int64_t count = pass->data.source.per_file == 1 ? pass->data.source.count : 1;
    int64_t bounds[2][HC_AXES] = {{0}, {INT32_MIN, INT32_MIN, INT32_MIN}}; // most, and minus least
    hc_sample sample = {0};
    for (int64_t i = comm.rank; i < count && !hc_stop_signal(); i += comm.size) {
        if (!hc_data_read(&pass->data, i, &sample))
            break;
        for (int a = 0; a < HC_AXES; a++) {
            bounds[0][a] = hc_max64(bounds[0][a], sample.shape.extent[a]);
            bounds[1][a] = hc_max64(bounds[1][a], -sample.shape.extent[a]);
        }
    }
    hc_sample_free(&sample);
    hc_max_integers(comm, bounds[0], HC_AXES);
    hc_max_integers(comm, bounds[1], HC_AXES);
    pass->largest = (hc_shape){.nb = 1, .nf = pass->dictionary.geometry.channels};
    for (int a = 0; a < HC_AXES; a++) {
        pass->largest.extent[a] = (int)bounds[0][a];
        j->sizes_differ |= bounds[0][a] != -bounds[1][a];
    }
    return hc_agree(comm, hc_may_go_on());
}

static bool check_samples(const job *j) {
    const hc_encoding_pass *pass = &j->pass;
    const hc_source *source = &pass->data.source;
    if (hc_element_size(pass->largest) == 0)
        return hc_fail("the samples of %s are empty", source->path);
    if (pass->largest.nz > 1 && !j->loaded.takes_volumes)
        return hc_fail("%s would hold volumes of %s, but the atoms are flat, %s; the last axis "
                       "must be the features",
                       source->path, hc_format_shape(pass->largest).text,
                       hc_format_shape(hc_patch_shape(&pass->dictionary.geometry)).text);
    if (source->left_out.count > 0)
        hc_warn("%s: %d file%s left out, such as %s", source->path, source->left_out.count,
                source->left_out.count == 1 ? " is" : "s are",
                (const char *)source->left_out.items[0]);
    hc_info("Data: %lld sample%s of %s%s", (long long)source->count, source->count == 1 ? "" : "s",
            j->sizes_differ ? "up to " : "", hc_format_shape(pass->largest).text);
    return true;
}

static bool check_count(const hc_data *other, const hc_data *data, const char *flag) {
    return other->source.count == 1 || other->source.count == data->source.count ||
           hc_fail("%s %s has %lld samples, but %s has %lld; give one for each, in the same order, "
                   "or one for all",
                   flag, other->source.path, (long long)other->source.count, data->source.path,
                   (long long)data->source.count);
}

static bool open_references(job *j) {
    hc_encoding_pass *pass = &j->pass;
    const hc_encode_request *request = j->request;
    pass->compares_with_data = !request->references;
    if (pass->compares_with_data && request->codes && !request->reconstructions)
        return true;
    const char *path = request->references ? request->references : request->data;
    hc_sample first = {0};
    bool ok = hc_data_open(&pass->references, path, pass->largest, !j->sizes_differ) &&
              check_count(&pass->references, &pass->data, "--reference") &&
              hc_data_read(&pass->references, 0, &first);
    j->reference_type = first.numbers.type;
    hc_sample_free(&first);
    return ok;
}

static bool open_inputs(job *j) {
    hc_encoding_pass *pass = &j->pass;
    const hc_dictionary *dictionary = &pass->dictionary;
    const char *masks = j->request->masks;
    pass->data.selection =
        (hc_selection){.key = j->request->key, .channels_first = j->request->channels_first};
    pass->references.selection.channels_first = pass->masks.selection.channels_first =
        j->request->channels_first;
    pass->references.selection.key = j->request->references ? NULL : j->request->key;
    return hc_agree(pass->comm,
                    hc_data_open(&pass->data, j->request->data,
                                 hc_patch_shape(&dictionary->geometry), dictionary->is_matrix)) &&
           measure_samples(j) &&
           hc_agree(pass->comm,
                    check_samples(j) && open_references(j) &&
                        (!masks || (hc_data_open_masks(&pass->masks, masks, pass->largest) &&
                                    check_count(&pass->masks, &pass->data, "--mask"))));
}

static bool protect_inputs(job *j) {
    const hc_data *const all[] = {&j->pass.data, &j->pass.masks, &j->pass.references};
    bool ok = hc_outputs_protect(&j->outputs, j->loaded.file.text);
    for (int i = 0; i < HC_COUNT(all); i++)
        ok = ok && hc_outputs_protect_source(&j->outputs, &all[i]->source);
    return ok;
}

static const char *expand(job *j, const char *path) {
    return path ? hc_pool_format(&j->pool, "%s", hc_path_expand(path).text) : NULL;
}

// A grid has one cell on an axis that the samples lack.
static void plan_outputs(job *j) {
    hc_encoding_pass *pass = &j->pass;
    hc_code_file *codes = &pass->codes;
    codes->path = expand(j, j->request->codes);
    codes->count = pass->data.source.count;
    codes->shape = hc_code_shape(&pass->dictionary, pass->largest);
    bool is_vector = pass->dictionary.is_matrix || !hc_has_pixels(pass->largest);
    codes->sides = is_vector ? 0 : pass->largest.nz > 1 ? 3 : 2;
    for (int a = 0; a < HC_AXES && pass->pooling != HC_NO_POOLING; a++)
        if (pass->largest.extent[a] > 1 && !is_vector)
            codes->shape.extent[a] = hc_max(1, j->request->grid);
    pass->reconstructions.path = expand(j, j->request->reconstructions);
    pass->reconstructions.data = &pass->data;
}

static bool open_outputs(job *j) {
    hc_encoding_pass *pass = &j->pass;
    plan_outputs(j);
    if (pass->comm.rank > 0)
        return true;
    if (pass->pooling != HC_NO_POOLING && pass->codes.sides == 0)
        return hc_fail("these codes have one position each, so --pool has nothing to pool");
    return protect_inputs(j) &&
           (!pass->codes.path || hc_code_file_open(&pass->codes, &j->outputs)) &&
           (!pass->reconstructions.path ||
            hc_reconstructions_open(&pass->reconstructions,
                                    j->sizes_differ ? (hc_shape){0} : pass->largest, &j->outputs));
}

// Floats do not say what their full scale is.
static double peak_of(const job *j, const hc_score *score) {
    if (j->request->peak > 0)
        return j->request->peak;
    if (j->reference_type == HC_U8 || j->reference_type == HC_U16)
        return j->reference_type == HC_U8 ? UINT8_MAX : UINT16_MAX;
    if (score->highest == score->lowest || (score->lowest >= 0 && score->highest <= 1))
        return 1;
    bool is_like_bytes =
        score->lowest >= 0 && score->highest > INT8_MAX && score->highest <= UINT8_MAX;
    return is_like_bytes ? UINT8_MAX : score->highest - score->lowest;
}

static void warn_if_unfinished(const job *j, const hc_score *score) {
    if (score->unfinished > 0)
        hc_warn("%.0f of the codes did not reach the tolerance, and %s still has a gap of %.3g; "
                "raise --max-iterations, --tolerance or --lambda",
                score->unfinished, hc_data_name(&j->pass.data, score->widest_gap_index).text,
                score->widest_gap);
}

static void report(const job *j, const hc_score *score, double seconds) {
    hc_info("Encoded in %s: %.3g%% active, or %.1f neurons a sample; the widest gap is %.3g",
            hc_format_duration(seconds).text, 100 * score->active / score->neurons,
            score->active / score->samples, score->widest_gap);
    if (score->compared == 0)
        return;
    double peak = peak_of(j, score), error = sqrt(score->squared_error / score->compared);
    if (j->pass.compares_with_data) {
        hc_info("The RMS error against the data is %.4g", error);
        return;
    }
    hc_info("PSNR %.2f dB (RMS error %.4g, peak %g)", hc_psnr(score, peak), error, peak);
    if (score->samples > 1)
        hc_info("The samples' own have a mean of %.2f dB", hc_mean_psnr(score, peak));
}

static bool tabulate(job *j) {
    hc_array lambdas = j->request->lambdas;
    hc_score score;
    hc_info("%10s %10s %12s %12s %10s", "lambda", "active %", "per sample", "RMS error", "PSNR dB");
    for (int i = 0; i < lambdas.count; i++) {
        j->pass.dictionary.lambda = (float)lambdas.values[i];
        if (!hc_run_encoding_pass(&j->pass, &score))
            return false;
        hc_info("%10g %10.3f %12.1f %12.4g %10.2f", lambdas.values[i],
                100 * score.active / score.neurons, score.active / score.samples,
                sqrt(score.squared_error / score.compared), hc_psnr(&score, peak_of(j, &score)));
        warn_if_unfinished(j, &score);
    }
    hc_info("The error is against %s, with a peak of %g", j->pass.references.source.path,
            peak_of(j, &score));
    return true;
}

static bool encode(job *j) {
    if (j->request->lambdas.count > 1)
        return tabulate(j);
    double began = hc_seconds();
    hc_score score;
    if (!hc_run_encoding_pass(&j->pass, &score))
        return false;
    report(j, &score, hc_seconds() - began);
    warn_if_unfinished(j, &score);
    return true;
}

static bool finish(job *j, bool ok) {
    hc_encoding_pass *pass = &j->pass;
    hc_code_file_close(&pass->codes);
    ok = hc_reconstructions_close(&pass->reconstructions) && ok;
    ok = hc_agree(pass->comm, hc_outputs_commit(&j->outputs, ok));
    if (ok && pass->codes.path)
        hc_info("%s: codes of %s", pass->codes.path, hc_format_shape(pass->codes.shape).text);
    if (ok && pass->reconstructions.path)
        hc_info("%s: reconstructions", pass->reconstructions.path);
    hc_data_close(&pass->data);
    hc_data_close(&pass->masks);
    hc_data_close(&pass->references);
    hc_pool_free(&j->pool);
    return ok;
}

bool hc_encode_files(hc_comm world, const hc_encode_request *request) {
    int cores = hc_core_share(world), threads = request->threads > 0 ? request->threads : cores;
    job j = {request, .outputs.replaces = request->replaces,
             .pass = {world, hc_mpi_allows_threads() ? threads : 1, request->shifts,
                      .pooling = request->pooling}};
    return finish(&j, share_dictionary(&j) && open_inputs(&j) &&
                          hc_agree(world, open_outputs(&j)) && encode(&j));
}
