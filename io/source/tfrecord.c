// TFRecord files of tf.train.Examples. The selection's key names the feature that is the sample.
#include "io/source/source.h"
#include "io/tfrecord/set.h"

typedef struct {
    hc_record_set records;
    hc_bytes example; // the one that was read last
} tfrecord_source;

static bool open_files(hc_source *source, const hc_selection *selection) {
    hc_record_set *records = &((tfrecord_source *)source->state)->records;
    bool ok = hc_record_set_open(records, source->files, selection->samples_per_file);
    source->count = records->count;
    return ok;
}

static bool interpret_string(int string_type, hc_shape shape, hc_numbers *numbers) {
    if (string_type == HC_NO_DATA_TYPE)
        return hc_fail("it is a byte string, so dataType must say what numbers it holds");
    hc_data_type type = (hc_data_type)string_type;
    int64_t bytes = hc_element_size(shape) * hc_data_size(type);
    if (numbers->count != bytes)
        return hc_fail("it has %lld bytes, but a layer of %s takes %lld with this dataType",
                       (long long)numbers->count, hc_format_shape(shape).text, (long long)bytes);
    *numbers = (hc_numbers){type, numbers->bytes, hc_element_size(shape)};
    return true;
}

// A record stores no shape, so a feature is a vector unless the selection says otherwise.
static bool extract(hc_bytes example, const hc_selection *selection, hc_sample *sample) {
    hc_shape shape = selection->shape;
    if (shape.nx == 0)
        shape.nz = shape.ny = shape.nx = 1;
    hc_feature feature;
    if (!hc_example_feature(example, selection->key, &sample->floats, &feature))
        return false;
    sample->shape = shape;
    sample->numbers = feature.numbers;
    if (feature.is_string)
        return interpret_string(selection->string_type, shape, &sample->numbers);
    return feature.numbers.count == hc_element_size(shape) ||
           hc_fail("it has %lld values, but a layer of %s takes %lld",
                   (long long)feature.numbers.count, hc_format_shape(shape).text,
                   (long long)hc_element_size(shape));
}

static bool read_feature(hc_source *source, int64_t index, const hc_selection *selection,
                         hc_sample *sample) {
    const tfrecord_source *self = source->state;
    if (extract(self->example, selection, sample))
        return true;
    hc_error_prefix("featureKey \"%s\": ", selection->key);
    return hc_record_set_blame(&self->records, index);
}

static bool read_record(hc_source *source, int64_t index, const hc_selection *selection,
                        hc_sample *sample) {
    tfrecord_source *self = source->state;
    return hc_record_set_read(&self->records, index, &sample->stored, &self->example) &&
           read_feature(source, index, selection, sample);
}

static void close_files(hc_source *source) {
    hc_record_set_close(&((tfrecord_source *)source->state)->records);
}

static const char *const extensions[] = {".tfrecord", NULL};

const hc_format hc_tfrecord_format = {
    extensions,          HC_FILE_FOLDER_OR_LIST, .state_size = sizeof(tfrecord_source),
    .open = open_files,  .read = read_record,    .read_feature = read_feature,
    .close = close_files};
