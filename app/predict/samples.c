#include "app/predict/samples.h"

#include "app/encode/pass.h"
#include "base/log.h"
#include "base/text.h"
#include "io/source/arrays.h"
#include "io/source/names.h"
#include "layers/input/frames/frame_layer.h"

#include <string.h>

enum { MOST_CHANNELS = 4 };

static bool has_array(const hc_source *source, const char *key) {
    hc_array_file array = {0};
    bool is_there =
        source->format->open_array(&array, hc_path_expand(source->files.items[0]).text, key);
    hc_array_close(&array);
    hc_error_clear();
    return is_there;
}

// A folder without data files of its own gives those of its subfolders.
static bool find_files(hc_data *data, const char *path, const hc_format *own) {
    if (!hc_exists(hc_path_expand(path).text))
        return hc_fail("%s does not exist", path);
    const hc_format *format = hc_format_of(path);
    bool is_tree = !format && hc_is_folder(hc_path_expand(path).text);
    if (is_tree)
        hc_error_clear();
    if (is_tree ? !hc_source_list_tree(&data->source, path)
                : !format || !hc_source_list(&data->source, format, path, &data->selection))
        return false;
    // A layer may read the pictures or other files of a path in a way of its own.
    format = data->source.format;
    if (format->path_rule == own->path_rule && hc_format_takes(own, format->extensions[0]))
        data->source.format = own;
    return true;
}

static bool list_files(hc_samples *samples, hc_sample_files files) {
    const hc_input_layer *reader = samples->reader;
    hc_selection *selection = &samples->data.selection;
    const hc_source *source = &samples->data.source;
    *selection = reader->selection;
    selection->channels_first =
        files.channels_first || (selection->channels_first && !files.channels_last);
    selection->takes_any_size = selection->checks_files = false;
    selection->samples_per_file = 0;
    selection->partner = samples->leader == samples ? NULL : &samples->leader->data.source;
    if (!find_files(&samples->data, files.path, hc_input_type_of(reader)->format))
        return false;
    const hc_format *format = source->format;
    if (format == &hc_tfrecord_format && format != hc_input_type_of(reader)->format)
        return hc_fail("%s holds TFRecords, whose type only a run that has read such can tell",
                       files.path);
    if (format == &hc_picture_format &&
        (selection->shape.nf > MOST_CHANNELS || selection->shape.nz > 1))
        return hc_fail("%s holds pictures, but the network takes %s", files.path,
                       hc_format_shape(selection->shape).text);
    if (files.key && !format->open_array && format != &hc_tfrecord_format)
        return hc_fail("%s holds no arrays; leave out --key", files.path);
    if (files.key || (format->open_array && !has_array(source, selection->key)))
        selection->key = files.key;
    return true;
}

// Frames are fitted as the run did it, unless they are to give results of their own size.
static bool is_framed(const hc_samples *samples) {
    const hc_frame_layer *frames = hc_as_frame_layer(&samples->reader->layer);
    return frames && samples->windows.input.nz == 1 &&
           (frames->framing.resize || !hc_has_pixels(samples->windows.output));
}

// Another layer with the leader's pixels has its windows too. Any other is the same in all.
static bool follows_windows(const hc_samples *samples) {
    hc_shape theirs = samples->leader->windows.input;
    theirs.nf = samples->windows.input.nf;
    return hc_same_element_shape(samples->windows.input, theirs);
}

static bool takes_any_size(const hc_samples *samples) {
    return hc_has_pixels(samples->windows.output) ? hc_windows_can_move(&samples->windows)
                                                  : samples->reader->augmentation.moves.crops;
}

static bool open_source(hc_samples *samples) {
    hc_data *data = &samples->data;
    data->selection.takes_any_size = hc_has_pixels(samples->windows.input) &&
                                     (samples->shown == &samples->framed ||
                                      (follows_windows(samples) && takes_any_size(samples)));
    if (!hc_source_open(&data->source, &data->selection))
        return false;
    return data->source.count > 0 || hc_fail("%s has no samples", data->source.path);
}

static bool measure(hc_samples *samples, int64_t index, hc_shape *shape) {
    hc_data *data = &samples->data;
    *shape = samples->windows.input;
    if (samples->shown == &samples->framed)
        return true;
    if (data->source.format->open_array)
        return hc_arrays_shape(&data->source, index, &data->selection, shape);
    if (!hc_data_read(data, index, &samples->read))
        return false;
    *shape = samples->read.shape;
    return data->selection.takes_any_size ||
           hc_same_element_shape(*shape, samples->windows.input) ||
           hc_fail("%s is %s, but the network needs %s", hc_data_name(data, index).text,
                   hc_format_shape(*shape).text, hc_format_shape(samples->windows.input).text);
}

// Collective. The ranks share the files, so that a wrong one is found before any work is spent.
static bool measure_all(hc_samples *samples, hc_comm comm) {
    const hc_source *source = &samples->data.source;
    int64_t count = source->per_file == 1 ? source->count : 1;
    if (!hc_agree(comm, hc_buffer_resize(&samples->shapes, count, sizeof(hc_shape))))
        return false;
    hc_shape *shapes = memset(samples->shapes.data, 0, samples->shapes.size);
    for (int64_t i = comm.rank; i < count && hc_may_go_on(); i += comm.size)
        measure(samples, i, &shapes[i]);
    if (!hc_agree(comm, true))
        return false;
    hc_or_bytes(comm, shapes, samples->shapes.size);
    for (int64_t i = 1; i < count; i++)
        samples->sizes_differ |= !hc_same_element_shape(shapes[i], shapes[0]);
    return true;
}

static bool check_against_leader(const hc_samples *samples) {
    const hc_samples *leader = samples->leader;
    const hc_source *own = &samples->data.source, *theirs = &leader->data.source;
    if (own->count != theirs->count)
        return hc_fail("%s has %lld samples, but %s has %lld", own->path, (long long)own->count,
                       theirs->path, (long long)theirs->count);
    if (hc_is_empty(samples->data.selection.table.name_column) && !hc_check_order(theirs, own))
        return false;
    for (int64_t i = 0; i < own->count; i++) {
        hc_shape found = hc_shape_of_sample(samples, i);
        hc_shape needed =
            follows_windows(samples) ? hc_shape_of_sample(leader, i) : samples->windows.input;
        needed.nf = found.nf;
        if (!hc_same_element_shape(found, needed))
            return hc_fail("%s is %s, but must be %s to go with %s",
                           hc_data_name(&samples->data, i).text, hc_format_shape(found).text,
                           hc_format_shape(needed).text, hc_data_name(&leader->data, i).text);
        if (!follows_windows(samples) && hc_has_pixels(found) &&
            !hc_same_element_shape(hc_shape_of_sample(leader, i), leader->windows.input))
            return hc_fail("%s must be %s, since the network's inputs differ in size",
                           hc_data_name(&leader->data, i).text,
                           hc_format_shape(leader->windows.input).text);
    }
    return true;
}

static bool is_one_array(const hc_samples *samples) {
    const hc_source *source = &samples->data.source;
    if (source->is_listed || source->count > 1 || source->per_file == 1)
        return !source->is_listed && source->per_file == 1;
    if (!source->format->open_array)
        return false;
    hc_npy_shape array = ((const hc_array_source *)source->state)->array.stored.shape;
    hc_shape wanted = samples->data.selection.shape;
    bool has_features =
        array.axes > 0 &&
        array.size[samples->data.selection.channels_first ? 0 : array.axes - 1] == wanted.nf;
    return array.axes <= (wanted.nz > 1 ? 3 : 2) + has_features;
}

static void describe(const hc_samples *samples) {
    const hc_source *source = &samples->data.source;
    const char *key = source->format->open_array
                          ? ((const hc_array_source *)source->state)->array.key
                      : source->format == &hc_tfrecord_format ? samples->data.selection.key
                                                              : "";
    if (source->left_out.count > 0)
        hc_warn("%s: %d file%s left out, such as %s", source->path, source->left_out.count,
                source->left_out.count == 1 ? " is" : "s are",
                (const char *)source->left_out.items[0]);
    if (source->format == &hc_picture_format &&
        hc_input_type_of(samples->reader)->format != &hc_picture_format &&
        !hc_measures_levels(&samples->reader->preprocessing))
        hc_warn("pictures run from 0 to 1, so the run's own samples must have done so too");
    hc_info("%s: %lld sample%s of %s%s%s", samples->reader->layer.object.name,
            (long long)source->count, source->count == 1 ? "" : "s",
            samples->sizes_differ ? "unequal sizes"
                                  : hc_format_shape(hc_shape_of_sample(samples, 0)).text,
            *key ? ", under the name " : "", key);
}

bool hc_samples_open(hc_samples *samples, hc_comm comm, hc_sample_files files) {
    samples->shown = is_framed(samples) ? &samples->framed : &samples->read;
    samples->shown_index = -1;
    if (!hc_agree(comm, list_files(samples, files) && open_source(samples)))
        return false;
    int64_t count = samples->data.source.count;
    hc_broadcast(comm, &count, sizeof count);
    if (!hc_agree(comm, count == samples->data.source.count ||
                            hc_fail("the ranks find different samples in %s", files.path)) ||
        !measure_all(samples, comm) ||
        !hc_agree(comm, samples->leader == samples || check_against_leader(samples)))
        return false;
    samples->is_one_array = is_one_array(samples);
    describe(samples);
    return true;
}

hc_shape hc_shape_of_sample(const hc_samples *samples, int64_t index) {
    return ((const hc_shape *)samples->shapes.data)[samples->data.source.per_file == 1 ? index : 0];
}

// Without jitter. This preprocesses too.
static bool frame(hc_samples *samples) {
    hc_frame_layer *layer = hc_as_frame_layer(&samples->reader->layer);
    hc_pose still = {0};
    hc_frame_reach reach;
    layer->jitter.poses = &still;
    layer->next_reach = &reach;
    bool ok = hc_sample_floats(&samples->read) &&
              hc_frame_policy.frame(samples->reader, 0, &samples->read, &samples->framed);
    layer->jitter.poses = NULL;
    layer->next_reach = NULL;
    return ok;
}

static bool preprocess(hc_samples *samples) {
    hc_input_layer *reader = samples->reader;
    hc_sample *sample = samples->shown;
    if ((sample == &samples->framed && !frame(samples)) ||
        !hc_sample_transform(sample, (hc_transform)reader->transform))
        return false;
    if (!hc_sample_is_finite(sample))
        return hc_fail("it holds NaN or infinity%s",
                       reader->transform == HC_LOG1P ? " after log1p, which needs values above -1"
                                                     : "");
    if (sample == &samples->framed || !hc_preprocesses(&reader->preprocessing))
        return true;
    hc_tensor whole = hc_sample_tensor(hc_sample_floats(sample), sample->shape);
    return whole.origin && hc_preprocess(&reader->preprocessing, &whole, NULL, &reader->removed);
}

static bool turn_to(hc_samples *samples, int64_t index) {
    if (samples->shown_index == index)
        return true;
    samples->shown_index = index;
    return hc_data_read(&samples->data, index, &samples->read) &&
           ((preprocess(samples) &&
             (hc_same_element_shape(samples->shown->shape, hc_shape_of_sample(samples, index)) ||
              hc_fail("its size has changed"))) ||
            hc_fail_in("%s: ", hc_data_name(&samples->data, index).text));
}

bool hc_show_window(hc_samples *samples, int64_t index, int64_t window, hc_tensor *activity,
                    int element) {
    if (!turn_to(samples, index))
        return false;
    hc_sample *sample = samples->shown;
    const hc_frame_layer *frames = hc_as_frame_layer(&samples->reader->layer);
    hc_augmentation crop = {.moves.crops = true,
                            .pad_value = frames ? frames->framing.pad_value
                                                : samples->reader->augmentation.pad_value};
    sample->placement = hc_place_sample(&crop, NULL, sample->shape, activity->shape);
    hc_point start =
        hc_window_start(&samples->windows, sample->shape, follows_windows(samples) ? window : 0);
    memcpy(sample->placement.start, start.at, sizeof start.at);
    hc_shape row = {.nb = 1, .nz = 1, .ny = 1, .nx = activity->shape.nx, .nf = activity->shape.nf};
    for (hc_point at = {.z = 0}; at.z < activity->shape.nz; at.z++)
        for (at.y = 0; at.y < activity->shape.ny; at.y++)
            hc_shown_values(sample, at, row, hc_write_at(activity, element, at));
    return true;
}

void hc_samples_close(hc_samples *samples) {
    hc_data_close(&samples->data);
    hc_buffer_free(&samples->shapes);
    hc_sample_free(&samples->read);
    hc_sample_free(&samples->framed);
}
