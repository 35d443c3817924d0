#include "io/writer.h"

#include "base/error.h"
#include "io/crc.h"

#include <string.h>

// The disk works on one such stretch while the next is gathered and summed.
enum { WRITEBACK_STRETCH = 8 << 20 };

void hc_writer_clear(hc_writer *writer) {
    memset(writer, 0, offsetof(hc_writer, buffer));
}

bool hc_writer_create(hc_writer *writer, const char *path, bool is_durable) {
    hc_writer_clear(writer);
    writer->is_durable = is_durable;
    return !hc_error_pending() && hc_file_open(&writer->file, path, HC_FILE_CREATE);
}

bool hc_writer_continue(hc_writer *writer, const char *path, int64_t length) {
    hc_writer_clear(writer);
    writer->length = length;
    if (hc_error_pending() || !hc_file_open(&writer->file, path, HC_FILE_UPDATE))
        return false;
    return writer->file.size >= length ||
           hc_fail("%s has become shorter while this run was writing it; is another run using the "
                   "same outputPath?",
                   path);
}

static bool is_working(const hc_writer *writer) {
    return writer->file.is_open && !hc_error_pending();
}

// The bytes are the last ones of the file.
static void emit(hc_writer *writer, const void *bytes, size_t size) {
    if (!is_working(writer) ||
        !hc_file_write(&writer->file, writer->length - (int64_t)size, bytes, size) ||
        !writer->is_durable)
        return;
    writer->crc = hc_crc(writer->crc, bytes, size);
    int64_t waiting = writer->length - writer->handed_to_disk;
    if (waiting >= WRITEBACK_STRETCH) {
        hc_file_start_sync(&writer->file, writer->handed_to_disk, (size_t)waiting);
        writer->handed_to_disk = writer->length;
    }
}

static void flush(hc_writer *writer) {
    emit(writer, writer->buffer, writer->held);
    writer->held = 0;
}

void hc_write(hc_writer *writer, const void *bytes, size_t size) {
    if (!is_working(writer) || size == 0)
        return;
    if (writer->held + size > sizeof writer->buffer)
        flush(writer);
    writer->length += (int64_t)size;
    if (size >= sizeof writer->buffer) {
        emit(writer, bytes, size);
    } else {
        memcpy(writer->buffer + writer->held, bytes, size);
        writer->held += size;
    }
}

void hc_rewrite(hc_writer *writer, int64_t offset, const void *bytes, size_t size) {
    flush(writer);
    if (is_working(writer))
        hc_file_write(&writer->file, offset, bytes, size);
}

bool hc_writer_close(hc_writer *writer) {
    flush(writer);
    // The blocks of many small files are then placed together, and one journal commit serves all.
    if (is_working(writer) && writer->is_durable)
        hc_file_start_sync(&writer->file, writer->handed_to_disk, 0);
    return hc_file_close(&writer->file) && !hc_error_pending();
}

bool hc_writer_create_temporary(hc_writer *writer, const char *path) {
    hc_writer_clear(writer);
    return hc_folder_create(hc_path_parent(path).text) &&
           hc_writer_create(writer, hc_path_format("%s.partial", path).text, false);
}

bool hc_writer_commit(hc_writer *writer, const char *path, bool ok) {
    const char *temporary = writer->file.path.text;
    bool was_begun = writer->file.is_open;
    if (hc_writer_close(writer) && ok && hc_sync(temporary) && hc_move(temporary, path))
        return true;
    if (was_begun)
        hc_remove(temporary);
    return false;
}
