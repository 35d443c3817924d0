#include "app/encode/data.h"

enum { COLOURS = 3, MOST_CHANNELS = 4 };

static bool peek_array(hc_data *data, const hc_format *format, const char *path) {
    hc_path place = hc_path_expand(path);
    if (!format->open_array || !hc_format_takes(format, place.text) || hc_is_folder(place.text))
        return true;
    hc_array_file array = {0};
    bool ok = format->open_array(&array, place.text, data->selection.key);
    data->array = array.is_volume ? (hc_npy_shape){0} : array.stored.shape;
    hc_array_close(&array);
    return ok;
}

// An array that has just the axes of an atom is one sample, and not a set of its rows or slices.
static void recognise_single_sample(hc_data *data, hc_shape atom) {
    hc_npy_shape array = data->array;
    int sides = atom.nz > 1 ? 3 : 2;
    bool is_first = data->selection.channels_first;
    bool has_features = array.axes > 0 && array.size[is_first ? 0 : array.axes - 1] == atom.nf;
    if ((atom.nz == 1 && atom.ny == 1) || array.axes - has_features != sides)
        return;
    data->selection.shape = (hc_shape){.nb = 1, .nz = 1, .nf = atom.nf};
    for (int a = 0; a < sides; a++)
        data->selection.shape.extent[HC_AXES - sides + a] =
            (int)hc_min64(array.size[a + (is_first && has_features)], INT32_MAX);
}

static bool open_source(hc_data *data, const hc_format *format, const char *path) {
    hc_source *source = &data->source;
    if (format == &hc_picture_format && data->selection.shape.nf > MOST_CHANNELS)
        return hc_fail("%s holds pictures, but the atoms have %d features", path,
                       data->selection.shape.nf);
    if (format == &hc_tfrecord_format)
        return hc_fail("%s: TFRecord files state no shape; give pictures, .npy or PVP", path);
    if (!hc_source_list(source, format, path, &data->selection) ||
        !hc_source_open(source, &data->selection))
        return false;
    return source->count > 0 || hc_fail("%s has no samples", path);
}

static const hc_format *begin(hc_data *data, const char *path, int features) {
    data->selection.shape = (hc_shape){.nf = features};
    data->selection.string_type = HC_NO_DATA_TYPE;
    if (!hc_exists(hc_path_expand(path).text)) {
        hc_error_set("%s does not exist", path);
        return NULL;
    }
    const hc_format *format = hc_format_of(path);
    if (format && !format->open_array && (data->selection.key || data->selection.channels_first)) {
        hc_error_set("%s holds no arrays; leave out --key and --channels-first", path);
        return NULL;
    }
    return format && peek_array(data, format, path) ? format : NULL;
}

bool hc_data_open(hc_data *data, const char *path, hc_shape atom, bool is_exact) {
    const hc_format *format = begin(data, path, atom.nf);
    if (is_exact)
        data->selection.shape = atom;
    else if (data->array.axes > 0)
        recognise_single_sample(data, atom);
    return format && open_source(data, format, path);
}

bool hc_data_open_masks(hc_data *data, const char *path, hc_shape sample) {
    const hc_format *format = begin(data, path, sample.nf == COLOURS ? COLOURS : 1);
    if (!format || format == &hc_picture_format)
        return format && open_source(data, format, path);
    data->selection.shape = sample;
    if (open_source(data, format, path))
        return true;
    hc_error_clear();
    hc_data_close(data);
    data->selection.shape.nf = 1;
    return open_source(data, format, path);
}

void hc_data_close(hc_data *data) {
    hc_source_close(&data->source);
    data->source = (hc_source){0};
}

bool hc_data_read(hc_data *data, int64_t index, hc_sample *sample) {
    sample->divisor = 0;
    sample->awaits_log1p = false;
    return hc_source_read(&data->source, data->source.count == 1 ? 0 : index, &data->selection,
                          sample);
}

hc_path hc_data_name(const hc_data *data, int64_t index) {
    const hc_source *source = &data->source;
    index = source->count == 1 ? 0 : index;
    return source->per_file == 1 || (source->is_listed && source->count == source->files.count)
               ? hc_path_format("%s", (const char *)source->files.items[index])
               : hc_path_format("%s[%lld]", hc_sample_name(source, index), (long long)index);
}
