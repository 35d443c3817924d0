#include "io/output/folder.h"

#include "base/log.h"
#include "io/blocks.h"
#include "io/output/output_info.h"
#include "io/output/stream.h"
#include "io/pvp/writer.h"

#define ADVICE "resume into another outputPath (-o DIR)"
#define fail_as_unlike(stream, ...) ((stream)->is_unlike_checkpoint = true, hc_fail(__VA_ARGS__))

hc_output_folder *hc_output_folder_create(hc_column *column) {
    hc_output_folder *output = hc_pool_alloc(&column->pool, 1, sizeof *output);
    if (!output)
        return NULL;
    *output = (hc_output_folder){column, HC_FROM_THE_START,
                                 hc_declare_number(&column->object, "_outputBegunAfter", HC_INT64,
                                                   &output->begun_after, HC_STATE_OURS)};
    return output->state ? output : NULL;
}

static hc_path folder_of(const hc_column *column) {
    return hc_own_block_folder(&column->grid, column->output_path);
}

static bool begin_file(hc_stream *stream) {
    stream->length = (int64_t)stream->header_size;
    stream->frames = 0;
    stream->is_new = stream->is_dirty = true;
    return hc_folder_create(hc_path_parent(stream->path).text) &&
           hc_file_write_all(stream->path, stream->header, stream->header_size);
}

bool hc_output_begin(const hc_output_folder *output) {
    hc_column *column = output->column;
    hc_path folder = folder_of(column);
    return hc_agree(column->grid.all,
                    !hc_is_block_root(&column->grid) ||
                        (hc_folder_create(folder.text) &&
                         hc_output_info_write(column, folder.text, output->begun_after, "") &&
                         hc_for_each_stream(column, begin_file)));
}

static bool is_absent(hc_stream *stream) {
    return !hc_exists(stream->path);
}

static bool is_present(hc_stream *stream) {
    return hc_exists(stream->path);
}

// NAN for a text file, and for one without frames.
static bool read_first_time(const hc_stream *stream, double *time) {
    *time = NAN;
    if (stream->text || !hc_exists(stream->path))
        return true;
    int64_t at = stream->frames_entry ? sizeof(hc_pvp_header) : offsetof(hc_pvp_header, time);
    hc_file file;
    bool ok =
        hc_file_open(&file, stream->path, HC_FILE_READ) &&
        (file.size < at + (int64_t)sizeof *time || hc_file_read(&file, at, time, sizeof *time));
    return hc_file_close(&file) && ok;
}

static bool has_no_earlier_frames(hc_stream *stream) {
    double first;
    return read_first_time(stream, &first) && !(first <= stream->owner->column->time);
}

static bool refuse_foreign(hc_stream *stream) {
    return is_absent(stream) ||
           hc_fail(
               "%s is in the way: it was written with other I/O blocks or for another start than "
               "this checkpoint's, so it is neither continued nor emptied; " ADVICE,
               stream->path);
}

static bool check_header(const hc_stream *stream) {
    const hc_pvp_header *wanted = stream->header;
    hc_pvp_header found;
    if (!hc_pvp_peek(stream->path, &found))
        return false;
    return (found.file_type == wanted->file_type && found.nx == wanted->nx &&
            found.ny == wanted->ny && found.nf == wanted->nf) ||
           hc_fail(
               "%s holds frames of %d x %d x %d in type %d, but this run writes %d x %d x %d in "
               "type %d; " ADVICE,
               stream->path, found.nx, found.ny, found.nf, found.file_type, wanted->nx, wanted->ny,
               wanted->nf, wanted->file_type);
}

static bool check_tail(hc_stream *stream) {
    uint32_t tail;
    return !stream->has_tail ||
           (hc_stream_sum_tail(stream, &tail) &&
            (tail == stream->tail ||
             fail_as_unlike(
                 stream,
                 "%s is not the file that this checkpoint continues: it has been begun afresh "
                 "or changed since; move that file away, or " ADVICE,
                 stream->path)));
}

static bool check_continuable(hc_stream *stream) {
    if (is_absent(stream))
        return true;
    if (!stream->has_position)
        return fail_as_unlike(
            stream,
            "the checkpoint lacks %s_FileStreamWrite.bin, so %s cannot be continued; move "
            "that file away, or " ADVICE,
            stream->entry, stream->path);
    double first;
    if (!read_first_time(stream, &first))
        return false;
    // It was begun afresh after the checkpoint, whose position is that in the file it replaced.
    if (first > stream->owner->column->time && stream->length > (int64_t)stream->header_size) {
        hc_warn("%s starts after t = %g, and is begun afresh", stream->path,
                stream->owner->column->time);
        stream->length = 0;
    }
    hc_file file;
    if (!hc_file_open(&file, stream->path, HC_FILE_UPDATE) || !hc_file_close(&file))
        return false;
    if (file.size < stream->length)
        return fail_as_unlike(
            stream,
            "%s has %lld bytes, but had %lld at the checkpoint; resume from an earlier "
            "one (-c DIR), move that file away, or " ADVICE,
            stream->path, (long long)file.size, (long long)stream->length);
    return stream->length == 0 ||
           ((!stream->frames_entry || check_header(stream)) && check_tail(stream));
}

// A file that an earlier resume began holds only what follows the checkpoint, and is begun again.
static bool check_all_continuable(hc_column *column, const hc_output_info *info) {
    HC_EACH (const hc_state, state, column->states) {
        hc_stream *stream = state->data;
        if (state->kind != HC_STATE_STREAM)
            continue;
        bool is_later = hc_output_info_says_begun_since(info, stream->name, column->step);
        if (!check_continuable(stream)) {
            if (!is_later || !stream->is_unlike_checkpoint)
                return false;
            hc_error_clear();
            stream->has_position = false;
        }
    }
    return true;
}

static bool must_be_begun(hc_stream *stream) {
    return is_absent(stream) || !stream->has_position;
}

// The info file must tell of a file before it exists.
static bool note_files_to_begin(const hc_output_folder *output, hc_output_info *info) {
    hc_column *column = output->column;
    size_t size = info->text.size;
    bool ok = true;
    HC_EACH (const hc_state, state, column->states)
        if (state->kind == HC_STATE_STREAM && must_be_begun(state->data))
            ok = ok && hc_buffer_format(&info->text, "\nbegun %lld %s", (long long)column->step,
                                        ((const hc_stream *)state->data)->name);
    hc_path folder = folder_of(column);
    return ok &&
           (info->text.size == size ||
            (hc_folder_create(folder.text) &&
             hc_output_info_write(column, folder.text, output->begun_after, info->text.data)));
}

static bool cut_back(hc_stream *stream) {
    if (must_be_begun(stream))
        hc_warn("%s is begun afresh, with what follows t = %g", stream->path,
                stream->owner->column->time);
    if (must_be_begun(stream) || (stream->frames_entry && stream->length == 0))
        return begin_file(stream);
    hc_writer writer;
    if (!hc_file_unshare(stream->path))
        return false;
    if (hc_writer_continue(&writer, stream->path, stream->length) && stream->frames_entry)
        hc_pvp_set_frame_count(&writer, stream->frames);
    if (!hc_error_pending())
        hc_file_truncate(&writer.file, stream->length);
    stream->is_dirty = true;
    return hc_writer_close(&writer);
}

// Whether the checkpoint's positions are positions in the files that the info file is on.
static bool is_described(const hc_output_folder *output, const hc_output_info *info,
                         hc_place blocks) {
    const hc_column *column = output->column;
    if (!hc_same_place(blocks, column->grid.blocks))
        return false;
    if (!info->exists)
        return output->begun_after == HC_FROM_THE_START;
    return hc_same_place(info->blocks, blocks) &&
           (output->state->loaded ? info->begun_after == output->begun_after
                                  : info->begun_after < column->step);
}

static bool resume_files(hc_output_folder *output, hc_output_info *info,
                         hc_place checkpoint_blocks) {
    hc_column *column = output->column;
    hc_comm all = column->grid.all;
    // An earlier start from this same checkpoint began these files, and left none of its own.
    // The frames are looked at too, since a user may have copied earlier output back.
    bool is_retry = info->exists && hc_same_place(info->blocks, column->grid.blocks) &&
                    info->begun_after == column->step &&
                    hc_for_each_stream(column, has_no_earlier_frames);
    if (!hc_agree(all, is_retry || (is_described(output, info, checkpoint_blocks)
                                        ? check_all_continuable(column, info)
                                        : hc_for_each_stream(column, refuse_foreign))))
        return false;
    if (hc_any(all, !is_retry && !hc_for_each_stream(column, is_absent))) {
        if (!output->state->loaded && info->exists)
            output->begun_after = info->begun_after;
        return hc_agree(all, is_retry ? hc_for_each_stream(column, begin_file)
                                      : note_files_to_begin(output, info) &&
                                            hc_for_each_stream(column, cut_back));
    }
    if (hc_any(all, is_retry || !hc_for_each_stream(column, is_present)))
        hc_warn("the output files in %s are begun afresh, with what follows t = %g; earlier output "
                "stays where it is",
                hc_path_expand(column->output_path).text, column->time);
    output->begun_after = column->step;
    return hc_output_begin(output);
}

bool hc_output_resume(hc_output_folder *output, hc_place checkpoint_blocks) {
    const hc_grid *grid = &output->column->grid;
    HC_SCOPED(hc_output_info) info = {0};
    return hc_agree(grid->all, !hc_is_block_root(grid) ||
                                   hc_output_info_read(folder_of(output->column).text, &info)) &&
           resume_files(output, &info, checkpoint_blocks);
}
