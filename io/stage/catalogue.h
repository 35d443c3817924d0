// The files to stage. Rank 0 looks them up, and all ranks get the same list.
#ifndef HC_IO_STAGE_CATALOGUE_H
#define HC_IO_STAGE_CATALOGUE_H

#include "base/file.h"
#include "mpi/comm.h"

typedef struct {
    hc_file_stamp stamp;
    size_t name_at;
    const char *name; // once the catalogue is closed
    bool is_wanted;   // by this rank; after staging, by any that shares its disk
} hc_staged_file;

typedef struct {
    hc_path root; // that the names are relative to; empty if they are absolute
    hc_buffer files, names;
} hc_catalogue;

static inline hc_staged_file *hc_catalogue_files(const hc_catalogue *catalogue) {
    return (hc_staged_file *)catalogue->files.data;
}

static inline int64_t hc_catalogue_count(const hc_catalogue *catalogue) {
    return (int64_t)(catalogue->files.size / sizeof(hc_staged_file));
}

bool hc_catalogue_add(hc_catalogue *catalogue, const char *name, hc_file_stamp stamp);
// Collective. Gives all ranks what rank 0 has added.
bool hc_catalogue_share(hc_comm world, hc_catalogue *catalogue);
// Sorts by folder and name, and keeps one entry for each file. Nothing is added after this.
void hc_catalogue_close(hc_catalogue *catalogue);
// The file of that name in a closed catalogue, or NULL.
const hc_staged_file *hc_catalogue_find(const hc_catalogue *catalogue, const char *name);
// In a closed catalogue, wants one part of each folder that has at least `shards` files.
void hc_catalogue_want_shard(hc_catalogue *catalogue, int shard, int shards);
void hc_catalogue_free(hc_catalogue *catalogue);

// Where a file's copy lies. It is below the folder, whatever the name.
hc_path hc_staged_path(const char *folder, const char *name);

#endif
