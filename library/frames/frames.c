#include "library/frames/frames.h"

#include "base/error.h"
#include "base/gcd.h"
#include "base/text.h"
#include "io/blocks.h"
#include "io/output/output_info.h"
#include "kernels/geometry.h"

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
    int slice = hc_places_in_a_slice(frames->blocks);
    for (int i = 0; i < count; i++)
        if (!hc_pvp_open(&frames->parts[i], path_of_part(frames, folder, name, i).text,
                         options | (i % slice > 0 ? HC_PVP_WINDOW : 0)))
            return false;
    return true;
}

// Windows differ by one grain or not at all, so the grain is their greatest common divisor.
bool hc_join_windows(const hc_frames *frames, hc_window_shape *shape_of, hc_domain *whole) {
    hc_place blocks = frames->blocks;
    *whole = (hc_domain){shape_of(frames->parts)};
    whole->shape.nb = blocks.b;
    for (int a = HC_X, stride = 1; a >= 0; stride *= hc_along(blocks, a--)) {
        int64_t extent = 0;
        for (int i = 0; i < hc_along(blocks, a); i++) {
            const hc_pvp_reader *part = &frames->parts[(int64_t)i * stride];
            int side = part->size > 0 ? shape_of(part).extent[a] : 0;
            extent += side;
            whole->grain.at[a] = (int)hc_gcd(whole->grain.at[a], side);
        }
        whole->shape.extent[a] = (int)hc_min64(extent, INT32_MAX);
    }
    for (int i = 1; i < hc_place_count(blocks); i++) {
        const hc_pvp_reader *part = &frames->parts[i];
        hc_box window = hc_share(*whole, blocks, hc_place_at(blocks, i));
        if (part->size == 0 ? !hc_box_is_empty(window)
                            : !hc_same_element_shape(shape_of(part), window.shape) ||
                                  hc_pvp_holds_weights(&part->header) != frames->holds_weights)
            return hc_fail(
                "%s has a shape that does not go with that of %s: they are not from one run",
                part->file.path.text, frames->parts->file.path.text);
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
    if (!frames->holds_weights && !hc_join_windows(frames, hc_pvp_volume_shape, &frames->layer))
        return false;
    frames->shape = frames->holds_weights ? hc_pvp_volume_shape(first) : frames->layer.shape;
    frames->shape.nb = 1;
    frames->size = frames->holds_weights ? first->size : hc_element_size(frames->shape);
    int elements = 1, fewest = first->shape.nb, parts = hc_place_count(frames->blocks);
    if (!frames->holds_weights && !count_elements(first, &elements))
        return false;
    for (int i = 1; i < parts; i++)
        if (!hc_is_empty_window(&frames->parts[i]))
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

// The inverse of hc_cut.
static int part_with(hc_domain layer, int axis, int parts, int at) {
    int grain = layer.grain.at[axis];
    return (int)((int64_t)(at / grain) * parts / (layer.shape.extent[axis] / grain));
}

// The values from `at` on that lie in one row of one block's window.
typedef struct {
    int block;
    int64_t first, count; // within that window
} segment;

static segment segment_at(const hc_frames *frames, int64_t at, int64_t end) {
    hc_domain layer = frames->layer;
    hc_place blocks = frames->blocks;
    int64_t nf = layer.shape.nf;
    hc_point pixel = hc_point_at(layer.shape, at / nf);
    hc_place block = {part_with(layer, HC_X, blocks.x, pixel.x),
                      part_with(layer, HC_Y, blocks.y, pixel.y),
                      part_with(layer, HC_Z, blocks.z, pixel.z)};
    hc_box window = hc_share(layer, blocks, block);
    pixel = hc_point_minus(pixel, window.origin);
    int64_t width = window.shape.nx * nf, column = pixel.x * nf + at % nf;
    return (segment){hc_place_index(blocks, block),
                     ((int64_t)pixel.z * window.shape.ny + pixel.y) * width + column,
                     hc_min64(end - at, width - column)};
}

// Each block is read once, since finding a place in a sparse frame takes many reads.
bool hc_frames_read(hc_frames *frames, int frame, int64_t first, int64_t count, float *values) {
    if (frames->memory)
        return memcpy(values, frames->memory + first, (size_t)count * sizeof *values) != NULL;
    hc_pvp_reader *slice = find_slice(frames, &frame);
    int blocks = hc_places_in_a_slice(frames->blocks);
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
    for (int i = 0; i < hc_places_in_a_slice(frames->blocks); i++)
        if (slice[i].size > 0 && !hc_pvp_scan(&slice[i], frame, visit, context))
            return false;
    return true;
}

hc_npy_shape hc_array_shape(const hc_frames *frames, int64_t count) {
    hc_npy_shape shape = {1, {count}};
    if (frames->holds_weights) {
        shape.size[shape.axes++] = frames->header.base.num_records;
        shape.size[shape.axes++] = frames->header.patches;
    }
    for (int axis = frames->shape.nz > 1 ? HC_Z : HC_Y; axis < HC_AXES; axis++)
        shape.size[shape.axes++] = frames->shape.extent[axis];
    shape.size[shape.axes++] = frames->shape.nf;
    return shape;
}
