// The frames of a layer or of weights as the subcommands see them: the PVP files that I/O blocks
// have written for one name are read as if they had been merged.
#ifndef HC_LIBRARY_FRAMES_FRAMES_H
#define HC_LIBRARY_FRAMES_FRAMES_H

#include "io/npy.h"
#include "io/pvp/reader.h"
#include "mpi/grid.h"

// The most values that one read may ask for.
enum { HC_RUN_LENGTH = 1 << 16 };

typedef struct {
    hc_path path;
    hc_pvp_weight_header header; // of the first file and frame; for a layer only its `base`
    bool holds_weights;
    hc_shape shape; // of a layer's frame, or of a patch
    int64_t size;   // values in a frame; weights have all patches of one arbor, then of the next
    int count;      // of frames
    int batch;      // frames at each written time
    const float *memory; // if not NULL, the one frame, which only hc_frames_read can give

    hc_pool pool;
    hc_place blocks;                // those that hold different parts of the frames
    hc_domain layer;                // as they have cut it
    hc_pvp_reader *parts;           // a file for each of them
    struct hc_share_of_run *shares; // for each block of a batch slice, during a read
    float *scratch;
} hc_frames;

// Of a file that `may_be_growing`, takes the written times that are whole; otherwise a file that
// holds less than it promises is refused. FOLDER/NAME also stands for FOLDER/block_*/NAME.
// Close it even if this fails.
bool hc_frames_open(hc_frames *frames, const char *path, bool may_be_growing);
// The same for the files of this name in the block folders up to `parts`.
bool hc_frames_open_blocks(hc_frames *frames, const char *folder, const char *name, hc_place parts,
                           bool may_be_growing);
void hc_frames_close(hc_frames *frames);

// Adds the parts' windows up, and checks that blocks would cut that whole so.
typedef hc_shape hc_window_shape(const hc_pvp_reader *part);
bool hc_join_windows(const hc_frames *frames, hc_window_shape *shape_of, hc_domain *whole);

// The file of a block that has nothing of a small layer. One of no bytes is yet to be written.
static inline bool hc_is_empty_window(const hc_pvp_reader *part) {
    return part->size == 0 && part->file.size > 0;
}

static inline int hc_count_writes(const hc_frames *frames) {
    return frames->count / frames->batch;
}

// The shape of the array that holds `count` of the frames.
hc_npy_shape hc_array_shape(const hc_frames *frames, int64_t count);
bool hc_frames_time(const hc_frames *frames, int frame, double *time);
// Reads a run of at most HC_RUN_LENGTH values of a frame.
bool hc_frames_read(hc_frames *frames, int frame, int64_t first, int64_t count, float *values);
// Visits a frame's stored values, which is quick for sparse files. The places count within a
// block's window, so they tell only the feature.
bool hc_frames_scan(hc_frames *frames, int frame, hc_value_visitor *visit, void *context);

// The arrangement of the blocks that wrote a folder: 1 x 1 x 1 if it has no block folders.
bool hc_blocks_of(const char *folder, hc_place *blocks);
// The path itself if it exists, or else that in the first block's folder.
hc_path hc_path_in_first_block(const char *path);

#endif
