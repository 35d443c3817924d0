#include "io/tfrecord/set.h"
#include "layers/samples/layer.h"

enum { NO_DATA_TYPE = HC_DATA_TYPES };

typedef struct {
    hc_sample_layer samples;
    const char *key;
    int data_type, per_file;
    hc_record_set sets[HC_SAMPLE_SETS];
} tfrecord_layer;

static const hc_choice data_types[] = {
    {"none", NO_DATA_TYPE}, {"uint8", HC_U8},    {"int16", HC_I16}, {"uint16", HC_U16},
    {"int32", HC_I32},      {"float32", HC_F32}, {NULL, 0}};

#define FIELD(member) HC_FIELD(tfrecord_layer, member)

static const hc_param params[] = {
    HC_INCLUDE(hc_sample_params),
    {"featureKey", FIELD(key), .flags = HC_REQUIRED, .help = "the feature of each record to show"},
    {"dataType", FIELD(data_type), .choices = data_types, .text = "none",
     .help = "the numbers that the feature holds, if it is a byte string"},
    {"samplesPerFile", FIELD(per_file), HC_AT_LEAST(0),
     .help = "the records in every file, which spares counting them at start-up; 0 counts"},
    HC_INCLUDE(hc_layer_output_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    tfrecord_layer *self = (tfrecord_layer *)object;
    self->samples.value_size = hc_sample_value_size(
        self->data_type == NO_DATA_TYPE ? HC_F32 : (hc_data_type)self->data_type);
    return hc_sample_resolve(object);
}

static bool open_files(hc_sample_layer *source, hc_sample_set set, const char *path,
                       int64_t *count) {
    tfrecord_layer *self = (tfrecord_layer *)source;
    if (!hc_record_set_open(&self->sets[set], path, self->per_file))
        return false;
    *count = self->sets[set].count;
    return true;
}

static bool interpret_string(const tfrecord_layer *self, int64_t wanted, hc_numbers *numbers) {
    if (self->data_type == NO_DATA_TYPE)
        return hc_fail("it is a byte string, so dataType must say what numbers it holds");
    hc_data_type type = (hc_data_type)self->data_type;
    int64_t bytes = wanted * hc_data_size(type);
    if (numbers->count != bytes)
        return hc_fail("it has %lld bytes, but a layer of %s takes %lld as %s",
                       (long long)numbers->count,
                       hc_format_shape(self->samples.layer.domain.shape).text, (long long)bytes,
                       hc_choice_word(data_types, self->data_type));
    *numbers = (hc_numbers){type, numbers->bytes, wanted};
    return true;
}

static bool extract(const tfrecord_layer *self, hc_bytes example, hc_sample *sample) {
    hc_shape shape = self->samples.layer.domain.shape;
    int64_t wanted = hc_element_size(shape);
    hc_feature feature;
    if (!hc_example_feature(example, self->key, &sample->memory, &feature))
        return false;
    sample->numbers = feature.numbers;
    if (feature.is_string)
        return interpret_string(self, wanted, &sample->numbers);
    return feature.numbers.count == wanted ||
           hc_fail("it has %lld values, but a layer of %s takes %lld",
                   (long long)feature.numbers.count, hc_format_shape(shape).text,
                   (long long)wanted);
}

static bool decode(hc_sample_layer *source, hc_sample_set set, int64_t index, hc_slot *slot) {
    hc_record_set *records = &((tfrecord_layer *)source)->sets[set];
    hc_bytes example;
    if (!hc_record_set_read(records, index, &slot->record, &example))
        return hc_blame(&source->layer.object, hc_sample_path_param(set));
    hc_sample *sample = slot->samples;
    HC_EACH (const tfrecord_layer, fed, source->fed)
        if (!extract(fed, example, sample++)) {
            hc_error_prefix("featureKey \"%s\": ", fed->key);
            hc_record_set_blame(records, index);
            return hc_blame(&fed->samples.layer.object, NULL);
        }
    return true;
}

static void release(hc_object *object) {
    hc_sample_release(object);
    for (int set = 0; set < HC_SAMPLE_SETS; set++)
        hc_record_set_close(&((tfrecord_layer *)object)->sets[set]);
}

const hc_sample_type hc_tfrecord_layer = {
    .layer = {.type = {"TFRecordLayer", HC_LAYER,
                       "Shows one feature of the tf.train.Examples in a TFRecord file, a folder of "
                       "*.tfrecord files or a .txt list of files.",
                       sizeof(tfrecord_layer), params, resolve, hc_sample_allocate,
                       hc_sample_initialize, .release = release},
              .load = hc_sample_load},
    .records_feed_many = true,
    .open = open_files,
    .decode = decode,
};
