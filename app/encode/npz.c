// The records are those of PKWARE's APPNOTE, always in their ZIP64 form.
#include "app/encode/npz.h"

#include "base/error.h"
#include "io/arrays/zip.h"
#include "io/crc.h"

#include <string.h>

enum {
    ZIP64_VERSION = 45,
    FIRST_DAY = 0x21, // 1 January 1980, so that equal arrays give equal files
    CRC_OFFSET = 14,  // in a local header
};

// The low bytes of a number. All ones in a short field say that the ZIP64 field has the value.
static void put(hc_buffer *record, int64_t value, int bytes) {
    hc_buffer_append(record, &value, (size_t)bytes);
}

// What a local header and its entry in the central directory share.
static void put_description(hc_buffer *record, const char *name, uint32_t crc, int extra) {
    put(record, ZIP64_VERSION, 2);
    put(record, 0, 6); // flags, method and time
    put(record, FIRST_DAY, 2);
    put(record, crc, 4);
    put(record, -1, 8); // both sizes
    put(record, (int64_t)strlen(name), 2);
    put(record, extra, 2);
}

static void put_name_and_sizes(hc_buffer *record, const char *name, int64_t size, int extra) {
    hc_buffer_append(record, name, strlen(name));
    put(record, HC_ZIP64_FIELD, 2);
    put(record, extra - 4, 2);
    put(record, size, 8);
    put(record, size, 8);
}

static uint32_t write_summed(hc_writer *writer, uint32_t crc, const void *bytes, size_t size) {
    hc_write(writer, bytes, size);
    return hc_crc(crc, bytes, size);
}

static uint32_t write_values(hc_writer *writer, uint32_t crc, const hc_npz_member *member) {
    if (member->values)
        return write_summed(writer, crc, member->values, (size_t)member->size);
    char piece[sizeof writer->buffer];
    hc_file file;
    bool ok = hc_file_open(&file, member->file, HC_FILE_READ);
    for (int64_t at = 0; ok && at < member->size; at += (int64_t)sizeof piece) {
        size_t size = (size_t)hc_min64(sizeof piece, member->size - at);
        ok = hc_file_read(&file, at, piece, size);
        crc = ok ? write_summed(writer, crc, piece, size) : 0;
    }
    hc_file_close(&file);
    return crc;
}

static void write_member(hc_writer *writer, const hc_npz_member *member, hc_buffer *directory) {
    enum { LOCAL_EXTRA = 20, CENTRAL_EXTRA = 28 };
    hc_npy_header header = hc_npy_header_for(member->type, member->shape);
    int64_t start = writer->length, size = (int64_t)sizeof header + member->size;
    hc_buffer local = {0};
    put(&local, HC_ZIP_LOCAL_HEADER, 4);
    put_description(&local, member->name, 0, LOCAL_EXTRA);
    put_name_and_sizes(&local, member->name, size, LOCAL_EXTRA);
    hc_write(writer, local.data, local.size);
    hc_buffer_free(&local);
    uint32_t crc = write_values(writer, write_summed(writer, 0, &header, sizeof header), member);
    hc_rewrite(writer, start + CRC_OFFSET, &crc, sizeof crc);

    put(directory, HC_ZIP_CENTRAL_HEADER, 4);
    put(directory, ZIP64_VERSION, 2);
    put_description(directory, member->name, crc, CENTRAL_EXTRA);
    put(directory, 0, 6);  // comment, disk and internal attributes
    put(directory, 0, 4);  // external attributes
    put(directory, -1, 4); // the local header's offset
    put_name_and_sizes(directory, member->name, size, CENTRAL_EXTRA);
    put(directory, start, 8);
}

static void put_end(hc_buffer *directory, int64_t start, int count) {
    int64_t size = (int64_t)directory->size;
    put(directory, HC_ZIP64_END, 4);
    put(directory, 44, 8); // the rest of this record
    put(directory, ZIP64_VERSION, 2);
    put(directory, ZIP64_VERSION, 2);
    put(directory, 0, 8); // two numbers of disks
    put(directory, count, 8);
    put(directory, count, 8);
    put(directory, size, 8);
    put(directory, start, 8);

    put(directory, HC_ZIP64_LOCATOR, 4);
    put(directory, 0, 4);
    put(directory, start + size, 8);
    put(directory, 1, 4); // disks in all

    put(directory, HC_ZIP_END, 4);
    put(directory, 0, 4);
    put(directory, count, 2);
    put(directory, count, 2);
    put(directory, -1, 8); // the directory's size and offset
    put(directory, 0, 2);  // comment
}

bool hc_write_npz(hc_writer *writer, const hc_npz_member *members, int count) {
    HC_SCOPED(hc_buffer) directory = {0};
    for (int i = 0; i < count; i++)
        write_member(writer, &members[i], &directory);
    put_end(&directory, writer->length, count);
    hc_write(writer, directory.data, directory.size);
    return !hc_error_pending();
}
