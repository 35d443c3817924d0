#include "library/frames/frames.h"

#include "base/error.h"
#include "base/text.h"
#include "io/blocks.h"
#include "io/output/output_info.h"

#include <string.h>

// What one block holds of a run of values: a run of its own, which is read into the scratch.
struct hc_share_of_run {
    int64_t first, count;
    const float *next;
};

bool hc_blocks_of(const char *folder, hc_place *blocks) {
    HC_SCOPED(hc_output_info) info = {0};
    // An info file knows of blocks that are missing, and that others are left from an earlier run.
    bool ok =
        hc_output_info_read(folder, &info) &&
        (info.exists || hc_output_info_read(hc_path_join(folder, HC_FIRST_BLOCK_NAME).text, &info));
    hc_place at;
    *blocks = info.blocks;
    if (ok && !info.exists)
        ok = hc_find_blocks(folder, blocks);
    if (blocks->x < 1 || hc_parse_block_name(hc_path_name(folder), &at))
        *blocks = HC_ONE_PART;
    return ok;
}

hc_path hc_path_in_first_block(const char *path) {
    hc_path block = hc_path_join(hc_path_parent(path).text, HC_FIRST_BLOCK_NAME);
    hc_path inner = hc_path_join(block.text, hc_path_name(path));
    return hc_exists(path) || !hc_exists(inner.text) ? hc_path_format("%s", path) : inner;
}

// Every block of a batch slice holds all of a broadcast layer. Where there is no info file to say
// which those are, a window of one pixel is taken for one.
static bool choose_blocks(const char *path, const char *first, hc_place *parts) {
    hc_pvp_header header;
    HC_SCOPED(hc_output_info) info = {0};
    bool ok = hc_blocks_of(hc_path_parent(path).text, parts) && hc_pvp_peek(first, &header) &&
              hc_output_info_read(hc_path_parent(first).text, &info);
    if (ok && header.file_type == HC_PVP_NONSHARED)
        ok = hc_fail("%s: weights that are not shared lie in pieces in the block folders; name one "
                     "block's file, or use hypercol merge",
                     path);
    if (ok && header.file_type == HC_PVP_SHARED)
        *parts = HC_ONE_PART;
    else if (ok && (info.exists ? hc_output_info_says(&info, "replicated", hc_path_name(first))
                                : header.nx == 1 && header.ny == 1))
        *parts = (hc_place){1, 1, 1, parts->b};
    return ok;
}

// Without a `folder` the path is the one part.
static hc_path path_of_part(const hc_frames *frames, const char *folder, const char *name,
                            int index) {
    if (!folder)
        return frames->path;
    hc_path block =
        index == 0 ? hc_path_join(folder, HC_FIRST_BLOCK_NAME)
                   : hc_block_folder(folder, frames->blocks, hc_place_at(frames->blocks, index));
    return hc_path_join(block.text, name);
}

static bool open_parts(hc_frames *frames, const char *folder, const char *name,
                       bool may_be_growing) {
    int count = hc_place_count(frames->blocks);
    // The number of blocks comes from an info file or a folder's name, and is not yet to be
    // trusted.
    for (int i = 1; i < count; i++) {
        hc_file file;
        if (!hc_file_open(&file, path_of_part(frames, folder, name, i).text, HC_FILE_READ) ||
            !hc_file_close(&file))
            return false;
    }
    frames->parts = hc_pool_alloc(&frames->pool, count, sizeof *frames->parts);
    frames->shares = hc_pool_alloc(&frames->pool, count, sizeof *frames->shares);
    frames->scratch = hc_pool_alloc(&frames->pool, count > 1 ? HC_RUN_LENGTH : 1, sizeof(float));
    if (!frames->parts || !frames->shares || !frames->scratch)
        return false;
    int options = HC_PVP_LAYERS | HC_PVP_WEIGHTS | (may_be_growing ? HC_PVP_GROWING : 0);
    for (int i = 0; i < count; i++) {
        hc_pvp_reader *first = frames->parts;
        if (!hc_pvp_open(first + i, path_of_part(frames, folder, name, i).text, options))
            return false;
        if (!hc_same_element_shape(hc_pvp_volume_shape(first + i), hc_pvp_volume_shape(first)) ||
            first[i].size != first->size)
            return hc_fail("%s has another shape than %s: they are not from one run",
                           first[i].file.path.text, first->file.path.text);
    }
    return true;
}

// All frames of a checkpoint's NAME_Delays.pvp have one time, so NAME_A.pvp tells its batch.
static bool count_elements(const hc_pvp_reader *part, int *elements) {
    const char *path = part->file.path.text, *end = "_Delays.pvp";
    hc_path twin = hc_path_format("%.*s_A.pvp", (int)(strlen(path) - strlen(end)), path);
    if (!hc_ends_with(path, end) || !hc_exists(twin.text))
        return hc_pvp_count_batch(part, elements);
    hc_pvp_header header;
    bool ok = hc_pvp_peek(twin.text, &header);
    *elements = hc_max(1, header.nbands);
    return ok;
}

static bool open_frames(hc_frames *frames, const char *folder, const char *name,
                        bool may_be_growing) {
    if (!open_parts(frames, folder, name, may_be_growing))
        return false;
    const hc_pvp_reader *first = frames->parts;
    frames->header = first->weights;
    frames->holds_weights = hc_pvp_holds_weights(&first->header);
    frames->shape = hc_pvp_volume_shape(first);
    frames->shape.nb = 1;
    frames->shape.nx *= frames->blocks.x;
    frames->shape.ny *= frames->blocks.y;
    frames->size = hc_product(first->size, (int64_t)frames->blocks.x * frames->blocks.y);
    int elements = 1, fewest = first->shape.nb, parts = hc_place_count(frames->blocks);
    if (!frames->holds_weights && !count_elements(first, &elements))
        return false;
    for (int i = 1; i < parts; i++)
        fewest = hc_min(fewest, frames->parts[i].shape.nb);
    frames->batch = elements * frames->blocks.b;
    frames->count = parts > 1 || may_be_growing ? fewest / elements * frames->batch : fewest;
    return true;
}

bool hc_frames_open_blocks(hc_frames *frames, const char *folder, const char *name, hc_place parts,
                           bool may_be_growing) {
    *frames = (hc_frames){.path = hc_path_join(folder, name), .blocks = parts, .batch = 1};
    return open_frames(frames, folder, name, may_be_growing);
}

bool hc_frames_open(hc_frames *frames, const char *path, bool may_be_growing) {
    hc_path whole = hc_path_expand(path), first = hc_path_in_first_block(whole.text);
    hc_place parts;
    *frames = (hc_frames){.path = whole, .blocks = HC_ONE_PART, .batch = 1};
    if (strcmp(first.text, whole.text) == 0)
        return open_frames(frames, NULL, NULL, may_be_growing);
    return choose_blocks(whole.text, first.text, &parts) &&
           hc_frames_open_blocks(frames, hc_path_parent(whole.text).text, hc_path_name(whole.text),
                                 parts, may_be_growing);
}

void hc_frames_close(hc_frames *frames) {
    for (int i = 0; frames->parts && i < hc_place_count(frames->blocks); i++)
        hc_pvp_close(&frames->parts[i]);
    hc_pool_free(&frames->pool);
    frames->parts = NULL;
}

// The first of the parts that hold a frame. Changes the frame's number to the one that it has
// there.
static hc_pvp_reader *find_slice(const hc_frames *frames, int *frame) {
    int elements = frames->batch / frames->blocks.b, element = *frame % frames->batch;
    *frame = *frame / frames->batch * elements + element % elements;
    return &frames->parts[hc_place_index(frames->blocks, (hc_place){.b = element / elements})];
}

bool hc_frames_time(const hc_frames *frames, int frame, double *time) {
    const hc_pvp_reader *part = find_slice(frames, &frame);
    return hc_pvp_read_time(part, frame, time);
}

// The values from `at` on that lie in one row of one block's window.
typedef struct {
    int block;
    int64_t first, count; // within that window
} segment;

static segment segment_at(const hc_frames *frames, int64_t at, int64_t end) {
    hc_shape window = hc_pvp_volume_shape(frames->parts);
    int64_t width = (int64_t)window.nx * window.nf;
    int64_t column = at / width % frames->blocks.x, row = at / width / frames->blocks.x;
    int64_t z = row / frames->shape.ny, y = row % frames->shape.ny;
    return (segment){(int)(y / window.ny * frames->blocks.x + column),
                     (z * window.ny + y % window.ny) * width + at % width,
                     hc_min64(end - at, width - at % width)};
}

// Each block is read once, since finding a place in a sparse frame takes many reads.
bool hc_frames_read(hc_frames *frames, int frame, int64_t first, int64_t count, float *values) {
    hc_pvp_reader *slice = find_slice(frames, &frame);
    int blocks = frames->blocks.x * frames->blocks.y;
    if (blocks == 1)
        return hc_pvp_read_values(slice, frame, first, count, values);
    struct hc_share_of_run *shares = memset(frames->shares, 0, (size_t)blocks * sizeof *shares);
    segment s;
    for (int64_t at = first; at < first + count; at += s.count) {
        s = segment_at(frames, at, first + count);
        shares[s.block].first = s.first - shares[s.block].count;
        shares[s.block].count += s.count;
    }
    float *room = frames->scratch;
    for (int i = 0; i < blocks; room += shares[i++].count) {
        shares[i].next = room;
        if (shares[i].count > 0 &&
            !hc_pvp_read_values(&slice[i], frame, shares[i].first, shares[i].count, room))
            return false;
    }
    for (int64_t at = first; at < first + count; at += s.count) {
        s = segment_at(frames, at, first + count);
        memcpy(values + (at - first), shares[s.block].next, (size_t)s.count * sizeof *values);
        shares[s.block].next += s.count;
    }
    return true;
}

bool hc_frames_scan(hc_frames *frames, int frame, hc_value_visitor *visit, void *context) {
    hc_pvp_reader *slice = find_slice(frames, &frame);
    for (int i = 0; i < frames->blocks.x * frames->blocks.y; i++)
        if (!hc_pvp_scan(&slice[i], frame, visit, context))
            return false;
    return true;
}
