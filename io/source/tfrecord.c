// TFRecord files of tf.train.Examples, whose records are numbered through and read in any order.
// The selection's key names the feature that is the sample.
#include "io/source/source.h"
#include "io/tfrecord/reader.h"

// Places in compressed files that reading can start from. Each takes 40 kB.
enum { MARKS = 512 };

typedef struct {
    const char *path;
    int64_t first, count;
    hc_buffer offsets; // of the records of a plain file, as far as it has been walked
} record_file;

typedef struct {
    record_file *files, *current;
    int file_count;
    bool is_counted; // and not taken on trust
    hc_record_reader reader;
    hc_bytes example;   // the one that was read last
    hc_inflater *marks; // mark i is at record i * mark_spacing
    int64_t mark_spacing;
} record_set;

static bool blame(const record_file *file, int64_t record) {
    return hc_fail_in("%s, record %lld: ", file->path, (long long)record);
}

static int64_t known_offsets(const record_file *file) {
    return (int64_t)(file->offsets.size / sizeof(int64_t));
}

// Notes where the reader's next record is, so that it can be found again without a search.
static bool remember_place(record_set *set, record_file *file) {
    hc_record_reader *reader = &set->reader;
    if (!reader->is_compressed)
        return reader->record != known_offsets(file) ||
               hc_buffer_append(&file->offsets, &reader->offset, sizeof reader->offset);
    int64_t index = file->first + reader->record;
    if (!set->marks || reader->record == 0 || index % set->mark_spacing != 0)
        return true;
    hc_inflater *mark = &set->marks[index / set->mark_spacing];
    return mark->is_started || hc_inflater_copy(mark, &reader->inflater);
}

static bool count_records(record_set *set, record_file *file) {
    hc_record_reader *reader = &set->reader;
    if (!hc_record_open(reader, hc_path_expand(file->path).text))
        return false;
    do {
        file->count = reader->record;
        if (!remember_place(set, file) || !hc_record_skip(reader))
            return blame(file, reader->record);
    } while (reader->record > file->count);
    return true;
}

// Spares decompressing a data set of one-record files.
static bool count_file(record_set *set, record_file *file) {
    bool is_alone;
    if (!hc_record_open(&set->reader, hc_path_expand(file->path).text))
        return false;
    if (!hc_record_is_alone(&set->reader, &is_alone))
        return blame(file, 0);
    file->count = 1;
    return is_alone || count_records(set, file);
}

static bool open_files(hc_source *source, const hc_selection *selection) {
    record_set *set = source->state;
    set->is_counted = selection->samples_per_file == 0;
    set->files = hc_pool_alloc(&source->pool, source->files.count, sizeof *set->files);
    if (!set->files)
        return false;
    source->count = 0;
    HC_EACH (const char, name, source->files) {
        record_file *file = &set->files[set->file_count++];
        *file = (record_file){name, source->count, selection->samples_per_file};
        if (set->is_counted && !count_file(set, file))
            return false;
        source->count += file->count;
    }
    set->mark_spacing = source->count / MARKS + 1;
    set->marks = hc_pool_alloc(&source->pool, MARKS, sizeof *set->marks);
    return set->marks != NULL;
}

static void close_files(hc_source *source) {
    record_set *set = source->state;
    for (int i = 0; set->marks && i < MARKS; i++)
        hc_inflater_end(&set->marks[i]);
    for (int i = 0; i < set->file_count; i++)
        hc_buffer_free(&set->files[i].offsets);
    hc_record_close(&set->reader);
}

static record_file *file_of(const record_set *set, int64_t index) {
    int low = 0, high = set->file_count - 1;
    while (low < high) {
        int middle = low + (high - low + 1) / 2;
        if (set->files[middle].first <= index)
            low = middle;
        else
            high = middle - 1;
    }
    return &set->files[low];
}

// Moves on to the last known place that is not beyond the record.
static bool jump_towards(record_set *set, const record_file *file, int64_t record) {
    hc_record_reader *reader = &set->reader;
    if (!reader->is_compressed) {
        int64_t known = hc_min64(record, known_offsets(file) - 1);
        if (known > reader->record) {
            reader->record = known;
            reader->offset = ((const int64_t *)file->offsets.data)[known];
        }
        return true;
    }
    int64_t spacing = set->mark_spacing;
    for (int64_t i = (file->first + record) / spacing; i * spacing > file->first + reader->record;
         i--)
        if (set->marks[i].is_started) {
            reader->record = i * spacing - file->first;
            return hc_inflater_copy(&reader->inflater, &set->marks[i]);
        }
    return true;
}

static bool miscounted(const record_set *set, const record_file *file, const char *how) {
    return hc_fail(set->is_counted ? "the file holds %s records than the %lld found at start-up"
                                   : "the file holds %s records than samplesPerFile = %lld",
                   how, (long long)file->count);
}

static bool walk_and_read(record_set *set, record_file *file, int64_t record, hc_buffer *memory) {
    hc_record_reader *reader = &set->reader;
    while (reader->record <= record) {
        int64_t at = reader->record;
        if (!remember_place(set, file) ||
            !(at < record ? hc_record_skip(reader)
                          : hc_record_read(reader, file->count == 1, memory, &set->example)))
            return false;
        if (reader->record == at)
            return miscounted(set, file, "fewer");
    }
    if (reader->record < file->count)
        return true;
    // This also checks the end of a compressed stream.
    return hc_record_skip(reader) &&
           (reader->record == file->count || miscounted(set, file, "more"));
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
    const record_set *set = source->state;
    if (extract(set->example, selection, sample))
        return true;
    hc_error_prefix("featureKey \"%s\": ", selection->key);
    return blame(set->current, index - set->current->first);
}

static bool read_record(hc_source *source, int64_t index, const hc_selection *selection,
                        hc_sample *sample) {
    record_set *set = source->state;
    hc_record_reader *reader = &set->reader;
    record_file *file = file_of(set, index);
    int64_t record = index - file->first;
    bool is_on_the_way = set->current == file && reader->record <= record;
    set->current = NULL;
    if (!is_on_the_way && !hc_record_open(reader, hc_path_expand(file->path).text))
        return false;
    if (!jump_towards(set, file, record) || !walk_and_read(set, file, record, &sample->stored))
        return blame(file, hc_min64(reader->record, record));
    set->current = file;
    return read_feature(source, index, selection, sample);
}

static const char *const extensions[] = {".tfrecord",     ".tfrecords", ".tfrec", ".tfrecord.gz",
                                         ".tfrecords.gz", ".tfrec.gz",  NULL};

const hc_format hc_tfrecord_format = {
    extensions,          HC_FILE_FOLDER_OR_LIST, .state_size = sizeof(record_set),
    .open = open_files,  .read = read_record,    .read_feature = read_feature,
    .close = close_files};
