// The list of one block's files in a checkpoint, with their sizes and checksums.
#ifndef HC_IO_CHECKPOINT_MANIFEST_H
#define HC_IO_CHECKPOINT_MANIFEST_H

#include "base/index.h"
#include "mpi/grid.h"

#define HC_MANIFEST_NAME "hypercol.manifest"
// The file whose presence tells PetaVision that a checkpoint is complete.
#define HC_TIME_NAME "timeinfo.bin"

typedef struct {
    const char *name;
    int64_t size;
    uint32_t crc;
} hc_manifest_entry;

typedef struct {
    int64_t id; // positive, and the same in all blocks that were written together
    hc_place ranks, blocks;
    int64_t block; // its index
    hc_pool pool;
    hc_list entries;
    hc_index entries_by_name;
} hc_manifest;

// Call it whatever has failed.
void hc_manifest_free(hc_manifest *manifest);

bool hc_manifest_add(hc_manifest *manifest, const char *name, int64_t size, uint32_t crc);
bool hc_manifest_lists(const hc_manifest *manifest, const char *name);
// Writes the manifest into the folder, and syncs it.
bool hc_manifest_write(const hc_manifest *manifest, const char *folder);
// A folder without a manifest gives `id` 0. A damaged one is an error.
bool hc_manifest_read(hc_manifest *manifest, const char *folder);
// Like hc_manifest_read, but a damaged one counts as none.
bool hc_manifest_read_if_sound(hc_manifest *manifest, const char *folder);
// Reads every file, and names the first that differs.
bool hc_manifest_verify(const hc_manifest *manifest, const char *folder);

#endif
