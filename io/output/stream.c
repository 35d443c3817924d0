#include "io/output/stream.h"

#include "base/text.h"
#include "column/interface/state.h"
#include "io/blocks.h"
#include "io/crc.h"
#include "io/output/claims.h"

#include <string.h>

enum { TEXT_CAPACITY = 1 << 14, TAIL_SIZE = 1 << 12 };

hc_path hc_output_file(const hc_column *column, const char *name) {
    return hc_path_join(hc_own_block_folder(&column->grid, column->output_path).text, name);
}

bool hc_stream_declare(hc_object *owner, hc_stream description, hc_stream **stream) {
    hc_column *column = owner->column;
    *stream = NULL;
    if (!hc_is_block_root(&column->grid) || column->writes_nothing)
        return true;
    if (!description.name || !description.entry)
        return false;
    description.owner = owner;
    description.path =
        hc_pool_format(&column->pool, "%s", hc_output_file(column, description.name).text);
    *stream = description.path ? hc_pool_alloc(&column->pool, 1, sizeof **stream) : NULL;
    if (!*stream)
        return false;
    **stream = description;
    return hc_claim_output(owner, description.name, description.entry, description.path) &&
           hc_declare(owner, "", (hc_state){.kind = HC_STATE_STREAM, .data = *stream});
}

bool hc_stream_declare_text(hc_object *owner, const char *name, const char *entry,
                            const char *header, hc_stream **stream) {
    hc_stream description = {
        .name = name, .entry = entry, .header = header, .header_size = header ? strlen(header) : 0};
    if (!hc_stream_declare(owner, description, stream))
        return false;
    if (*stream)
        (*stream)->text = hc_pool_alloc(&owner->column->pool, TEXT_CAPACITY, 1);
    return !*stream || (*stream)->text;
}

bool hc_stream_declare_log(hc_object *owner, const char *name, const char *header,
                           hc_stream **stream) {
    hc_column *column = owner->column;
    return hc_is_empty(name) || column->grid.all.rank > 0 ||
           hc_stream_declare_text(owner, name, hc_pool_format(&column->pool, "%s_filepos", name),
                                  header, stream);
}

static void note_failure(hc_stream *stream) {
    if (!stream->failure)
        stream->failure = hc_pool_format(&stream->owner->column->pool, "%s", hc_error_message());
    if (stream->failure)
        hc_error_clear();
}

void hc_stream_begin(hc_stream *stream, hc_writer *writer) {
    hc_writer_clear(writer);
    if (!stream || stream->failure || hc_error_pending())
        return;
    stream->is_writing = true;
    hc_writer_continue(writer, stream->path, stream->length);
}

bool hc_stream_end(hc_stream *stream, hc_writer *writer) {
    bool ok = hc_writer_close(writer);
    if (!stream || !stream->is_writing)
        return false;
    stream->is_writing = false;
    stream->is_dirty = true;
    if (ok)
        stream->length = writer->length;
    else
        note_failure(stream);
    return ok;
}

const char *hc_output_failure(const hc_column *column) {
    HC_EACH (const hc_state, state, column->states)
        if (state->kind == HC_STATE_STREAM && ((const hc_stream *)state->data)->failure)
            return ((const hc_stream *)state->data)->failure;
    return NULL;
}

static bool check_written(const hc_column *column) {
    const char *failure = hc_output_failure(column);
    return !failure || hc_fail("%s", failure);
}

static void append(hc_stream *stream, const char *text, size_t size) {
    hc_writer writer;
    hc_stream_begin(stream, &writer);
    hc_write(&writer, text, size);
    hc_stream_end(stream, &writer);
}

bool hc_stream_flush(hc_stream *stream) {
    if (stream && stream->text_size > 0) {
        append(stream, stream->text, stream->text_size);
        stream->text_size = 0;
    }
    return !hc_error_pending();
}

void hc_stream_print(hc_stream *stream, const char *line) {
    if (!stream)
        return;
    size_t size = strlen(line);
    if (stream->text_size + size >= TEXT_CAPACITY)
        hc_stream_flush(stream);
    if (size >= TEXT_CAPACITY) {
        append(stream, line, size);
        return;
    }
    memcpy(stream->text + stream->text_size, line, size + 1);
    stream->text_size += size;
}

bool hc_for_each_stream(hc_column *column, bool (*action)(hc_stream *)) {
    HC_EACH (const hc_state, state, column->states)
        if (state->kind == HC_STATE_STREAM && !action(state->data))
            return false;
    return true;
}

bool hc_flush_streams(hc_column *column) {
    return hc_for_each_stream(column, hc_stream_flush);
}

bool hc_flush_streams_at_end(hc_column *column) {
    hc_error cause = hc_error_take();
    bool ok = hc_flush_streams(column) && check_written(column);
    hc_error_restore(&cause);
    return ok && !hc_error_pending();
}

// The header is left out, since that of a layer's file changes with each frame.
bool hc_stream_sum_tail(const hc_stream *stream, uint32_t *tail) {
    char bytes[TAIL_SIZE];
    int64_t size = hc_min64(TAIL_SIZE, stream->length - (int64_t)stream->header_size);
    *tail = 0;
    if (size <= 0)
        return true;
    hc_file file;
    bool ok = hc_file_open(&file, stream->path, HC_FILE_READ) &&
              hc_file_read(&file, stream->length - size, bytes, (size_t)size);
    if (ok)
        *tail = hc_crc(0, bytes, (size_t)size);
    return hc_file_close(&file) && ok;
}

static bool sync_stream(hc_stream *stream) {
    bool ok = (!stream->is_dirty ||
               (hc_stream_sum_tail(stream, &stream->tail) && hc_sync(stream->path))) &&
              (!stream->is_new || hc_sync(hc_path_parent(stream->path).text));
    stream->is_dirty = stream->is_new = false;
    if (!ok)
        note_failure(stream);
    return !hc_error_pending();
}

bool hc_sync_streams(hc_column *column) {
    return hc_flush_streams(column) && hc_for_each_stream(column, sync_stream) &&
           check_written(column);
}
