// The bytes of a file, or of a stretch of it, at any offset, even if they are stored compressed.
#ifndef HC_IO_CONTENT_H
#define HC_IO_CONTENT_H

#include "base/file.h"

typedef enum { HC_PLAIN, HC_GZIP, HC_DEFLATED } hc_packing;

// After hc_content_open it is the whole plain file. Change these before reading a stretch of it.
typedef struct {
    hc_file file;
    const char *memory; // if set, plain content lies there, and the file only gives it a name
    hc_packing packing;
    int64_t start, size; // in the file, and of the content
    uint32_t crc;        // of HC_DEFLATED content; gzip brings its own
    hc_buffer places;    // in the compressed stream: the present one, and marks to go back to
} hc_content;

// Close it even if this fails.
bool hc_content_open(hc_content *content, const char *path);
void hc_content_close(hc_content *content);
// Compressed content is held against its checksum when its last byte is read.
bool hc_content_read(hc_content *content, int64_t offset, void *bytes, size_t size);

#endif
