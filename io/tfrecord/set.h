// A data set of TFRecord files, whose records are numbered through and read in any order.
#ifndef HC_IO_TFRECORD_SET_H
#define HC_IO_TFRECORD_SET_H

#include "io/tfrecord/reader.h"

// Places in compressed files that reading can start from. Each takes 40 kB.
enum { HC_RECORD_MARKS = 512 };

typedef struct {
    const char *path;
    int64_t first, count;
    hc_buffer offsets; // of the records of a plain file, as far as it has been walked
} hc_record_file;

typedef struct {
    hc_pool pool;
    hc_record_file *files;
    int file_count;
    int64_t count;
    bool is_counted; // and not taken on trust

    hc_record_reader reader;
    hc_record_file *current;
    hc_inflater *marks; // mark i is at record i * mark_spacing
    int64_t mark_spacing;
} hc_record_set;

// The paths must outlast the set. With `per_file` above 0 no file is opened yet, and each is
// checked as it is read. Close the set even if this fails.
bool hc_record_set_open(hc_record_set *set, hc_list paths, int64_t per_file);
void hc_record_set_close(hc_record_set *set);
bool hc_record_set_read(hc_record_set *set, int64_t index, hc_buffer *memory, hc_bytes *data);
// Puts the file and the record in front of the pending error. Returns false.
bool hc_record_set_blame(const hc_record_set *set, int64_t index);

#endif
