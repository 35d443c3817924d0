#include "app/merge/patches.h"

#include "io/weights/restore.h"
#include "io/weights/write.h"

typedef struct {
    hc_pool pool;
    hc_place parts;
    hc_patch_source *sources;
    int source_count;
    hc_weights weights; // only their geometry
    hc_patch_window whole;
    hc_pvp_weight_header header;
    hc_writer *writer;
    float *piece, *spare;
    bool ok;
} join_job;

// Headers do not give the post layer's size, but the margin and the patch imply the ratio. The
// exception is a patch of 1, for which the ratio does not matter here.
static hc_axis infer_axis(int patch, int margin) {
    if (patch > 1 && 2 * margin >= patch - 1)
        return hc_centred_axis(2 * margin / (patch - 1), 1, patch);
    int stretch = 1;
    while (patch / stretch / 2 > margin)
        stretch *= 2;
    return hc_centred_axis(1, stretch, patch);
}

static hc_shape pre_window(const hc_pvp_reader *part) {
    const hc_pvp_header *header = &part->weights.base;
    int nz = hc_max(1, header->kx0);
    return (hc_shape){1, .nz = nz, .ny = header->ny / nz, .nx = header->nx, .nf = header->nf};
}

static hc_shape patch_of(const hc_pvp_reader *part) {
    const hc_pvp_weight_header *header = &part->weights;
    int nzp = hc_max(1, header->base.ky0);
    return (hc_shape){1, .nz = nzp, .ny = header->nyp / nzp, .nx = header->nxp, .nf = header->nfp};
}

// The blocks have divided the pre layer, or the patches if those `are_cut`.
static bool infer_geometry(join_job *job, const hc_frames *frames, bool are_cut) {
    const hc_pvp_header *header = &frames->parts->weights.base;
    hc_shape pre = pre_window(frames->parts), patch = patch_of(frames->parts);
    int slices = hc_max(1, header->record_size);
    hc_point extended = {.z = slices, .y = header->ny_extended / slices, .x = header->nx_extended};
    hc_weights *weights = &job->weights;
    *weights = (hc_weights){.geometry = {.filters = pre.nf, .channels = patch.nf},
                            .arbors = header->num_records,
                            .per_neuron = true,
                            .pre = {pre, are_cut},
                            .post = {patch, false}};
    if (!hc_join_windows(frames, are_cut ? patch_of : pre_window,
                         are_cut ? &weights->post : &weights->pre))
        return false;
    for (int a = 0; a < HC_AXES; a++) {
        int size = weights->post.shape.extent[a], side = pre.extent[a];
        if (pre.nf < 1 || size < 1 || side < 1 || extended.at[a] < side || size > UINT16_MAX ||
            (int64_t)hc_max(size, extended.at[a]) * hc_along(job->parts, a) > 1 << 28)
            return hc_fail("%s is damaged: its header describes no layer",
                           frames->parts->file.path.text);
        hc_axis axis = are_cut ? hc_centred_axis(1, size, size)
                               : infer_axis(size, (extended.at[a] - side) / 2);
        weights->geometry.axis[a] = axis;
        if (are_cut) {
            weights->pre.shape.extent[a] = 1;
        } else {
            weights->post.shape.extent[a] =
                weights->pre.shape.extent[a] / axis.shrink * axis.stretch;
            weights->post.grain.at[a] = weights->pre.grain.at[a] / axis.shrink * axis.stretch;
        }
    }
    return true;
}

static bool prepare(join_job *job, const hc_frames *frames, bool are_cut) {
    job->sources = hc_pool_alloc(&job->pool, hc_place_count(job->parts), sizeof *job->sources);
    if (!job->sources || !infer_geometry(job, frames, are_cut))
        return false;
    for (int i = 0; i < hc_place_count(job->parts); i++)
        if (!hc_is_empty_window(&frames->parts[i]))
            job->sources[job->source_count++] = (hc_patch_source){
                hc_patch_window_of(&job->weights, job->parts, hc_place_at(job->parts, i)),
                &frames->parts[i]};
    job->whole = hc_patch_window_of(&job->weights, HC_ONE_PART, (hc_place){0});
    job->piece = hc_pool_alloc(&job->pool, hc_piece_capacity(&job->weights), sizeof(float));
    job->spare = hc_pool_alloc(&job->pool, hc_piece_capacity(&job->weights), sizeof(float));
    return job->piece && job->spare && hc_check_patch_count(job->whole.held.shape);
}

static bool begin_frame(join_job *job, int frame) {
    for (int i = 0; i < job->source_count; i++) {
        hc_pvp_weight_header own;
        job->sources[i].frame = frame;
        if (!hc_check_patch_source(&job->sources[i]) ||
            !hc_pvp_read_weight_header(job->sources[i].reader, frame, &own))
            return false;
        if (i == 0)
            job->header =
                hc_patch_file_header(&job->whole, own.base.time, own.base.data_type == HC_PVP_BYTE);
        job->header.min = fminf(job->header.min, own.min);
        job->header.max = fmaxf(job->header.max, own.max);
    }
    hc_write(job->writer, &job->header, sizeof job->header);
    return true;
}

static void join_piece(hc_patch_piece piece, void *context) {
    join_job *job = context;
    for (int i = 0; i < job->source_count; i++)
        job->ok =
            job->ok && hc_read_piece(&job->sources[i], &job->whole, piece, job->piece, job->spare);
    if (job->ok)
        hc_write_piece(job->writer, &job->header, &job->whole, piece, job->piece, job->spare);
}

bool hc_join_patches(const hc_frames *frames, bool are_cut, hc_writer *writer) {
    join_job job = {.parts = frames->blocks, .writer = writer};
    job.ok = prepare(&job, frames, are_cut);
    for (int frame = 0; job.ok && frame < frames->count; frame++) {
        job.ok = begin_frame(&job, frame);
        hc_visit_pieces(&job.whole, false, join_piece, &job);
    }
    hc_pool_free(&job.pool);
    return job.ok;
}
