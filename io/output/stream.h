// An output file that grows as the run goes, and whose length is part of a checkpoint.
//
// Only the root of an I/O block has streams. Elsewhere the pointer is NULL, and writing to it does
// nothing. No file stays open, so a large batch of probe files meets no limit on descriptors.
#ifndef HC_IO_OUTPUT_STREAM_H
#define HC_IO_OUTPUT_STREAM_H

#include "column/interface/column.h"
#include "io/writer.h"

#define HC_TAIL_ENDING "_FileStreamTail"

// The path of a file or folder in this rank's block of the output.
hc_path hc_output_file(const hc_column *column, const char *name);

typedef struct {
    const char *name;         // below the block's output folder
    const char *entry;        // the checkpoint has ENTRY_FileStreamRead and ENTRY_FileStreamWrite
    const char *frames_entry; // for a layer's file, whose header counts its frames
    const void *header;       // what a new file starts with
    size_t header_size;
    bool is_replicated; // blocks side by side hold the same, not parts of a whole
    bool is_cut;        // they hold parts of each patch of weights

    hc_object *owner;
    const char *path;
    int64_t length;
    int32_t frames;
    bool has_position;         // length and frames have come from a checkpoint
    uint32_t tail;             // the checksum of its last bytes at the newest checkpoint
    bool has_tail;             // a checkpoint has given that too
    bool is_unlike_checkpoint; // the file on the disk is not the one that these describe
    bool is_new, is_dirty;
    bool is_writing;     // an error that arises now is this stream's
    const char *failure; // of a write, after which nothing more is written
    char *text;          // lines that wait to be written
    size_t text_size;
} hc_stream;

// Declares a file, in the owner's allocate stage. The strings and the header must last as long as
// the column.
bool hc_stream_declare(hc_object *owner, hc_stream description, hc_stream **stream);
// Declares a text file, with an optional first line.
bool hc_stream_declare_text(hc_object *owner, const char *name, const char *entry,
                            const char *header, hc_stream **stream);
// The same for a log of the whole column, which only the first block keeps. An empty name gives
// none.
bool hc_stream_declare_log(hc_object *owner, const char *name, const char *header,
                           hc_stream **stream);

// Between these two, `writer` appends to the file. A write that fails does not disturb the step, so
// that the state can still be saved after it. hc_sync_streams and hc_flush_streams_at_end report
// the failure.
void hc_stream_begin(hc_stream *stream, hc_writer *writer);
// Closes the writer. False if nothing was written.
bool hc_stream_end(hc_stream *stream, hc_writer *writer);
void hc_stream_print(hc_stream *stream, const char *line);
bool hc_stream_flush(hc_stream *stream);
// The message of the first write on this rank that has failed, or NULL.
const char *hc_output_failure(const hc_column *column);

// The checksum of the last bytes before `length`, which tells the file from one that replaced it.
bool hc_stream_sum_tail(const hc_stream *stream, uint32_t *tail);

// Calls `action` on each of this rank's streams, until one fails.
bool hc_for_each_stream(hc_column *column, bool (*action)(hc_stream *));
bool hc_flush_streams(hc_column *column);
// Flushes them at the end of a run, even one that has failed, whose error then stays pending.
bool hc_flush_streams_at_end(hc_column *column);
// Makes all that has been written to them survive a power cut, and notes their tails.
bool hc_sync_streams(hc_column *column);

#endif
