// One file's way to the disks that need it. The first of their nodes reads it, and each passes the
// chunks on to two others while it writes them, so no node holds more than a chunk.
#ifndef HC_IO_STAGE_RELAY_H
#define HC_IO_STAGE_RELAY_H

#include "io/stage/catalogue.h"

enum { HC_STAGE_CHUNK = 4 << 20 };

typedef struct {
    hc_comm leaders;
    const char *root, *folder;
    hc_path temporary; // a copy gets its own name only once it is whole and verified
    char *chunk;
    int64_t bytes_read, bytes_written;
    void (*on_chunk)(void *context);
    void *context;
} hc_relay;

// Collective over `nodes`, the ascending ranks of the leaders that need the file. A node that fails
// leaves its error pending, and goes on taking part.
void hc_relay_file(hc_relay *relay, const hc_staged_file *file, const int *nodes, int count);

#endif
