// Settles a dictionary's settings: those of its run, if it has one, and the flags above them.
#include "app/encode/request.h"

#include "base/error.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"

#include <string.h>

static bool load(const hc_encode_request *request, bool is_run, hc_loaded_dictionary *loaded) {
    hc_path path = hc_path_expand(request->dictionary);
    loaded->dictionary.tolerance = -1;
    if (is_run)
        return hc_load_run_dictionary(path.text, request->choice, loaded);
    if (!hc_has_extension(path.text, ".npy") && !hc_has_extension(path.text, ".pvp"))
        return hc_fail("%s is no dictionary: name a run's folder, a checkpoint, or a .pvp or .npy "
                       "file",
                       path.text);
    if (request->choice)
        return hc_fail("--code chooses among a run's dictionaries, but %s is a file", path.text);
    if (!hc_load_atoms(path.text, loaded))
        return false;
    hc_info("Dictionary: %s", loaded->file.text);
    return true;
}

// One number serves all axes along which the atoms extend. Several are the last axes'.
static bool apply_stride(hc_array given, hc_loaded_dictionary *loaded) {
    hc_shape atom = hc_patch_shape(&loaded->dictionary.geometry);
    hc_point stride;
    for (int a = 0; a < HC_AXES; a++) {
        int at = given.count == 1 ? 0 : a - HC_AXES + given.count;
        stride.at[a] =
            at < 0 || (given.count == 1 && atom.extent[a] == 1) ? 1 : (int)given.values[at];
    }
    return hc_set_stride(&loaded->dictionary, stride, loaded->pool);
}

static bool settle_geometry(const hc_encode_request *request, hc_loaded_dictionary *loaded) {
    if (request->stride.count > 0)
        return apply_stride(request->stride, loaded);
    loaded->dictionary.is_matrix |= request->is_matrix;
    return true;
}

static bool ask_for_the_rest(const hc_encode_request *request, bool is_run,
                             const hc_dictionary *dictionary) {
    hc_shape atom = hc_patch_shape(&dictionary->geometry);
    bool lacks_lambda = !(dictionary->lambda > 0);
    bool lacks_stride =
        !is_run && !dictionary->is_matrix && request->stride.count == 0 && hc_has_pixels(atom);
    return (!lacks_lambda && !lacks_stride) ||
           hc_fail("%s does not tell all that a code depends on; give %s%s%s", request->dictionary,
                   lacks_lambda ? "--lambda L" : "", lacks_lambda && lacks_stride ? " and " : "",
                   lacks_stride ? "--stride S (or --matrix, if an atom covers a whole sample)"
                                : "");
}

static void apply_flags(const hc_encode_request *request, hc_dictionary *dictionary) {
    hc_preprocessing *steps = &dictionary->preprocessing;
    if (request->lambdas.count > 0)
        dictionary->lambda = (float)request->lambdas.values[0];
    dictionary->is_signed =
        request->is_signed || (dictionary->is_signed && !request->is_nonnegative);
    if (!isnan(request->tolerance))
        dictionary->tolerance = request->tolerance;
    if (request->most_iterations > 0)
        dictionary->most_iterations = request->most_iterations;
    if (request->is_raw) {
        dictionary->transform = HC_NO_TRANSFORM;
        *steps = (hc_preprocessing){0};
        dictionary->input_scale = 0;
    }
    if (request->standardizes)
        *steps = (hc_preprocessing){steps->invert, .normalize = true, .to_unit_deviation = true,
                                    .local_mean_width = steps->local_mean_width};
    if (!isnan(request->local_mean))
        steps->local_mean_width = (float)request->local_mean;
}

static void describe_atoms(const hc_encode_request *request, const hc_dictionary *dictionary,
                           hc_buffer *line) {
    const hc_geometry *geometry = &dictionary->geometry;
    hc_shape atom = hc_patch_shape(geometry);
    hc_buffer_format(line, "%d atoms of %s, ", geometry->filters, hc_format_shape(atom).text);
    if (dictionary->is_matrix)
        hc_buffer_format(line, "a matrix");
    for (int a = HC_X; !dictionary->is_matrix && a >= (atom.nz > 1 ? HC_Z : HC_Y); a--)
        hc_buffer_format(line, "%s%g", a == HC_X ? "stride " : " x ",
                         (double)geometry->axis[a].stretch / geometry->axis[a].shrink);
    if (request->lambdas.count <= 1)
        hc_buffer_format(line, ", lambda %s", hc_format_float(dictionary->lambda).text);
    hc_buffer_format(line, dictionary->is_signed ? ", signed" : ", not negative");
    if (dictionary->tolerance >= 0)
        hc_buffer_format(line, ", tolerance %g", dictionary->tolerance);
}

static void describe_preprocessing(const hc_dictionary *dictionary, hc_buffer *line) {
    const hc_preprocessing *steps = &dictionary->preprocessing;
    if (dictionary->transform != HC_NO_TRANSFORM)
        hc_buffer_format(line,
                         dictionary->transform == HC_LOG1P ? ", log1p" : ", divided by the mean");
    if (steps->local_mean_width > 0)
        hc_buffer_format(line, ", local mean of width %g removed", steps->local_mean_width);
    if (steps->normalize)
        hc_buffer_format(line, steps->to_unit_deviation ? ", standardised" : ", scaled to 0..1");
    if (steps->standardize_features || hc_has_fixed_levels(steps))
        hc_buffer_format(line, ", each feature standardised");
    if (steps->invert)
        hc_buffer_format(line, ", inverted");
    if (dictionary->input_scale != 0)
        hc_buffer_format(line, ", multiplied by %g", dictionary->input_scale);
}

bool hc_settle_dictionary(const hc_encode_request *request, hc_loaded_dictionary *loaded) {
    bool is_run = hc_is_folder(hc_path_expand(request->dictionary).text);
    if (!load(request, is_run, loaded) || !settle_geometry(request, loaded))
        return false;
    apply_flags(request, &loaded->dictionary);
    if (!ask_for_the_rest(request, is_run, &loaded->dictionary))
        return false;
    if (request->shifts > hc_count_shifts(&loaded->dictionary))
        return hc_fail("--shifts is %d, but the stride has room for %lld", request->shifts,
                       (long long)hc_count_shifts(&loaded->dictionary));
    HC_SCOPED(hc_buffer) atoms = {0}, steps = {0};
    describe_atoms(request, &loaded->dictionary, &atoms);
    describe_preprocessing(&loaded->dictionary, &steps);
    hc_info("  %s\n  preprocessing: %s", hc_buffer_text(&atoms),
            steps.size > 0 ? steps.data + strlen(", ")
            : is_run       ? "none"
                           : "none (--standardize and --local-mean W ask for some)");
    return !hc_error_pending();
}
