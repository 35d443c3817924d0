#include "io/tfrecord/reader.h"

#include "base/error.h"
#include "base/limits.h"
#include "io/tfrecord/checksum.h"

#include <string.h>

static bool is_followed_by_checksum(const char *bytes, size_t size) {
    uint32_t stored;
    memcpy(&stored, bytes + size, sizeof stored);
    return stored == hc_tfrecord_checksum(bytes, size);
}

bool hc_record_open(hc_record_reader *reader, const char *path) {
    hc_file *file = &reader->file;
    char head[HC_RECORD_HEAD] = {0};
    reader->record = reader->offset = 0;
    if (!hc_file_close(file) || !hc_file_open(file, path, HC_FILE_READ) ||
        !hc_file_read(file, 0, head, (size_t)hc_min64(file->size, sizeof head)))
        return false;
    reader->is_compressed = file->size > 0 && !is_followed_by_checksum(head, sizeof(uint64_t));
    return !reader->is_compressed || hc_inflater_start(&reader->inflater);
}

void hc_record_close(hc_record_reader *reader) {
    hc_file_close(&reader->file);
    hc_inflater_end(&reader->inflater);
    hc_buffer_free(&reader->compressed);
}

static bool take(hc_record_reader *reader, char *bytes, int64_t size, int64_t *got) {
    if (reader->is_compressed)
        return hc_inflate(&reader->inflater, &reader->file, bytes, size, got);
    *got = hc_max64(0, hc_min64(size, reader->file.size - reader->offset));
    reader->offset += *got;
    return !bytes || hc_file_read(&reader->file, reader->offset - *got, bytes, (size_t)*got);
}

static bool cut_short(void) {
    return hc_fail("the file has been cut short");
}

// The size is that of the whole record, and 0 at the end of the file.
static bool take_head(hc_record_reader *reader, int64_t *size) {
    char head[HC_RECORD_HEAD];
    if (!take(reader, head, sizeof head, size))
        return false;
    if (*size < HC_RECORD_HEAD)
        return *size == 0 || cut_short();
    uint64_t length;
    memcpy(&length, head, sizeof length);
    if (!is_followed_by_checksum(head, sizeof length))
        return hc_fail("the checksum of its length is wrong");
    if (length / (reader->is_compressed ? HC_BEST_COMPRESSION : 1) > (uint64_t)reader->file.size)
        return cut_short();
    if (length > HC_LARGEST_RECORD)
        return hc_fail("it has %llu bytes; the limit is %d", (unsigned long long)length,
                       HC_LARGEST_RECORD);
    *size = (int64_t)length + HC_RECORD_FRAMING;
    return true;
}

static bool take_rest(hc_record_reader *reader, char *bytes, int64_t size) {
    int64_t got;
    return take(reader, bytes, size - HC_RECORD_HEAD, &got) &&
           (got == size - HC_RECORD_HEAD || cut_short());
}

bool hc_record_skip(hc_record_reader *reader) {
    int64_t size;
    if (!take_head(reader, &size) || (size > 0 && !take_rest(reader, NULL, size)))
        return false;
    reader->record += size > 0;
    return true;
}

static bool take_whole_file(hc_record_reader *reader, hc_buffer *memory) {
    if (!reader->is_compressed || !hc_inflate_whole(&reader->file, &reader->compressed, memory))
        return false;
    reader->inflater.offset = reader->file.size;
    reader->inflater.is_between_streams = true;
    return true;
}

bool hc_record_read(hc_record_reader *reader, bool is_only, hc_buffer *memory, hc_bytes *data) {
    int64_t size;
    if (!take_head(reader, &size))
        return false;
    if (size == 0)
        return true;
    if (!hc_buffer_resize(memory, size, 1))
        return false;
    char *start = memory->data + HC_RECORD_HEAD;
    if (!(is_only && take_whole_file(reader, memory)) && !take_rest(reader, start, size))
        return false;
    if (!is_followed_by_checksum(start, (size_t)(size - HC_RECORD_FRAMING)))
        return hc_fail("the checksum of its data is wrong");
    *data = (hc_bytes){start, start + size - HC_RECORD_FRAMING};
    reader->record++;
    return true;
}

// Every gzip member starts with these bytes. Compressed data seldom has them by chance.
static bool find_second_member(const hc_file *file, bool *may_have_one) {
    static const char magic[] = {0x1F, (char)0x8B, 0x08};
    char chunk[1 << 16];
    *may_have_one = false;
    for (int64_t at = 1; !*may_have_one && at < file->size; at += sizeof chunk - sizeof magic) {
        size_t size = (size_t)hc_min64(sizeof chunk, file->size - at);
        if (!hc_file_read(file, at, chunk, size))
            return false;
        *may_have_one = memmem(chunk, size, magic, sizeof magic) != NULL;
    }
    return true;
}

// A gzip file ends with the size of its last member's content.
bool hc_record_is_alone(hc_record_reader *reader, bool *is_alone) {
    int64_t size;
    uint32_t content_size;
    *is_alone = false;
    if (!reader->is_compressed)
        return true;
    if (!take_head(reader, &size) ||
        !hc_file_read(&reader->file, reader->file.size - (int64_t)sizeof content_size,
                      &content_size, sizeof content_size))
        return false;
    bool may_be_joined = true;
    if (size > 0 && size == content_size && !find_second_member(&reader->file, &may_be_joined))
        return false;
    *is_alone = !may_be_joined;
    return true;
}
