#include "app/project/survey.h"

#include "base/log.h"
#include "base/text.h"
#include "io/source/arrays.h"
#include "params/print.h"

#include <stdlib.h>
#include <string.h>

enum { COLOURS = 3, MOST_CHANNELS = 4, MANY_FEATURES = 16, PICTURES_LOOKED_AT = 200 };

static bool add_line(const char *path, hc_buffer *lines) {
    hc_path whole = hc_absolute(path);
    return strpbrk(whole.text, "\r\n")
               ? hc_fail("a list cannot name %s, which has a line break; rename it", path)
               : hc_buffer_format(lines, "%s\n", whole.text);
}

// A layer reads neither subfolders, nor a list's names from any folder but its own.
static bool settle_path(hc_data_set *set, const char *path, const char *list) {
    HC_SCOPED(hc_buffer) lines = {0};
    hc_path place = hc_absolute(path);
    if (!hc_exists(place.text))
        return hc_fail("%s does not exist", path);
    bool is_tree = hc_is_folder(place.text) && !hc_is_format_of_files(hc_format_of(place.text));
    hc_error_clear();
    hc_source listed = {0};
    bool ok = is_tree ? hc_source_list_tree(&listed, place.text)
                      : !hc_has_extension(path, ".txt") ||
                            hc_source_list(&listed, &hc_npy_format, path, &set->data.selection);
    HC_EACH (const char, file, listed.left_out)
        hc_warn("left out: %s", file);
    HC_EACH (const char, file, listed.files)
        ok = ok && add_line(file, &lines);
    hc_source_close(&listed);
    set->path = hc_pool_format(&set->pool, "%s", (lines.size > 0 ? hc_absolute(list) : place).text);
    return ok && set->path && (lines.size == 0 || hc_file_write_all(list, lines.data, lines.size));
}

static bool peek(hc_data_set *set) {
    const hc_source *source = &set->data.source;
    hc_array_file array = {0};
    bool ok = source->format->open_array(&array, source->files.items[0], set->data.selection.key);
    hc_npy_shape stored = array.stored.shape;
    int skipped = !source->is_listed && !array.is_volume && stored.axes > 0;
    set->data.selection.channels_first |= array.is_volume;
    hc_array_close(&array);
    for (int a = 0; ok && a < stored.axes; a++) {
        if (stored.size[a] < 1 || stored.size[a] > INT32_MAX)
            return hc_fail("axis %d of %s has the length %lld", a, source->path,
                           (long long)stored.size[a]);
        if (a >= skipped)
            set->axes.size[set->axes.axes++] = stored.size[a];
    }
    return ok;
}

bool hc_survey_files(hc_data_set *set, const char *path, const char *list) {
    const hc_format *format = settle_path(set, path, list) ? hc_format_of(set->path) : NULL;
    if (!format || !hc_is_format_of_files(format))
        return hc_fail("%s is no .npy, .npz, HDF5 or NIfTI file, and no folder or list of such or "
                       "of pictures",
                       path);
    hc_selection *selection = &set->data.selection;
    if (!format->open_array && (selection->key || selection->channels_first))
        return hc_fail("%s holds no arrays; leave out --key and --channels-first", path);
    return hc_source_list(&set->data.source, format, set->path, selection) &&
           (!format->open_array || peek(set));
}

static hc_npy_shape without_ones(hc_npy_shape array) {
    hc_npy_shape kept = {0};
    for (int a = 0; a < array.axes; a++)
        if (array.size[a] > 1)
            kept.size[kept.axes++] = array.size[a];
    return kept;
}

int hc_long_axes(const hc_data_set *set) {
    return hc_holds_pictures(&set->data) ? 2 : without_ones(set->axes).axes;
}

static int64_t product_of_last(hc_npy_shape array, int axes) {
    int64_t product = 1;
    for (int a = hc_max(0, array.axes - axes); a < array.axes; a++)
        product *= array.size[a];
    return product;
}

// Three long axes are a volume, unless one at an end is as short as a picture's colours.
static int guess_sides(const hc_data_set *set) {
    hc_npy_shape all = set->axes, axes = without_ones(all);
    bool is_first = set->data.selection.channels_first;
    if (set->data.source.format == &hc_nifti_format)
        return axes.axes - (hc_npy_count(all) > product_of_last(all, HC_AXES));
    if (axes.axes < 2)
        return 0;
    if (axes.axes == 2 || all.size[is_first ? 0 : all.axes - 1] == 1)
        return axes.axes;
    bool has_colours = hc_min64(axes.size[0], axes.size[2]) <= MOST_CHANNELS && all.axes == 3;
    return axes.axes == 3 && !is_first && !has_colours ? 3 : axes.axes - 1;
}

static bool choose_axes(hc_data_set *set, int sides) {
    hc_selection *selection = &set->data.selection;
    hc_npy_shape axes = without_ones(set->axes);
    sides = sides < 0 ? guess_sides(set) : sides;
    int more = axes.axes - sides;
    if (sides == 1 || sides > HC_AXES || more < 0 || more > 1)
        return hc_fail("a sample of %s has the shape %s, but needs %s, and at most one more axis "
                       "for features",
                       set->path, hc_npy_format_shape(set->axes).text,
                       sides == 2   ? "2 sides"
                       : sides == 3 ? "3 sides"
                                    : "2 or 3 sides");
    int64_t first = more ? axes.size[0] : 1, last = more ? axes.size[sides] : 1;
    selection->channels_first |= first < last && (first <= MOST_CHANNELS || last > MANY_FEATURES);
    // Any size above 1 marks an axis as a side.
    selection->shape = (hc_shape){.nb = 1, .nf = (int)(selection->channels_first ? first : last)};
    for (int a = 0; a < HC_AXES; a++)
        selection->shape.extent[a] = a >= HC_AXES - sides ? 2 : 1;
    selection->takes_any_size = sides > 0;
    return true;
}

bool hc_surveyed_shape(hc_data_set *set, int64_t index, hc_shape *shape) {
    if (!hc_holds_pictures(&set->data))
        return hc_arrays_shape(&set->data.source, index, &set->data.selection, shape);
    bool ok = hc_data_read(&set->data, index, &set->sample);
    *shape = set->sample.shape;
    return ok;
}

static int ascending(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

static bool measure(hc_data_set *set) {
    hc_source *source = &set->data.source;
    if (!hc_source_open(source, &set->data.selection))
        return false;
    bool has_colour = false, are_pictures = hc_holds_pictures(&set->data);
    int64_t count = !source->is_listed ? 1
                    : are_pictures     ? hc_min64(source->count, PICTURES_LOOKED_AT)
                                       : source->count;
    int *sides = hc_pool_alloc(&set->pool, count * HC_AXES, sizeof *sides);
    for (int64_t i = 0; i < count; i++) {
        if (!sides || !hc_surveyed_shape(set, i * source->count / count, &set->median))
            return false;
        has_colour |= set->sample.pixel_format.channels >= COLOURS;
        for (int a = 0; a < HC_AXES; a++)
            sides[a * count + i] = set->median.extent[a];
    }
    if (has_colour)
        set->data.selection.shape.nf = set->median.nf = COLOURS;
    set->least = set->most = set->median;
    for (int a = 0; a < HC_AXES; a++, sides += count) {
        qsort(sides, (size_t)count, sizeof *sides, ascending);
        set->least.extent[a] = sides[0];
        set->median.extent[a] = sides[count / 2];
        set->most.extent[a] = sides[count - 1];
    }
    return true;
}

bool hc_survey_shapes(hc_data_set *set, int sides) {
    set->data.selection.shape.nf = 1;
    return (hc_holds_pictures(&set->data) || choose_axes(set, sides)) && measure(set);
}

bool hc_survey_shapes_like(hc_data_set *set, const hc_data_set *other) {
    if (set->data.source.format != other->data.source.format)
        return hc_fail("%s and %s must have the same format", set->path, other->path);
    set->data.selection = other->data.selection;
    return measure(set);
}

float *hc_surveyed_values(hc_data_set *set, int64_t index) {
    if (!hc_data_read(&set->data, index, &set->sample))
        return NULL;
    if (hc_sample_is_finite(&set->sample))
        return hc_sample_floats(&set->sample);
    hc_error_set("%s holds NaN or infinity", hc_data_name(&set->data, index).text);
    return NULL;
}

void hc_data_set_free(hc_data_set *set) {
    hc_data_close(&set->data);
    hc_sample_free(&set->sample);
    hc_pool_free(&set->pool);
    memset(set, 0, sizeof *set);
}

const char *hc_layer_for(const hc_data_set *set) {
    const hc_format *format = set->data.source.format;
    return format == &hc_hdf5_format      ? "Hdf5Layer"
           : format == &hc_nifti_format   ? "NiftiLayer"
           : format == &hc_picture_format ? "PictureLayer"
           : format == &hc_csv_format     ? "CsvLayer"
                                          : "NpyLayer";
}

void hc_print_path(const char *param, const char *path, const char *project, hc_buffer *text) {
    hc_path home = hc_path_format("%s/", hc_path_plain(hc_absolute(project).text).text);
    hc_path plain = hc_path_plain(path);
    hc_buffer_format(text, "%s = ", param);
    hc_print_string(plain.text + (hc_starts_with(plain.text, home.text) ? strlen(home.text) : 0),
                    text);
    hc_buffer_format(text, ";");
}

static void print_text(const char *param, const char *value, hc_buffer *text) {
    if (hc_is_empty(value))
        return;
    hc_buffer_format(text, " %s = ", param);
    hc_print_string(value, text);
    hc_buffer_format(text, ";");
}

void hc_print_selection(const hc_data_set *set, hc_buffer *text) {
    const hc_selection *selection = &set->data.selection;
    const hc_format *format = set->data.source.format;
    print_text(format == &hc_hdf5_format ? "datasetName" : "key", selection->key, text);
    if (selection->channels_first && format != &hc_nifti_format)
        hc_buffer_format(text, " channelsFirst = true;");
    print_text("nameColumn", selection->table.name_column, text);
    print_text("columns", selection->table.columns, text);
    print_text("classNames", selection->table.class_names, text);
}
