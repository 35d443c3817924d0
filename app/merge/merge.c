// hypercol merge: joins the block folders of a run's output into the files that one block would
// have written. It overwrites nothing, and leaves the source as it is.
#include "app/commands.h"

#include "app/merge/patches.h"
#include "base/log.h"
#include "base/text.h"
#include "io/blocks.h"
#include "io/output/output_info.h"
#include "io/pvp/writer.h"
#include "library/frames/frames.h"
#include "params/flags.h"

#include <string.h>

typedef struct {
    const char *source, *destination;
    hc_place blocks;
    hc_output_info info;
    hc_pool pool;
    hc_writer writer;
} merge;

// The file in the top left block of a slice of the batch.
static hc_path path_in(const merge *m, int slice, const char *name) {
    return hc_path_join(hc_block_folder(m->source, m->blocks, (hc_place){.b = slice}).text, name);
}

static bool copy_file(merge *m, const char *path) {
    hc_file file;
    char chunk[1 << 16];
    bool ok = hc_file_open(&file, path, HC_FILE_READ);
    for (int64_t at = 0; ok && at < file.size; at += (int64_t)sizeof chunk) {
        size_t size = (size_t)hc_min64(sizeof chunk, file.size - at);
        ok = hc_file_read(&file, at, chunk, size);
        hc_write(&m->writer, chunk, size);
    }
    return hc_file_close(&file) && ok;
}

// The size of the lines at the cursor that belong to one time: they agree up to the first comma.
static size_t lines_of_one_time(const char *cursor) {
    size_t prefix = strcspn(cursor, ",") + 1;
    const char *end = cursor;
    while (strncmp(end, cursor, prefix) == 0 && strchr(end, '\n'))
        end = strchr(end, '\n') + 1;
    return (size_t)(end - cursor);
}

static bool merge_timestamps(merge *m, const char *name) {
    struct {
        hc_buffer text;
        size_t at;
    } *slices = hc_pool_alloc(&m->pool, m->blocks.b, sizeof *slices);
    bool ok = slices != NULL, more = true;
    for (int b = 0; ok && b < m->blocks.b; b++)
        ok = hc_file_read_all(path_in(m, b, name).text, &slices[b].text);
    while (ok && more) {
        for (int b = 0; b < m->blocks.b; b++)
            more = more && lines_of_one_time(slices[b].text.data + slices[b].at) > 0;
        for (int b = 0; more && b < m->blocks.b; b++) {
            const char *lines = slices[b].text.data + slices[b].at;
            size_t size = lines_of_one_time(lines);
            hc_write(&m->writer, lines, size);
            slices[b].at += size;
        }
    }
    for (int b = 0; slices && b < m->blocks.b; b++)
        hc_buffer_free(&slices[b].text);
    return ok;
}

// A run that was killed may have written a time in some blocks only.
static bool check_times(const hc_frames *frames, const char *name) {
    int elements = frames->batch / frames->blocks.b, writes = hc_count_writes(frames), most = 0;
    for (int i = 0; i < hc_place_count(frames->blocks); i++) {
        const hc_pvp_reader *part = &frames->parts[i];
        most = hc_max(most, part->shape.nb);
        for (int frame = 0; !hc_is_empty_window(part) && frame < writes * elements; frame++) {
            double own, first;
            if (!hc_pvp_read_time(part, frame, &own) ||
                !hc_pvp_read_time(frames->parts, frame - frame % elements, &first))
                return false;
            if (own != first)
                return hc_fail(
                    "%s has t = %g where the first block has %g: they are not from one run",
                    part->file.path.text, own, first);
        }
    }
    if (writes * elements < most)
        hc_warn("%s: some blocks have more frames than others; only the %d times that all have are "
                "merged",
                name, writes);
    return true;
}

static bool join_layer(hc_frames *frames, hc_writer *writer) {
    float values[HC_RUN_LENGTH];
    bool sparse = frames->header.base.file_type != HC_PVP_DENSE;
    hc_pvp_header header =
        hc_pvp_layer_header(frames->shape, sparse, hc_count_writes(frames) * frames->batch);
    bool ok = hc_pvp_check_shape(frames->shape, sparse);
    hc_write(writer, &header, sizeof header);
    for (int index = 0; ok && index < header.nbands; index++) {
        double time = 0;
        ok = hc_frames_time(frames, index, &time);
        hc_pvp_frame frame = hc_pvp_begin_frame(writer, time, sparse);
        for (int64_t at = 0; ok && at < frames->size; at += HC_RUN_LENGTH) {
            int64_t count = hc_min64(HC_RUN_LENGTH, frames->size - at);
            ok = hc_frames_read(frames, index, at, count, values);
            hc_pvp_append(&frame, values, ok ? count : 0);
        }
        hc_pvp_end_frame(&frame);
    }
    return ok;
}

// Shared weights, params and probe text are whole in any block that has them.
static bool merge_content(merge *m, const char *path, const char *name) {
    if (hc_starts_with(name, "timestamps/"))
        return merge_timestamps(m, name);
    if (!hc_ends_with(name, ".pvp") || strstr(name, "_batchElement_"))
        return copy_file(m, path);
    hc_pvp_header header;
    if (!hc_pvp_peek(path, &header))
        return false;
    bool is_replicated = hc_output_info_says(&m->info, "replicated", name);
    bool holds_weights = hc_pvp_holds_weights(&header);
    hc_place parts = {is_replicated ? 1 : m->blocks.x, is_replicated ? 1 : m->blocks.y,
                      is_replicated ? 1 : m->blocks.z, holds_weights ? 1 : m->blocks.b};
    if (header.file_type == HC_PVP_SHARED || (holds_weights && hc_place_count(parts) == 1))
        return copy_file(m, path);
    // PetaVision leaves no info file, and only from a broadcast layer are its patches those of one
    // pixel.
    bool is_cut = m->info.exists ? hc_output_info_says(&m->info, "cut", name)
                                 : header.nx_extended == 1 && header.ny_extended == 1;
    hc_frames frames;
    bool ok = hc_frames_open_blocks(&frames, m->source, name, parts, false) &&
              check_times(&frames, name) &&
              (holds_weights ? hc_join_patches(&frames, is_cut, &m->writer)
                             : join_layer(&frames, &m->writer));
    hc_frames_close(&frames);
    return ok;
}

static bool merge_file(merge *m, const char *path, const char *name) {
    hc_path target = hc_path_join(m->destination, name);
    bool ok = hc_writer_create_temporary(&m->writer, target.text) && merge_content(m, path, name);
    return hc_writer_commit(&m->writer, target.text, ok);
}

static bool refuse_overwriting(merge *m, const char *path, const char *name) {
    (void)path;
    hc_path target = hc_path_join(m->destination, name);
    return !hc_exists(target.text) ||
           hc_fail("%s exists already; merge into another folder", target.text);
}

// Visits each file of the top left blocks, which between them have every name, once.
static bool for_each_file(merge *m, bool (*action)(merge *, const char *, const char *)) {
    for (int b = 0; b < m->blocks.b; b++) {
        hc_list names = {0};
        if (!hc_folder_list_files(path_in(m, b, "").text, &m->pool, &names))
            return false;
        HC_EACH (const char, name, names) {
            bool is_new = b == 0 || !hc_exists(path_in(m, 0, name).text);
            if (name[0] != '.' && is_new && !action(m, path_in(m, b, name).text, name))
                return false;
        }
    }
    return true;
}

static bool find_arrangement(merge *m) {
    if (!hc_is_folder(m->source))
        return hc_fail("%s is not a folder", m->source);
    hc_path first = hc_path_join(m->source, HC_FIRST_BLOCK_NAME);
    if (!hc_find_blocks(m->source, &m->blocks) || !hc_output_info_read(first.text, &m->info))
        return false;
    // The info file knows of blocks that are missing, and that others are left from an earlier run.
    if (m->info.exists)
        m->blocks = m->info.blocks;
    if (hc_place_count(m->blocks) < 2)
        return hc_fail("%s has no block_col*row*elem* folders to merge", m->source);
    if (hc_exists(hc_path_join(first.text, "timeinfo.bin").text))
        return hc_fail("%s is a checkpoint, and needs no merging: any layout resumes it",
                       m->source);
    for (int i = 0; i < hc_place_count(m->blocks); i++) {
        hc_path folder = hc_block_folder(m->source, m->blocks, hc_place_at(m->blocks, i));
        if (!hc_is_folder(folder.text))
            return hc_fail("%s is missing; copy the folders of all blocks to one place",
                           folder.text);
    }
    return true;
}

static int run(int count, char **arguments) {
    if (!hc_read_command_line((hc_syntax){"merge", "OUTPUT_DIR DEST", 2, 2}, &count, arguments))
        return HC_MISUSE;
    hc_path source = hc_path_expand(arguments[0]), destination = hc_path_expand(arguments[1]);
    merge m = {.source = source.text, .destination = destination.text};
    bool ok = find_arrangement(&m) && for_each_file(&m, refuse_overwriting) &&
              for_each_file(&m, merge_file);
    if (ok)
        hc_info("Merged %d blocks into %s", hc_place_count(m.blocks), m.destination);
    hc_output_info_free(&m.info);
    hc_pool_free(&m.pool);
    return ok ? HC_SUCCESS : HC_FAILURE;
}

const hc_subcommand hc_merge_command = {
    "merge", "join the I/O blocks of a run's output",
    "OUTPUT_DIR DEST\n\n"
    "Joins the block_col*row*elem* folders in OUTPUT_DIR into the files that a run with one I/O\n"
    "block would have written, in DEST. It overwrites nothing.\n\n"
    "Example: hypercol merge output merged",
    run};
