#include "io/pvp/patches/join.h"

#include "base/log.h"
#include "io/blocks.h"
#include "io/pvp/patches/read.h"
#include "io/pvp/patches/write.h"

typedef struct {
    hc_pool pool;
    hc_place parts;
    hc_patch_source *sources;
    hc_weights weights; // only their form
    hc_patch_window whole;
    hc_pvp_weight_header header;
    hc_writer *writer;
    float *piece, *spare;
    bool ok;
} joint;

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

static bool infer_form(joint *j, bool are_cut) {
    const hc_pvp_weight_header *header = &j->sources->reader.header;
    int nz = hc_max(1, header->base.kx0), nzp = hc_max(1, header->base.ky0);
    int rows = header->base.ny / nz, extended_slices = hc_max(1, header->base.record_size);
    hc_shape pre = {1, .nz = nz, .ny = rows, .nx = header->base.nx, .nf = header->base.nf};
    hc_shape patch = {1, .nz = nzp, .ny = header->nyp / nzp, .nx = header->nxp, .nf = header->nfp};
    hc_point extended = {.z = extended_slices,
                         .y = header->base.ny_extended / extended_slices,
                         .x = header->base.nx_extended};
    hc_point parts = {.z = 1, .y = j->parts.y, .x = j->parts.x};
    hc_weights *weights = &j->weights;
    *weights = (hc_weights){.geometry = {.pre_features = pre.nf, .post_features = patch.nf},
                            .arbors = header->base.num_records,
                            .per_neuron = true,
                            .pre = {pre, are_cut},
                            .post = {patch, false}};
    for (int a = 0; a < HC_AXES; a++) {
        int size = patch.extent[a], side = pre.extent[a];
        if (pre.nf < 1 || size < 1 || side < 1 || extended.at[a] < side ||
            (int64_t)hc_max(size, extended.at[a]) * parts.at[a] > (are_cut ? UINT16_MAX : 1 << 28))
            return hc_fail("%s is damaged: its header describes no layer",
                           j->sources->reader.file.path.text);
        hc_axis axis = are_cut ? hc_centred_axis(1, size * parts.at[a], size * parts.at[a])
                               : infer_axis(size, (extended.at[a] - side) / 2);
        weights->geometry.axis[a] = axis;
        weights->pre.shape.extent[a] = are_cut ? 1 : side * parts.at[a];
        weights->post.shape.extent[a] = weights->pre.shape.extent[a] / axis.shrink * axis.stretch;
    }
    return true;
}

static bool open_parts(joint *j, const char *folder, hc_place blocks, const char *name,
                       int *frames) {
    int most = 0;
    *frames = INT32_MAX;
    for (int i = 0; i < hc_place_count(j->parts); i++) {
        hc_weight_reader *reader = &j->sources[i].reader;
        hc_path block = hc_block_folder(folder, blocks, hc_place_at(j->parts, i));
        int count;
        if (!hc_weight_file_count(reader, hc_path_join(block.text, name).text, &count))
            return false;
        *frames = hc_min(*frames, count);
        most = hc_max(most, count);
    }
    if (*frames < most)
        hc_warn("%s: some blocks have more frames than others; only the %d times that all have are "
                "merged",
                name, *frames);
    return true;
}

static bool prepare(joint *j, bool are_cut) {
    if (!infer_form(j, are_cut))
        return false;
    for (int i = 0; i < hc_place_count(j->parts); i++)
        j->sources[i].window = hc_patch_window_of(&j->weights, j->parts, hc_place_at(j->parts, i));
    j->whole = hc_patch_window_of(&j->weights, (hc_place){1, 1, 1}, (hc_place){0});
    j->piece = hc_pool_alloc(&j->pool, hc_piece_capacity(&j->weights), sizeof(float));
    j->spare = hc_pool_alloc(&j->pool, hc_piece_capacity(&j->weights), sizeof(float));
    return j->piece && j->spare && hc_check_patch_count(j->whole.held.shape);
}

static bool combine_headers(joint *j) {
    const hc_pvp_header *first = &j->sources->reader.header.base;
    j->header = hc_patch_file_header(&j->whole, first->time, first->data_type == HC_PVP_BYTE);
    for (int i = 0; i < hc_place_count(j->parts); i++) {
        const hc_weight_reader *reader = &j->sources[i].reader;
        if (!hc_check_patch_source(&j->sources[i]))
            return false;
        if (reader->header.base.time != first->time)
            return hc_fail("%s has t = %g where the first block has %g: they are not from one run",
                           reader->file.path.text, reader->header.base.time, first->time);
        j->header.min = fminf(j->header.min, reader->header.min);
        j->header.max = fmaxf(j->header.max, reader->header.max);
    }
    return true;
}

static void join_piece(hc_patch_piece piece, void *context) {
    joint *j = context;
    for (int i = 0; i < hc_place_count(j->parts); i++)
        j->ok = j->ok && hc_read_piece(&j->sources[i], &j->whole, piece, j->piece, j->spare);
    if (j->ok)
        hc_write_piece(j->writer, &j->header, &j->whole, piece, j->piece, j->spare);
}

bool hc_pvp_join_patches(const char *folder, hc_place blocks, const char *name, bool are_cut,
                         hc_writer *writer) {
    joint j = {.parts = {blocks.x, blocks.y, 1}, .writer = writer};
    int count = hc_place_count(j.parts), frames = 0;
    j.sources = hc_pool_alloc(&j.pool, count, sizeof *j.sources);
    j.ok = j.sources && open_parts(&j, folder, blocks, name, &frames);
    for (int frame = 0; j.ok && frame < frames; frame++) {
        for (int i = 0; i < count; i++)
            j.ok = j.ok && hc_weight_file_next(&j.sources[i].reader);
        j.ok = j.ok && (frame > 0 || prepare(&j, are_cut)) && combine_headers(&j);
        if (!j.ok)
            break;
        hc_write(writer, &j.header, sizeof j.header);
        hc_visit_pieces(&j.whole, false, join_piece, &j);
    }
    for (int i = 0; j.sources && i < count; i++)
        hc_file_close(&j.sources[i].reader.file);
    hc_pool_free(&j.pool);
    return j.ok;
}
