#include "io/checkpoint/save.h"

#include "column/interface/state.h"
#include "column/step/divergence.h"
#include "io/blocks.h"
#include "io/checkpoint/commit.h"
#include "io/checkpoint/cuts.h"
#include "io/output/stream.h"
#include "io/pvp/writer.h"
#include "io/weights/shards.h"
#include "io/weights/write.h"

#include <string.h>
#include <time.h>

typedef struct {
    hc_column *column;
    bool is_root;
    hc_path temporary, name;
    hc_manifest manifest;
    hc_writer writer;
    hc_buffer text;
    float *band;
} saver;

static void begin_file(saver *s, const char *entry, const char *extension) {
    if (!s->is_root)
        return;
    s->name = hc_path_format("%s%s", entry, extension);
    hc_path path = hc_path_join(s->temporary.text, s->name.text);
    if (strchr(entry, '/'))
        hc_folder_create(hc_path_parent(path.text).text);
    hc_writer_create(&s->writer, path.text, true);
}

static void end_file(saver *s) {
    if (s->is_root && hc_writer_close(&s->writer))
        hc_manifest_add(&s->manifest, s->name.text, s->writer.length, s->writer.crc);
}

static void save_bytes(saver *s, const char *entry, const char *extension, const void *bytes,
                       size_t size) {
    begin_file(s, entry, extension);
    hc_write(&s->writer, bytes, size);
    end_file(s);
}

// The raw values, and the text that has been collected for them.
static void save_pair(saver *s, const char *entry, const void *bytes, size_t size) {
    save_bytes(s, entry, ".bin", bytes, size);
    save_bytes(s, entry, ".txt", s->text.data, s->text.size);
    s->text.size = 0;
}

static void describe_number(hc_buffer *text, hc_number_type type, const void *number) {
    if (type == HC_FLOAT64)
        hc_buffer_format(text, "%g\n", *(const double *)number);
    else
        hc_buffer_format(text, "%lld\n",
                         type == HC_INT64   ? (long long)*(const int64_t *)number
                         : type == HC_INT32 ? (long long)*(const int32_t *)number
                                            : (long long)*(const uint32_t *)number);
}

static void save_numbers(saver *s, const hc_state *state) {
    hc_box batch = {.shape = {.nb = 1}};
    if (state->flags & HC_STATE_PER_ELEMENT)
        batch = hc_window_of(&s->column->grid, (hc_domain){s->column->shape, true});
    size_t size = hc_number_size(state->number_type), element_size = size * (size_t)state->count;
    const char *first = (const char *)state->data + (size_t)batch.first_element * element_size;
    for (int b = 0; b < batch.shape.nb; b++) {
        const char *element = first + (size_t)b * element_size;
        if (state->describe)
            state->describe(state, b, element, &s->text);
        for (int i = 0; !state->describe && i < state->count; i++)
            describe_number(&s->text, state->number_type, element + (size_t)i * size);
    }
    save_pair(s, state->name, first, (size_t)batch.shape.nb * element_size);
}

static void save_stream(saver *s, const hc_stream *stream) {
    static const char *const ends[] = {"Read", "Write"};
    for (int i = 0; i < HC_COUNT(ends); i++) {
        describe_number(&s->text, HC_INT64, &stream->length);
        save_pair(s, hc_path_format("%s_FileStream%s", stream->entry, ends[i]).text,
                  &stream->length, sizeof stream->length);
    }
    save_bytes(s, stream->entry, HC_TAIL_ENDING ".bin", &stream->tail, sizeof stream->tail);
    if (stream->frames_entry) {
        describe_number(&s->text, HC_INT32, &stream->frames);
        save_pair(s, stream->frames_entry, &stream->frames, sizeof stream->frames);
    }
}

static void save_field(saver *s, const hc_state *state) {
    hc_shape window = hc_spread_window(hc_state_level(state, 0)).shape;
    int frames = state->levels * window.nb;
    hc_pvp_header header = state->number_type == HC_UINT32
                               ? hc_pvp_generator_header(window, frames)
                               : hc_pvp_layer_header(window, false, frames);
    begin_file(s, state->name, ".pvp");
    hc_write(&s->writer, &header, sizeof header);
    for (int level = 0; level < state->levels; level++)
        hc_pvp_write_frames(&s->writer, hc_state_level(state, level), s->column->time, false,
                            s->band);
    end_file(s);
}

static bool has_rim_file(const hc_state *state) {
    return hc_has_rim(state->data) && !(state->flags & HC_STATE_WRITE_ONLY);
}

static void save_weights(saver *s, const hc_state *state) {
    begin_file(s, state->name, ".pvp");
    hc_pvp_write_weights(&s->writer, state->data, s->column->time,
                         state->flags & HC_STATE_COMPRESSED);
    end_file(s);
    if (!has_rim_file(state))
        return;
    begin_file(s, state->name, HC_RIM_ENDING);
    hc_pvp_write_rim(&s->writer, state->data, s->column->time);
    end_file(s);
}

static bool is_in_block(const hc_state *state) {
    const hc_grid *grid = &state->owner->column->grid;
    return !hc_is_left_out(state) &&
           (!(state->flags & HC_STATE_ONCE) || hc_place_index(grid->blocks, grid->block_at) == 0);
}

static void save_shards(saver *s, const hc_state *state) {
    hc_comm all = s->column->grid.all;
    if (all.rank == 0)
        begin_file(s, state->name, ".pvp");
    hc_write_shards(all, &s->writer, state->like, hc_tensor_read(state->data), s->column->time,
                    s->band);
    if (all.rank == 0)
        end_file(s);
}

static void save_state(saver *s, const hc_state *state) {
    if (state->kind == HC_STATE_SHARD) {
        save_shards(s, state);
        return;
    }
    if (!is_in_block(state))
        return;
    if (state->before_saving)
        state->before_saving(state->owner);
    if (state->kind == HC_STATE_FIELD)
        save_field(s, state);
    else if (state->kind == HC_STATE_WEIGHTS)
        save_weights(s, state);
    else if (state->kind == HC_STATE_STREAM)
        save_stream(s, state->data);
    else if (s->is_root)
        save_numbers(s, state);
}

// As many as save_state writes.
static int files_of(const hc_state *state) {
    if (state->kind == HC_STATE_FIELD || state->kind == HC_STATE_SHARD)
        return 1;
    if (state->kind == HC_STATE_WEIGHTS)
        return 1 + has_rim_file(state);
    if (state->kind == HC_STATE_STREAM)
        return ((const hc_stream *)state->data)->frames_entry ? 7 : 5;
    return 2;
}

int64_t hc_count_block_files(const hc_column *column, int note_count) {
    enum { TIME_FILES = 2, MANIFESTS = 1 };
    HC_SCOPED(hc_buffer) cuts = {0};
    hc_describe_cuts(column, &cuts);
    int64_t files = note_count + TIME_FILES + MANIFESTS + (cuts.size > 0);
    HC_EACH (const hc_state, state, column->states)
        files += is_in_block(state) ? files_of(state) : 0;
    return files;
}

static void save_cuts(saver *s) {
    if (hc_describe_cuts(s->column, &s->text) && s->text.size > 0)
        save_bytes(s, HC_CUTS_NAME, "", s->text.data, s->text.size);
    s->text.size = 0;
}

static void save_time(saver *s) {
    struct {
        double time;
        int64_t step;
    } now = {s->column->time, s->column->step};
    hc_buffer_format(&s->text, "time = %g\ntimestep = %lld\n", now.time, (long long)now.step);
    save_pair(s, "timeinfo", &now, sizeof now);
}

static int64_t new_id(hc_comm all) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t id = hc_max64(1, (int64_t)now.tv_sec * 1000000000 + now.tv_nsec);
    hc_broadcast(all, &id, sizeof id);
    return id;
}

static bool write_temporary(saver *s, const char *folder, const hc_text_entry *notes,
                            int note_count) {
    hc_column *column = s->column;
    if (s->is_root)
        s->band = hc_pool_alloc(&s->manifest.pool, hc_state_band_capacity(column), sizeof(float));
    if (!hc_agree(column->grid.all, !s->is_root || (s->band && hc_temporary_begin(folder))))
        return false;
    HC_EACH (const hc_state, state, column->states)
        save_state(s, state);
    for (int i = 0; i < note_count; i++)
        save_bytes(s, notes[i].name, "", notes[i].text, strlen(notes[i].text));
    save_cuts(s);
    save_time(s);
    return hc_agree(column->grid.all,
                    !s->is_root ||
                        (!hc_error_pending() &&
                         hc_temporary_commit(folder, &s->manifest, column->checkpoints.verify)));
}

bool hc_save_checkpoint(hc_column *column, const char *checkpoint, const hc_text_entry *notes,
                        int note_count) {
    if (!hc_check_finite(column, NULL))
        return false;
    const hc_grid *grid = &column->grid;
    hc_path folder = hc_own_block_folder(grid, checkpoint);
    saver s = {.column = column,
               .is_root = hc_is_block_root(grid),
               .temporary = hc_temporary_folder(folder.text),
               .manifest = {.id = new_id(grid->all),
                            .ranks = grid->size,
                            .blocks = grid->blocks,
                            .block = hc_place_index(grid->blocks, grid->block_at)}};
    bool ok = write_temporary(&s, folder.text, notes, note_count);
    if (ok)
        ok = hc_agree(grid->all, !s.is_root || hc_temporary_install(checkpoint, &s.manifest));
    else if (s.is_root)
        hc_temporary_discard(checkpoint, folder.text);
    hc_buffer_free(&s.text);
    hc_manifest_free(&s.manifest);
    return ok;
}
