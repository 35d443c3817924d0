// Reads what a gzip or zlib file holds, or a bare deflate stream within a file.
#ifndef HC_IO_INFLATE_H
#define HC_IO_INFLATE_H

#include "base/file.h"

#include <zlib.h>

// A place in a file's content. It must not move in memory while it is started.
typedef struct {
    bool is_started, is_between_streams, is_bare;
    int64_t offset; // of the first byte of the file that has not been used
    z_stream stream;
} hc_inflater;

// These three replace the place that it had.
bool hc_inflater_start(hc_inflater *inflater);
bool hc_inflater_start_bare(hc_inflater *inflater, int64_t offset);
bool hc_inflater_copy(hc_inflater *to, hc_inflater *from);
void hc_inflater_end(hc_inflater *inflater);

// `got` is less than `size` only at the sound end of the content. Without `bytes`, it skips.
bool hc_inflate(hc_inflater *inflater, const hc_file *file, char *bytes, int64_t size,
                int64_t *got);

// A faster way to fill `content` with a whole file that has just that size. False, with no error,
// if anything is amiss or the build lacks libdeflate: hc_inflate then does the work, or says why
// not.
bool hc_inflate_whole(const hc_file *file, hc_buffer *scratch, hc_buffer *content);

#endif
