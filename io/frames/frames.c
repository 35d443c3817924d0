#include "io/frames/frames.h"

#include "base/error.h"
#include "base/text.h"
#include "io/blocks.h"
#include "io/output/label.h"

#include <string.h>

bool hc_blocks_of(const char *folder, hc_place *blocks) {
    hc_label label = {0};
    bool ok = hc_label_read(folder, &label);
    // A label knows of blocks that are missing, and that others are left from an earlier run.
    if (ok && !label.exists) {
        hc_buffer_free(&label.text);
        ok = hc_label_read(hc_path_join(folder, HC_FIRST_BLOCK_NAME).text, &label);
    }
    hc_buffer_free(&label.text);
    hc_place at;
    *blocks = label.blocks;
    if (ok && !label.exists)
        ok = hc_find_blocks(folder, blocks);
    if (blocks->x < 1 || hc_parse_block_name(hc_path_name(folder), &at))
        *blocks = (hc_place){1, 1, 1};
    return ok && (hc_product((int64_t)blocks->x * blocks->y, blocks->b) <= INT32_MAX ||
                  hc_fail("%s has absurdly many blocks", folder));
}

hc_path hc_path_in_first_block(const char *path) {
    hc_path block = hc_path_join(hc_path_parent(path).text, HC_FIRST_BLOCK_NAME);
    hc_path inner = hc_path_join(block.text, hc_path_name(path));
    return hc_exists(path) || !hc_exists(inner.text) ? hc_path_format("%s", path) : inner;
}

// Every block of a batch slice holds all of a broadcast layer. Where there is no label to say
// which those are, a window of one pixel is taken for one.
static bool choose_blocks(hc_frames *frames, const char *first, hc_place *arrangement) {
    hc_pvp_header header;
    hc_label label = {0};
    bool ok = hc_blocks_of(hc_path_parent(frames->path.text).text, arrangement) &&
              hc_pvp_peek(first, &header) && hc_label_read(hc_path_parent(first).text, &label);
    if (ok && header.file_type == HC_PVP_NONSHARED)
        ok = hc_fail("%s: weights that are not shared lie in pieces in the block folders; name one "
                     "block's file, or use hypercol merge",
                     frames->path.text);
    if (ok && header.file_type != HC_PVP_SHARED) {
        bool is_replicated = label.exists ? hc_label_says_replicated(&label, hc_path_name(first))
                                          : header.nx == 1 && header.ny == 1;
        frames->blocks = is_replicated ? (hc_place){1, 1, arrangement->b} : *arrangement;
    }
    hc_buffer_free(&label.text);
    return ok;
}

static hc_path path_of_part(const hc_frames *frames, int index) {
    hc_path block = hc_block_folder(hc_path_parent(frames->path.text).text, frames->blocks,
                                    hc_place_at(frames->blocks, index));
    return hc_path_join(block.text, hc_path_name(frames->path.text));
}

static bool open_parts(hc_frames *frames, bool may_be_growing) {
    const char *path = frames->path.text;
    hc_path first = hc_path_in_first_block(path);
    hc_place arrangement;
    if (strcmp(first.text, path) != 0 && !choose_blocks(frames, first.text, &arrangement))
        return false;
    // The number of blocks comes from a label or a folder's name, and is not yet to be trusted.
    for (int i = 1; i < hc_place_count(frames->blocks); i++) {
        hc_file file;
        if (!hc_file_open(&file, path_of_part(frames, i).text, HC_FILE_READ) ||
            !hc_file_close(&file))
            return false;
    }
    frames->parts = hc_pool_alloc(&frames->pool, hc_place_count(frames->blocks), sizeof(hc_part));
    if (!frames->parts || !hc_part_open(frames->parts, first.text, may_be_growing))
        return false;
    for (int i = 1; i < hc_place_count(frames->blocks); i++) {
        hc_path other = path_of_part(frames, i);
        const hc_part *part = &frames->parts[i];
        if (!hc_part_open(&frames->parts[i], other.text, may_be_growing))
            return false;
        if (!hc_same_element_shape(part->shape, frames->parts->shape) ||
            part->size != frames->parts->size)
            return hc_fail("%s has another shape than %s: they are not from one run", other.text,
                           first.text);
    }
    return true;
}

// All frames of a checkpoint's NAME_Delays.pvp have one time, so NAME_A.pvp tells its batch.
static bool count_elements(const hc_part *part, int *elements) {
    const char *path = part->reader.file.path.text, *end = "_Delays.pvp";
    hc_path twin = hc_path_format("%.*s_A.pvp", (int)(strlen(path) - strlen(end)), path);
    if (!hc_ends_with(path, end) || !hc_exists(twin.text))
        return hc_pvp_count_batch(&part->reader, elements);
    hc_pvp_header header;
    bool ok = hc_pvp_peek(twin.text, &header);
    *elements = hc_max(1, header.nbands);
    return ok;
}

bool hc_frames_open(hc_frames *frames, const char *path, bool may_be_growing) {
    *frames = (hc_frames){.path = hc_path_expand(path), .blocks = {1, 1, 1}, .batch = 1};
    if (!open_parts(frames, may_be_growing))
        return false;
    const hc_part *first = frames->parts;
    frames->header = first->weights;
    frames->header.base = first->reader.header;
    frames->holds_weights = hc_pvp_holds_weights(&frames->header.base);
    frames->shape = first->shape;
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

void hc_frames_close(hc_frames *frames) {
    for (int i = 0; frames->parts && i < hc_place_count(frames->blocks); i++)
        hc_part_close(&frames->parts[i]);
    hc_pool_free(&frames->pool);
    frames->parts = NULL;
}

// The first of the parts that hold a frame. Changes the frame's number to the one that it has
// there.
static hc_part *find_slice(const hc_frames *frames, int *frame) {
    int elements = frames->batch / frames->blocks.b, element = *frame % frames->batch;
    *frame = *frame / frames->batch * elements + element % elements;
    return &frames->parts[hc_place_index(frames->blocks, (hc_place){0, 0, element / elements})];
}

bool hc_frames_time(const hc_frames *frames, int frame, double *time) {
    const hc_part *part = find_slice(frames, &frame);
    return hc_part_time(part, frame, time);
}

bool hc_frames_read(hc_frames *frames, int frame, int64_t first, int64_t count, float *values) {
    hc_part *slice = find_slice(frames, &frame);
    if (frames->blocks.x * frames->blocks.y == 1)
        return hc_part_read(slice, frame, first, count, values);
    hc_shape window = slice->shape;
    int64_t width = (int64_t)window.nx * window.nf;
    for (int64_t at = first, run; at < first + count; at += run) {
        int64_t column = at / width % frames->blocks.x, row = at / width / frames->blocks.x;
        int64_t z = row / frames->shape.ny, y = row % frames->shape.ny;
        run = hc_min64(first + count - at, width - at % width);
        if (!hc_part_read(&slice[y / window.ny * frames->blocks.x + column], frame,
                          (z * window.ny + y % window.ny) * width + at % width, run,
                          values + (at - first)))
            return false;
    }
    return true;
}

bool hc_frames_scan(hc_frames *frames, int frame, hc_value_visitor *visit, void *context) {
    hc_part *slice = find_slice(frames, &frame);
    for (int i = 0; i < frames->blocks.x * frames->blocks.y; i++)
        if (!hc_part_scan(&slice[i], frame, visit, context))
            return false;
    return true;
}
