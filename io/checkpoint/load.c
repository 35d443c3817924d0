#include "io/checkpoint/load.h"

#include "base/limits.h"
#include "base/log.h"
#include "column/interface/state.h"
#include "io/blocks.h"
#include "io/checkpoint/cuts.h"
#include "io/output/stream.h"
#include "io/pvp/reader.h"
#include "io/weights/file.h"
#include "io/weights/restore.h"
#include "io/weights/shards.h"
#include "mpi/transfer.h"

#include <string.h>

typedef struct {
    hc_column *column;
    const hc_checkpoint *checkpoint;
    bool is_root;
    hc_buffer cuts;
    float *band;
    hc_domain stored;      // the present field, as the writer's blocks have cut it
    bool has_same_windows; // as this column's blocks
    // One for each of the writer's blocks in a slice of the batch, opened when first needed.
    hc_pvp_reader *readers;
    int reader_count, open_slice;
} loader;

static hc_path entry_path(const loader *l, hc_place block, const char *entry,
                          const char *extension) {
    const hc_checkpoint *checkpoint = l->checkpoint;
    return hc_path_join(hc_block_folder(checkpoint->path.text, checkpoint->blocks, block).text,
                        hc_path_format("%s%s", entry, extension).text);
}

// The writer's block that holds this block's first corner: with the same blocks, this one itself.
static hc_place nearest_block(const loader *l) {
    const hc_grid *grid = &l->column->grid;
    hc_place theirs = l->checkpoint->blocks, at = grid->block_at;
    return (hc_place){at.x * theirs.x / grid->blocks.x, at.y * theirs.y / grid->blocks.y,
                      at.z * theirs.z / grid->blocks.z, at.b * theirs.b / grid->blocks.b};
}

// A fresh run may take its initial state from a larger batch than its own.
static bool read_part(const loader *l, const char *path, size_t whole, size_t offset, void *bytes,
                      size_t size) {
    hc_file file;
    bool ok = hc_file_open(&file, path, HC_FILE_READ);
    if (ok && (l->column->resuming ? file.size != (int64_t)whole : file.size < (int64_t)whole))
        ok = hc_fail("%s has %lld bytes, where this column needs %zu", path, (long long)file.size,
                     whole);
    ok = ok && hc_file_read(&file, (int64_t)offset, bytes, size);
    return hc_file_close(&file) && ok;
}

static bool read_whole(const loader *l, const char *entry, void *bytes, size_t size) {
    return read_part(l, entry_path(l, nearest_block(l), entry, ".bin").text, size, 0, bytes, size);
}

static bool load_elements(const loader *l, const hc_state *state, size_t size) {
    const hc_grid *grid = &l->column->grid;
    hc_box mine = hc_window_of(grid, (hc_domain){l->column->shape, true});
    int batch = l->column->shape.nb, share = batch / l->checkpoint->blocks.b;
    bool ok = true, reads = l->is_root && hc_is_first_in_slice(grid->block_at);
    memset(state->data, 0, size * (size_t)batch);
    for (int b = mine.first_element; reads && ok && b < mine.first_element + mine.shape.nb; b++)
        ok = read_part(l, entry_path(l, (hc_place){.b = b / share}, state->name, ".bin").text,
                       size * (size_t)share, size * (size_t)(b % share),
                       (char *)state->data + size * (size_t)b, size);
    hc_or_bytes(grid->all, state->data, size * (size_t)batch);
    return hc_agree(grid->all, ok);
}

static bool load_numbers(const loader *l, const hc_state *state) {
    hc_comm all = l->column->grid.all;
    size_t size = hc_number_size(state->number_type) * (size_t)state->count;
    if (state->flags & HC_STATE_PER_ELEMENT)
        return load_elements(l, state, size);
    if (!hc_agree(all, all.rank > 0 || read_whole(l, state->name, state->data, size)))
        return false;
    hc_broadcast(all, state->data, size);
    return true;
}

// Not collective. Whether a file can do without its position is decided when it is opened.
static bool load_stream(const loader *l, hc_stream *stream) {
    hc_path entry = hc_path_format("%s_FileStreamWrite", stream->entry);
    stream->has_position = hc_same_place(l->checkpoint->blocks, l->column->grid.blocks) &&
                           hc_exists(entry_path(l, nearest_block(l), entry.text, ".bin").text);
    if (!stream->has_position)
        return true;
    hc_path tail = hc_path_format("%s" HC_TAIL_ENDING, stream->entry);
    stream->has_tail = !l->checkpoint->is_overwritten &&
                       hc_exists(entry_path(l, nearest_block(l), tail.text, ".bin").text);
    return read_whole(l, entry.text, &stream->length, sizeof stream->length) &&
           (!stream->has_tail || read_whole(l, tail.text, &stream->tail, sizeof stream->tail)) &&
           (!stream->frames_entry ||
            read_whole(l, stream->frames_entry, &stream->frames, sizeof stream->frames)) &&
           ((stream->length >= 0 && stream->frames >= 0) ||
            hc_fail("the stored length of %s is negative", stream->name));
}

static hc_box their_window(const loader *l, const hc_state *state, hc_place block) {
    hc_spread spread = hc_state_level(state, 0);
    hc_box box = hc_share(l->stored, l->checkpoint->blocks, block);
    return spread.with_halo ? hc_box_with_halo(box, spread.subdomain->halo) : box;
}

static bool check_field_file(const loader *l, const hc_state *state, const hc_pvp_reader *reader,
                             hc_shape window) {
    const char *path = reader->file.path.text;
    hc_shape found = reader->shape;
    if (reader->header.file_type != HC_PVP_DENSE || reader->header.data_type != HC_PVP_FLOAT)
        return hc_fail("%s is not a dense PVP file of floats", path);
    // PetaVision gives a broadcast layer a pixel for each rank, all alike.
    bool same_area =
        state->domain.replicated || (found.nx == window.nx && found.ny == window.ny * window.nz);
    if (!same_area || found.nf != window.nf)
        return hc_fail("%s is %s, but this block of %s is %s", path, hc_format_shape(found).text,
                       state->owner->name, hc_format_shape(window).text);
    int frames = state->levels * window.nb;
    if ((state->flags & HC_STATE_SHALLOW) && found.nb > 0 && found.nb < frames &&
        found.nb % window.nb == 0) {
        hc_warn("%s has %d of %d delay levels, which are repeated for the older ones", path,
                found.nb / window.nb, state->levels);
        return true;
    }
    return (l->column->resuming ? found.nb == frames : found.nb > 0) ||
           hc_fail("%s has %d frames, but %d batch elements at %d delay levels need %d", path,
                   found.nb, window.nb, state->levels, frames);
}

static void close_readers(loader *l) {
    for (int i = 0; l->readers && i < l->reader_count; i++)
        hc_pvp_close(&l->readers[i]);
}

static bool read_overlap(loader *l, const hc_state *state, int level, hc_box band, hc_place block) {
    hc_box theirs = their_window(l, state, block), part;
    if (!hc_box_intersect(band, theirs, &part))
        return true;
    if (block.b != l->open_slice)
        close_readers(l);
    l->open_slice = block.b;
    hc_pvp_reader *reader =
        &l->readers[hc_place_index(l->checkpoint->blocks, block) % l->reader_count];
    int kind = state->number_type == HC_UINT32 ? HC_PVP_GENERATORS : HC_PVP_LAYERS;
    if (!reader->file.is_open &&
        (!hc_pvp_open(reader, entry_path(l, block, state->name, ".pvp").text, kind) ||
         !check_field_file(l, state, reader, theirs.shape)))
        return false;
    int frame =
        (level * theirs.shape.nb + part.first_element - theirs.first_element) % reader->shape.nb;
    int64_t nf = band.shape.nf;
    bool is_contiguous = part.shape.nx == band.shape.nx && part.shape.nx == theirs.shape.nx;
    int rows = is_contiguous ? part.shape.ny : 1;
    for (int y = part.origin.y; y < part.origin.y + part.shape.ny; y += rows) {
        int64_t row =
            (int64_t)(part.origin.z - theirs.origin.z) * theirs.shape.ny + y - theirs.origin.y;
        int64_t from = row * theirs.shape.nx + part.origin.x - theirs.origin.x;
        int64_t to = (int64_t)(y - band.origin.y) * band.shape.nx + part.origin.x - band.origin.x;
        if (!hc_pvp_read_values(reader, frame, from * nf, rows * nf * part.shape.nx,
                                l->band + to * nf))
            return false;
    }
    return true;
}

static bool read_band(loader *l, const hc_state *state, int level, hc_box band) {
    hc_place blocks = l->checkpoint->blocks, own = nearest_block(l);
    own.b = band.first_element / (l->column->shape.nb / blocks.b);
    // Other blocks overlap it too, in a halo or a broadcast layer, but may be on other disks.
    if (state->domain.replicated || l->has_same_windows)
        return read_overlap(l, state, level, band, own);
    for (int i = 0; i < l->reader_count; i++)
        if (!read_overlap(l, state, level, band, hc_place_at(blocks, own.b * l->reader_count + i)))
            return false;
    return true;
}

// Only the roots read files, so only they learn the cuts.
static bool load_cuts(loader *l) {
    hc_path path = entry_path(l, nearest_block(l), HC_CUTS_NAME, "");
    return hc_agree(l->column->grid.all,
                    !l->is_root || l->checkpoint->is_overwritten || !hc_exists(path.text) ||
                        hc_file_read_up_to(path.text, HC_LARGEST_TEXT_FILE, &l->cuts));
}

static bool recall_cuts(const loader *l, const hc_state *state, hc_domain *domain) {
    return hc_agree(
        l->column->grid.all,
        !l->is_root || hc_recall_cuts(&l->cuts, l->checkpoint->blocks, state->owner->name, domain));
}

static bool has_same_windows(const loader *l, hc_domain stored, hc_domain own) {
    hc_place blocks = l->checkpoint->blocks;
    bool is_same = hc_same_place(blocks, l->column->grid.blocks);
    for (int a = 0; !own.replicated && a < HC_AXES; a++)
        for (int i = 1, count = hc_along(blocks, a); i < count; i++)
            is_same &= hc_cut(stored, a, count, i) == hc_cut(own, a, count, i);
    return is_same;
}

static bool load_patches(const loader *l, const hc_state *state) {
    const hc_grid *grid = &l->column->grid;
    hc_weights *weights = state->data;
    hc_path name = hc_path_format("%s.pvp", state->name);
    hc_path rim_name = hc_path_format("%s" HC_RIM_ENDING, state->name);
    hc_path rim_path = entry_path(l, nearest_block(l), state->name, HC_RIM_ENDING);
    bool has_rims = hc_has_rim(weights) && !l->checkpoint->is_overwritten &&
                    !hc_any(grid->all, l->is_root && !hc_exists(rim_path.text));
    hc_stored_patches stored = {l->checkpoint->path.text,
                                l->checkpoint->blocks,
                                weights->pre,
                                weights->post,
                                name.text,
                                has_rims ? rim_name.text : NULL,
                                .beyond_layer = l->column->resuming};
    if (!recall_cuts(l, state, &stored.pre) || !recall_cuts(l, state, &stored.post))
        return false;
    // Rims are never compressed, so they would not agree with the neighbours' copies.
    stored.own_block_only = has_rims && !(state->flags & HC_STATE_COMPRESSED) &&
                            has_same_windows(l, stored.pre, weights->pre);
    return hc_pvp_restore_patches(&stored, weights);
}

static bool load_field(loader *l, const hc_state *state) {
    l->stored = state->domain;
    if (!recall_cuts(l, state, &l->stored))
        return false;
    l->has_same_windows = has_same_windows(l, l->stored, state->domain);
    bool ok = true;
    for (int level = 0; level < state->levels; level++) {
        hc_spread spread = hc_state_level(state, level);
        hc_box window = hc_spread_window(spread);
        for (int b = window.first_element; b < window.first_element + window.shape.nb; b++) {
            for (hc_bands bands = hc_bands_of(window, b); hc_next_band(&bands);) {
                ok = ok && (!l->is_root || read_band(l, state, level, bands.band));
                hc_scatter_band(spread, bands.band, l->band);
            }
        }
    }
    close_readers(l);
    return hc_agree(l->column->grid.all, ok);
}

static bool is_wanted(const loader *l, const hc_state *state) {
    if ((state->flags & HC_STATE_WRITE_ONLY) ||
        ((state->flags & HC_STATE_OURS) && l->checkpoint->is_overwritten))
        return false;
    if (!l->column->resuming)
        return (state->flags & HC_STATE_INITIAL) && state->owner->initialize_from_checkpoint;
    return !hc_is_left_out(state);
}

static bool load_state(loader *l, hc_state *state) {
    hc_comm all = l->column->grid.all;
    hc_path path = entry_path(l, nearest_block(l), state->name,
                              state->kind == HC_STATE_NUMBERS ? ".bin" : ".pvp");
    bool may_be_zero = (state->flags & HC_STATE_ZERO_IF_LEAN) && l->column->checkpoints.lean;
    bool may_be_new = state->owner->type->family == HC_PROBE && l->checkpoint->is_verified;
    bool looks = state->flags & HC_STATE_ONCE ? all.rank == 0 : l->is_root;
    if ((may_be_zero || may_be_new || (state->flags & (HC_STATE_OPTIONAL | HC_STATE_OURS))) &&
        hc_any(all, looks && !hc_exists(path.text))) {
        if (may_be_zero) {
            hc_weights *weights = state->data;
            hc_fill(hc_weights_write(weights, 0), weights->arbors * hc_arbor_size(weights), 0);
            hc_warn("%s is missing, and is taken as zero", path.text);
        }
        return true;
    }
    state->loaded = true;
    if (state->kind == HC_STATE_SHARD)
        return hc_read_shards(all, path.text, state->like, hc_tensor_write(state->data), l->band);
    if (state->kind == HC_STATE_WEIGHTS)
        return ((const hc_weights *)state->data)->per_neuron
                   ? load_patches(l, state)
                   : hc_load_weights(all, path.text, 0, state->data, NULL);
    return state->kind == HC_STATE_FIELD ? load_field(l, state) : load_numbers(l, state);
}

static bool load_states(loader *l) {
    hc_column *column = l->column;
    HC_EACH (hc_state, state, column->states) {
        state->loaded = false;
        if (state->kind != HC_STATE_STREAM && is_wanted(l, state) && !load_state(l, state))
            return false;
        if (state->loaded && state->after_loading)
            state->after_loading(state->owner);
    }
    bool ok = true;
    HC_EACH (const hc_state, state, column->states)
        if (state->kind == HC_STATE_STREAM && column->resuming)
            ok = ok && load_stream(l, state->data);
    return hc_agree(column->grid.all, ok);
}

bool hc_load_checkpoint(hc_column *column, const hc_checkpoint *checkpoint) {
    hc_place blocks = checkpoint->blocks;
    if (column->shape.nb % blocks.b != 0)
        return hc_fail("its %d blocks along the batch cannot add up to nbatch = %d", blocks.b,
                       column->shape.nb);
    HC_SCOPED(hc_pool) pool = {0};
    loader l = {column, checkpoint, hc_is_block_root(&column->grid),
                .reader_count = hc_places_in_a_slice(blocks)};
    if (l.is_root) {
        l.band = hc_pool_alloc(&pool, hc_state_band_capacity(column), sizeof *l.band);
        l.readers = hc_pool_alloc(&pool, l.reader_count, sizeof *l.readers);
    }
    bool ok = hc_agree(column->grid.all, true) && load_cuts(&l) && load_states(&l);
    hc_buffer_free(&l.cuts);
    if (ok && column->resuming) {
        column->time = checkpoint->time;
        column->step = checkpoint->step;
    }
    return ok;
}

bool hc_load_named_checkpoint(hc_column *column, const char *path, hc_checkpoint *checkpoint) {
    if (hc_inspect_checkpoint(column, path, checkpoint) && hc_load_checkpoint(column, checkpoint))
        return true;
    return hc_fail_in("cannot use the checkpoint %s: ", path);
}
