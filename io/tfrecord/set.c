#include "io/tfrecord/set.h"

#include "base/error.h"

static bool blame(const hc_record_file *file, int64_t record) {
    hc_error_prefix("%s, record %lld: ", file->path, (long long)record);
    return false;
}

static int64_t known_offsets(const hc_record_file *file) {
    return (int64_t)(file->offsets.size / sizeof(int64_t));
}

// Notes where the reader's next record is, so that it can be found again without a search.
static bool remember_place(hc_record_set *set, hc_record_file *file) {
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

static bool count_records(hc_record_set *set, hc_record_file *file) {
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

// Spares decompressing a data set of one-record files. The last bytes of gzip files that were
// joined speak of the last alone, so the file must also be about as large as one that was counted.
static bool count_file(hc_record_set *set, hc_record_file *file, int64_t *size_of_one) {
    hc_record_reader *reader = &set->reader;
    bool is_alone = false;
    if (!hc_record_open(reader, hc_path_expand(file->path).text))
        return false;
    if (reader->file.size < *size_of_one + *size_of_one / 2 &&
        !hc_record_seems_alone(reader, &is_alone))
        return blame(file, 0);
    file->count = 1;
    if (is_alone)
        return true;
    if (!count_records(set, file))
        return false;
    if (file->count == 1 && reader->is_compressed)
        *size_of_one = reader->file.size;
    return true;
}

bool hc_record_set_open(hc_record_set *set, hc_list paths, int64_t per_file) {
    *set = (hc_record_set){.is_counted = per_file == 0};
    set->files = hc_pool_alloc(&set->pool, paths.count, sizeof *set->files);
    if (!set->files)
        return false;
    int64_t size_of_one = 0;
    HC_EACH (const char, name, paths) {
        hc_record_file *file = &set->files[set->file_count++];
        *file = (hc_record_file){.path = name, .first = set->count, .count = per_file};
        if (set->is_counted && !count_file(set, file, &size_of_one))
            return false;
        set->count += file->count;
    }
    set->mark_spacing = set->count / HC_RECORD_MARKS + 1;
    set->marks = hc_pool_alloc(&set->pool, HC_RECORD_MARKS, sizeof *set->marks);
    return set->marks != NULL;
}

void hc_record_set_close(hc_record_set *set) {
    for (int i = 0; set->marks && i < HC_RECORD_MARKS; i++)
        hc_inflater_end(&set->marks[i]);
    for (int i = 0; i < set->file_count; i++)
        hc_buffer_free(&set->files[i].offsets);
    hc_record_close(&set->reader);
    hc_pool_free(&set->pool);
}

static hc_record_file *file_of(const hc_record_set *set, int64_t index) {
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

bool hc_record_set_blame(const hc_record_set *set, int64_t index) {
    const hc_record_file *file = file_of(set, index);
    return blame(file, index - file->first);
}

// Moves on to the last known place that is not beyond the record.
static bool jump_towards(hc_record_set *set, const hc_record_file *file, int64_t record) {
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

static bool miscounted(const hc_record_set *set, const hc_record_file *file, const char *how) {
    return hc_fail(set->is_counted ? "the file holds %s records than the %lld found at start-up"
                                   : "the file holds %s records than samplesPerFile = %lld",
                   how, (long long)file->count);
}

static bool walk_and_read(hc_record_set *set, hc_record_file *file, int64_t record,
                          hc_buffer *memory, hc_bytes *data) {
    hc_record_reader *reader = &set->reader;
    while (reader->record <= record) {
        int64_t at = reader->record;
        if (!remember_place(set, file) ||
            !(at < record ? hc_record_skip(reader)
                          : hc_record_read(reader, file->count == 1, memory, data)))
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

bool hc_record_set_read(hc_record_set *set, int64_t index, hc_buffer *memory, hc_bytes *data) {
    hc_record_reader *reader = &set->reader;
    hc_record_file *file = file_of(set, index);
    int64_t record = index - file->first;
    bool is_on_the_way = set->current == file && reader->record <= record;
    set->current = NULL;
    if (!is_on_the_way && !hc_record_open(reader, hc_path_expand(file->path).text))
        return false;
    if (!jump_towards(set, file, record) || !walk_and_read(set, file, record, memory, data))
        return blame(file, hc_min64(reader->record, record));
    set->current = file;
    return true;
}
