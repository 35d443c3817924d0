#include "io/weights/restore.h"

#include "io/blocks.h"

bool hc_check_patch_shape(const hc_pvp_reader *reader, hc_shape patch, int arbors) {
    const hc_pvp_weight_header *header = &reader->weights;
    const char *path = reader->file.path.text;
    if (header->nxp != patch.nx || header->nyp != patch.ny * patch.nz || header->nfp != patch.nf)
        return hc_fail(
            "%s has patches of %d x %d x %d, but %s is %s", path, header->nxp, header->nyp,
            header->nfp,
            patch.nz > 1 ? "nxp x nyp x nzp x nfp (in a file, nzp slices stand one below the other)"
                         : "nxp x nyp x nfp",
            hc_format_shape(patch).text);
    int offered = hc_min(header->base.nbands, header->base.num_records);
    return offered >= arbors ||
           hc_fail("%s has %d arbors, but numAxonalArbors is %d", path, offered, arbors);
}

bool hc_check_kernels(const hc_pvp_reader *reader, const hc_weights *weights) {
    const char *path = reader->file.path.text;
    int64_t kernels = hc_element_size(hc_cell_shape(&weights->geometry));
    if (reader->header.file_type != HC_PVP_SHARED)
        return hc_fail("%s holds weights that are not shared, but sharedWeights is true", path);
    return hc_check_patch_shape(reader, hc_patch_shape(&weights->geometry), weights->arbors) &&
           (reader->weights.patches == kernels ||
            hc_fail("%s has %d kernels, but the connection has %lld", path, reader->weights.patches,
                    (long long)kernels));
}

bool hc_check_patch_source(const hc_patch_source *source) {
    const hc_pvp_weight_header *header = &source->reader->weights;
    const char *path = source->reader->file.path.text;
    hc_shape held = source->window.held.shape;
    if (header->base.file_type != HC_PVP_NONSHARED)
        return hc_fail("%s holds shared weights, but sharedWeights is false", path);
    if (!hc_check_patch_shape(source->reader, source->window.part.shape,
                              source->window.weights->arbors))
        return false;
    // Some tools write no layer size, or all patches as the features of one pixel.
    bool states_area =
        header->base.nf == held.nf &&
        (int64_t)header->base.nx_extended * header->base.ny_extended == header->patches / held.nf;
    return (header->patches == hc_element_size(held) &&
            (!states_area || header->base.nx_extended == held.nx)) ||
           hc_fail("%s has %d patches, for %d x %d x %d neurons, but the pre layer with this "
                   "connection's margin has %lld, for %s",
                   path, header->patches, header->base.nx_extended, header->base.ny_extended,
                   header->base.nf, (long long)hc_element_size(held), hc_format_shape(held).text);
}

// Copies the entries that end in `post`, of a share of the piece that has been read into `from`.
static void take_entries(const hc_patch_window *theirs, const float *from, hc_patch_piece share,
                         hc_box post, const hc_patch_window *window, float *to) {
    for (int64_t i = share.first; i < share.end;
         i++, from += theirs->patch_size, to += window->patch_size) {
        hc_box entries;
        if (hc_entries_within(theirs, hc_pixel_of(theirs, share, i), post, &entries) &&
            hc_box_intersect(entries, window->part, &entries))
            hc_copy_entries(entries, theirs->part, from, window->part, to);
    }
}

// Reads patches that follow one another in a file, from number `index` on.
static bool read_run(const hc_patch_source *source, int64_t index, hc_patch_piece run, hc_box post,
                     const hc_patch_window *window, float *to, float *spare) {
    int64_t at_once = hc_piece_capacity(window->weights) / source->window.patch_size;
    for (hc_patch_piece share = run; share.first < run.end; share.first += at_once) {
        int64_t done = share.first - run.first;
        share.end = hc_min64(run.end, share.first + at_once);
        if (!hc_pvp_read_patches(source->reader, source->frame, index + done,
                                 share.end - share.first, spare))
            return false;
        take_entries(&source->window, spare, share, post, window, to + done * window->patch_size);
    }
    return true;
}

bool hc_read_piece(const hc_patch_source *source, const hc_patch_window *window,
                   hc_patch_piece piece, float *values, float *spare) {
    hc_patch_piece share = piece;
    return !hc_clip_piece(&share, source->window.held) ||
           read_run(source, hc_piece_index(share, source->window.held), share, source->window.post,
                    window, values + (share.first - piece.first) * window->patch_size, spare);
}

typedef struct {
    hc_patch_group group;
    float *values;        // this rank's weights
    hc_weights as_stored; // only their geometry
    hc_patch_source *sources, *rims;
    int source_count;
    hc_box rim_reach; // the post neurons whose entries are taken from the rims
    bool ok;
} loading;

static bool read_rim_run(const loading *job, const hc_patch_source *rim, hc_patch_piece piece,
                         hc_patch_piece run) {
    const hc_patch_window *window = &job->group.window;
    float *staging = window->weights->staging;
    if (run.first >= run.end)
        return true;
    hc_point pixel = hc_pixel_of(window, run, run.first);
    int64_t index = run.arbor * hc_rim_size(&rim->window) + hc_rim_before(&rim->window, pixel) +
                    run.first - (int64_t)pixel.x * window->held.shape.nf;
    return read_run(rim, index, run, job->rim_reach, window,
                    staging + (run.first - piece.first) * window->patch_size,
                    staging + hc_piece_capacity(window->weights));
}

static bool read_rim(const loading *job, const hc_patch_source *rim, hc_patch_piece piece) {
    hc_patch_piece before = piece, after, core = piece;
    if (!hc_clip_piece(&before, rim->window.held))
        return true;
    if (!hc_clip_piece(&core, rim->window.core))
        return read_rim_run(job, rim, piece, before);
    after = before;
    before.end = core.first;
    after.first = core.end;
    return read_rim_run(job, rim, piece, before) && read_rim_run(job, rim, piece, after);
}

// The rims come first, so that the files that PetaVision's tools can edit have the last word.
static void restore_piece(hc_patch_piece piece, void *context) {
    loading *job = context;
    const hc_patch_window *window = &job->group.window;
    float *staging = window->weights->staging;
    hc_gather_piece(&job->group, piece);
    for (int i = 0; job->rims && i < job->source_count; i++)
        job->ok = job->ok && read_rim(job, &job->rims[i], piece);
    for (int i = 0; i < job->source_count; i++)
        job->ok = job->ok && hc_read_piece(&job->sources[i], window, piece, staging,
                                           staging + hc_piece_capacity(window->weights));
    hc_scatter_piece(&job->group, piece, job->values);
}

static void close_reader(void *reader) {
    hc_pvp_close(reader);
}

// Freeing the pool closes the file.
static bool open_source(hc_patch_source *source, hc_patch_window window, const char *path,
                        hc_pool *pool) {
    *source = (hc_patch_source){window, hc_pool_alloc(pool, 1, sizeof(hc_pvp_reader))};
    return source->reader && hc_pool_on_free(pool, close_reader, source->reader) &&
           hc_pvp_open(source->reader, path, HC_PVP_WEIGHTS) &&
           (source->reader->shape.nb > 0 || hc_fail("%s is empty", path));
}

static bool check_rim(const hc_patch_source *rim) {
    return hc_check_patch_shape(rim->reader, rim->window.part.shape, rim->window.weights->arbors) &&
           (rim->reader->weights.patches == hc_rim_size(&rim->window) ||
            hc_fail("%s has %d patches, but this connection has %lld at the edge of that block",
                    rim->reader->file.path.text, rim->reader->weights.patches,
                    (long long)hc_rim_size(&rim->window)));
}

static bool is_needed(const loading *job, const hc_stored_patches *stored,
                      const hc_patch_window *theirs) {
    const hc_patch_window *own = &job->group.window;
    hc_box common;
    if (hc_box_is_empty(theirs->held) || theirs->patch_size == 0)
        return false;
    if (stored->own_block_only)
        return hc_same_place(theirs->at, own->at);
    if (own->weights->pre.replicated && own->weights->post.replicated)
        return theirs->at.x == own->at.x * theirs->parts.x / own->parts.x &&
               theirs->at.y == own->at.y * theirs->parts.y / own->parts.y &&
               theirs->at.z == own->at.z * theirs->parts.z / own->parts.z;
    return hc_box_intersect(own->held, theirs->held, &common) &&
           hc_box_intersect(own->part, theirs->part, &common);
}

static bool open_sources(loading *job, const hc_stored_patches *stored, hc_pool *pool) {
    const hc_patch_window *own = &job->group.window;
    int count = hc_places_in_a_slice(stored->blocks);
    job->sources = hc_pool_alloc(pool, count, sizeof *job->sources);
    job->rims = stored->rim_name ? hc_pool_alloc(pool, count, sizeof *job->rims) : NULL;
    bool ok = job->sources && (!stored->rim_name || job->rims);
    for (int i = 0; ok && i < count; i++) {
        hc_place at = hc_place_at(stored->blocks, i);
        at.b = own->at.b * stored->blocks.b / own->parts.b;
        hc_patch_window theirs = hc_patch_window_of(&job->as_stored, stored->blocks, at);
        if (!is_needed(job, stored, &theirs))
            continue;
        int n = job->source_count++;
        hc_path folder = hc_block_folder(stored->folder, stored->blocks, at);
        ok = open_source(&job->sources[n], theirs, hc_path_join(folder.text, stored->name).text,
                         pool) &&
             hc_check_patch_source(&job->sources[n]);
        if (ok && job->rims)
            ok = open_source(&job->rims[n], theirs,
                             hc_path_join(folder.text, stored->rim_name).text, pool) &&
                 check_rim(&job->rims[n]);
    }
    return ok;
}

bool hc_pvp_restore_patches(const hc_stored_patches *stored, hc_weights *weights) {
    hc_comm all = weights->column->grid.all;
    hc_pool pool = {0};
    loading job = {hc_patch_group_of(weights, false), hc_weights_write(weights, 0),
                   hc_weights_like(weights),
                   .rim_reach = hc_area_of(weights->post, HC_ONE_PART, (hc_place){0})};
    job.as_stored.pre = stored->pre;
    job.as_stored.post = stored->post;
    hc_shape patch = hc_patch_shape(&weights->geometry);
    if (stored->beyond_layer)
        job.rim_reach = hc_box_with_halo(job.rim_reach, hc_extent_of(patch));
    job.ok = hc_agree(all, job.group.comm.rank > 0 || open_sources(&job, stored, &pool));
    if (job.ok)
        hc_visit_pieces(&job.group.window, false, restore_piece, &job);
    hc_pool_free(&pool);
    return hc_agree(all, job.ok);
}
