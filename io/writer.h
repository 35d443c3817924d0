// Buffered writing from one end of a file to the other.
//
// A failure leaves its error pending, and later writes do nothing. So do writes to a writer that is
// not open, which lets all ranks of a block run the same code while only the root has a file.
#ifndef HC_IO_WRITER_H
#define HC_IO_WRITER_H

#include "base/file.h"

typedef struct {
    hc_file file;
    int64_t length;  // of the file, with what is still held
    bool is_durable; // it will be synced soon, and needs a checksum
    uint32_t crc;
    int64_t handed_to_disk;
    size_t held;
    char buffer[1 << 16];
} hc_writer;

// Makes a writer that is not open.
void hc_writer_clear(hc_writer *writer);
bool hc_writer_create(hc_writer *writer, const char *path, bool is_durable);
bool hc_writer_continue(hc_writer *writer, const char *path, int64_t length);
void hc_write(hc_writer *writer, const void *bytes, size_t size);
// Changes bytes that were written earlier. The checksum does not follow.
void hc_rewrite(hc_writer *writer, int64_t offset, const void *bytes, size_t size);
// False if any error is pending.
bool hc_writer_close(hc_writer *writer);

// For a file that must appear under its name only once it is whole. The first creates a temporary
// file, and its folder. The second renames that if all is `ok`, and removes it otherwise.
bool hc_writer_create_temporary(hc_writer *writer, const char *path);
bool hc_writer_commit(hc_writer *writer, const char *path, bool ok);

#endif
