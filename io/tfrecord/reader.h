// One TFRecord file, plain or compressed, read record by record. A record is its length, that
// length's checksum, the data and the data's checksum. Errors leave naming the file to the caller.
#ifndef HC_IO_TFRECORD_READER_H
#define HC_IO_TFRECORD_READER_H

#include "io/inflate.h"
#include "io/tfrecord/example.h"

enum { HC_RECORD_HEAD = 12, HC_RECORD_FRAMING = 16 };

typedef struct {
    hc_file file;
    bool is_compressed;
    int64_t record; // the next one
    int64_t offset; // of that record, if the file is plain
    hc_inflater inflater;
    hc_buffer compressed;
} hc_record_reader;

// The reader starts as zeros, and may be opened on one file after another.
bool hc_record_open(hc_record_reader *reader, const char *path);
void hc_record_close(hc_record_reader *reader);

// At the end of the file these succeed, and leave `record` as it is.
bool hc_record_skip(hc_record_reader *reader);
// `is_only` says that this should be the file's one record, which can be decompressed faster.
bool hc_record_read(hc_record_reader *reader, bool is_only, hc_buffer *memory, hc_bytes *data);

// Sets `is_alone` if the file, which has just been opened, is a gzip file that surely holds one
// record. This does not decompress the record, and the file must be opened again afterwards.
bool hc_record_is_alone(hc_record_reader *reader, bool *is_alone);

#endif
