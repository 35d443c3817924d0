#include "app/predict/results.h"

#include "app/encode/latest.h"
#include "base/log.h"
#include "base/text.h"
#include "io/source/names.h"
#include "layers/activation/activation_layer.h"

#include <string.h>

enum { BYTE_CLASSES = 256 };

// A table has room for both.
static bool gives_labels(const hc_results *r) {
    return r->meaning != HC_VALUE_FEATURES && !r->wants_shares && r->form != HC_TABLE_OF_RESULTS;
}

static hc_shape shape_of(const hc_results *r, int64_t sample) {
    hc_shape shape = hc_result_shape(r->windows, hc_shape_of_sample(r->samples, sample));
    shape.nf = gives_labels(r) && r->meaning == HC_CLASS_FEATURES ? 1 : shape.nf;
    return shape;
}

static bool keeps_size(const hc_results *r, int64_t sample) {
    hc_shape shape = shape_of(r, sample), given = hc_shape_of_sample(r->samples, sample);
    given.nf = shape.nf;
    return hc_same_element_shape(shape, given);
}

static hc_array_plan plan_for(const hc_results *r, int64_t sample, int64_t count) {
    bool fits_bytes = r->meaning == HC_DECISION_FEATURES || r->windows->output.nf <= BYTE_CLASSES;
    const hc_data *data = &r->samples->data;
    return (hc_array_plan){shape_of(r, sample), count,
                           !gives_labels(r) ? HC_F32
                           : fits_bytes     ? HC_U8
                                            : HC_I32,
                           data->selection.channels_first, hc_sample_name(&data->source, sample)};
}

static int likeliest(const float *shares, int count) {
    int best = 0;
    for (int f = 1; f < count; f++)
        best = shares[f] > shares[best] ? f : best;
    return best;
}

static void take_pixel(void *context, const float *values) {
    hc_results *r = context;
    float *kept = (float *)r->values.data;
    int features = r->windows->output.nf;
    for (int f = 0; f < features; f++)
        r->is_finite &= isfinite(values[f]) != 0;
    if (gives_labels(r) && r->meaning == HC_CLASS_FEATURES)
        kept[r->filled++] = (float)likeliest(values, features);
    else
        for (int f = 0; f < features; f++)
            kept[r->filled++] = gives_labels(r) ? (float)(values[f] > 0.5F) : values[f];
}

static bool find_meaning(hc_results *r, const hc_model *model) {
    const hc_loss *loss = hc_loss_of(model->trainer);
    const hc_input_layer *target = hc_as_input(loss->target);
    r->meaning = hc_shows_only(loss->output, "softmax") ? HC_CLASS_FEATURES
                 : hc_is_for_classes(loss)              ? HC_DECISION_FEATURES
                                                        : HC_VALUE_FEATURES;
    if (r->meaning == HC_VALUE_FEATURES && r->wants_shares)
        return hc_fail("--shares is for classes, but %s gives values", loss->output->object.name);
    if (r->meaning == HC_VALUE_FEATURES && (!target || target->transform != HC_NO_TRANSFORM ||
                                            hc_preprocesses(&target->preprocessing)))
        hc_info("The results have the units of the layer %s, and not those of its file.",
                loss->target->object.name);
    const char *names = hc_feature_names(loss);
    if (*names && r->form != HC_TABLE_OF_RESULTS)
        hc_info("The %s 0, 1, ... stand for: %s",
                r->meaning == HC_CLASS_FEATURES ? "classes" : "features", names);
    hc_csv_next_row(&(hc_csv_cursor){names, 1, ','}, &r->feature_names);
    return !hc_error_pending();
}

static hc_path feature_name(const hc_results *r, int feature, const char *prefix) {
    return feature < r->feature_names.count
               ? hc_path_format("%s", hc_csv_cell(&r->feature_names, feature))
               : hc_path_format("%s%d", prefix, feature);
}

static void add_cell(hc_results *r, const char *text) {
    hc_buffer_format(&r->line, ",");
    hc_csv_quote_as_text(text, &r->line);
}

static bool write_line(hc_results *r) {
    hc_buffer_format(&r->line, "\n");
    hc_write(&r->text, r->line.data, r->line.size);
    r->line.size = 0;
    return !hc_error_pending();
}

static bool write_header(hc_results *r) {
    int features = r->windows->output.nf;
    hc_buffer_format(&r->line, r->meaning == HC_CLASS_FEATURES ? "name,class" : "name");
    for (int f = 0; f < features && r->meaning != HC_CLASS_FEATURES; f++)
        add_cell(r, feature_name(r, f, r->meaning == HC_VALUE_FEATURES ? "value" : "label").text);
    for (int f = 0; f < features && r->meaning != HC_VALUE_FEATURES; f++)
        add_cell(r, hc_path_format("share_%s", feature_name(r, f, "").text).text);
    return write_line(r);
}

static bool write_row(hc_results *r, const char *name, const float *values) {
    int features = r->windows->output.nf;
    hc_csv_quote_as_text(name, &r->line);
    if (r->meaning == HC_CLASS_FEATURES)
        add_cell(r, feature_name(r, likeliest(values, features), "").text);
    for (int f = 0; f < features && r->meaning == HC_DECISION_FEATURES; f++)
        add_cell(r, values[f] > 0.5F ? "1" : "0");
    for (int f = 0; f < features; f++)
        hc_buffer_format(&r->line, ",%s", hc_format_float(values[f]).text);
    return write_line(r);
}

static bool create_text(hc_results *r, const char *path) {
    return hc_outputs_add(r->outputs, path) &&
           hc_writer_create(&r->text, hc_temporary_output(path).text, false);
}

static bool open_table(hc_results *r) {
    if (hc_has_pixels(r->windows->output))
        return hc_fail("a result has %s values, which is no row of a table; give -o a .npy, .h5 or "
                       ".nii.gz file, or a folder",
                       hc_format_shape(r->windows->output).text);
    return create_text(r, r->path) && write_header(r);
}

static bool open_array(hc_results *r) {
    const hc_source *source = &r->samples->data.source;
    bool has_pixels = hc_has_pixels(r->windows->output);
    hc_array_kind kind = hc_array_kind_of(r->path);
    if (has_pixels && r->samples->sizes_differ)
        return hc_fail("the samples of %s differ in size; give -o a folder", source->path);
    if (kind == HC_NIFTI_ARRAY && source->count > 1)
        return hc_fail("%s can hold one volume, but there are %lld; give -o a folder", r->path,
                       (long long)source->count);
    int64_t count = has_pixels && r->samples->is_one_array ? 0 : source->count;
    return hc_outputs_add(r->outputs, r->path) &&
           (kind != HC_NPY_ARRAY || create_text(r, hc_path_format("%s.names.txt", r->path).text)) &&
           hc_array_writer_create(&r->array, hc_temporary_output(r->path).text,
                                  plan_for(r, 0, count));
}

// A result has its sample's name, and its format if that can be written. An affine fits only the
// sample's own size.
static hc_path file_name(const hc_results *r, int64_t sample, bool is_numbered) {
    const hc_source *source = &r->samples->data.source;
    const char *name =
        hc_path_name(source->count == source->files.count ? source->files.items[sample]
                                                          : hc_sample_name(source, sample));
    hc_path stem = hc_without_extension(source->format, name);
    hc_array_kind kind = hc_array_kind_of(name);
    bool keeps_format = kind == HC_NIFTI_ARRAY ? keeps_size(r, sample) : kind != HC_NO_ARRAY;
    const char *ending = keeps_format ? name + strlen(stem.text) : ".npy";
    int digits = snprintf(NULL, 0, "%lld", (long long)source->count - 1);
    return is_numbered ? hc_path_format("%0*lld-%s%s", digits, (long long)sample, stem.text, ending)
                       : hc_path_format("%s%s", stem.text, ending);
}

static bool has_equal_names(const hc_results *r) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_index seen = {0};
    for (int64_t i = 0; i < r->samples->data.source.count; i++) {
        char *name = hc_pool_format(&pool, "%s", file_name(r, i, false).text);
        if (!name || hc_index_find(&seen, name) || !hc_index_add(&pool, &seen, name, name))
            return true;
    }
    return false;
}

static bool open_folder(hc_results *r) {
    const hc_source *source = &r->samples->data.source;
    bool is_numbered = has_equal_names(r), ok = true;
    for (int64_t i = 0; ok && i < source->count; i++) {
        hc_path path = hc_path_join(r->path, file_name(r, i, is_numbered).text);
        ok = hc_outputs_add(r->outputs, path.text) &&
             hc_list_add_text(&r->pool, &r->files, path.text);
    }
    return ok;
}

static bool choose_form(hc_results *r) {
    bool is_folder =
        hc_is_folder(r->path) || hc_ends_with(r->path, "/") || !strchr(hc_path_name(r->path), '.');
    r->path = hc_pool_format(&r->pool, "%s", hc_path_expand(r->path).text);
    if (!r->path)
        return false;
    r->form = is_folder                           ? HC_FOLDER_OF_RESULTS
              : hc_has_extension(r->path, ".csv") ? HC_TABLE_OF_RESULTS
                                                  : HC_ARRAY_OF_RESULTS;
    if (hc_is_checkpoint(is_folder ? r->path : hc_path_parent(r->path).text))
        return hc_fail("%s would lie in a checkpoint; choose another place", r->path);
    return r->form != HC_ARRAY_OF_RESULTS || hc_array_kind_of(r->path) != HC_NO_ARRAY ||
           hc_fail("-o is \"%s\", but must end in .npy, .csv, .h5, .nii or .nii.gz, or in / for a "
                   "folder",
                   r->path);
}

bool hc_results_open(hc_results *results, const hc_model *model) {
    results->windows = &results->samples->windows;
    results->blend = (hc_blend){results->windows, take_pixel, results};
    bool ok = choose_form(results) && find_meaning(results, model);
    return ok && (results->form == HC_FOLDER_OF_RESULTS  ? open_folder(results)
                  : results->form == HC_TABLE_OF_RESULTS ? open_table(results)
                                                         : open_array(results));
}

static bool write_result(hc_results *r, int64_t sample) {
    const float *values = (const float *)r->values.data;
    hc_path name = hc_data_name(&r->samples->data, sample);
    if (!r->is_finite)
        return hc_fail("the result for %s is not finite; its values are far larger than those that "
                       "the network has learned from",
                       name.text);
    if (r->form == HC_TABLE_OF_RESULTS)
        return write_row(r, name.text, values);
    if (r->form == HC_ARRAY_OF_RESULTS) {
        hc_write_name(&r->text, name.text);
        return hc_array_writer_append(&r->array, values, name.text);
    }
    return hc_array_writer_create(&r->array, hc_temporary_output(r->files.items[sample]).text,
                                  plan_for(r, sample, 0)) &&
           hc_array_writer_append(&r->array, values, NULL) && hc_array_writer_close(&r->array);
}

bool hc_results_add(hc_results *results, int64_t sample, int64_t window, const float *output) {
    hc_shape shape = hc_shape_of_sample(results->samples, sample);
    if (window == 0) {
        results->filled = 0;
        results->is_finite = true;
        if (!hc_buffer_resize(&results->values, hc_element_size(shape_of(results, sample)),
                              sizeof(float)))
            return false;
    }
    return hc_blend_window(&results->blend, shape, window, output) &&
           (window + 1 < hc_window_count(results->windows, shape) || write_result(results, sample));
}

hc_path hc_describe_results(const hc_results *results) {
    const char *noun = results->meaning == HC_VALUE_FEATURES  ? "values"
                       : results->form == HC_TABLE_OF_RESULTS ? "classes and shares"
                       : gives_labels(results)                ? "labels"
                                                              : "shares";
    long long count = results->samples->data.source.count;
    return hc_path_format("%s: the %s of %lld sample%s", results->path, noun, count,
                          count == 1 ? "" : "s");
}

bool hc_results_close(hc_results *results) {
    hc_array_writer_close(&results->array);
    bool ok = hc_writer_close(&results->text);
    hc_blend_free(&results->blend);
    hc_buffer_free(&results->values);
    hc_buffer_free(&results->line);
    hc_csv_row_free(&results->feature_names);
    hc_pool_free(&results->pool);
    return ok;
}
