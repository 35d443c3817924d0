#include "io/weights/file.h"

#include "io/npy.h"
#include "io/weights/restore.h"

#include <string.h>

// The axes that `convert` writes for flat patches: frames, arbors, patches, nyp, nxp and nfp.
enum { SERIES_AXES = 6 };

// The chosen frame of a file, open on rank 0.
typedef struct {
    hc_weights *weights;
    hc_patch_window whole; // for weights that are not shared
    bool holds_kernels;    // those of the unit cell, rather than a patch for each pre neuron
    int frame, frames;
    hc_pvp_reader pvp;
    hc_place parts; // into which a PVP file has cut each patch of a broadcast layer; or zeros
    hc_npy_reader npy;
    hc_buffer memory;
    hc_numbers array; // the frame of a .npy file
    float *values;    // this rank's weights
    bool ok;
} weight_file;

static int64_t count_patches(const hc_weights *weights, bool as_kernels) {
    return hc_element_size(as_kernels
                               ? hc_cell_shape(&weights->geometry)
                               : hc_weights_held_by(weights, HC_ONE_PART, (hc_place){0}).shape);
}

static hc_npy_shape series_shape(const hc_weights *weights, int64_t frames, bool as_kernels) {
    hc_shape patch = hc_patch_shape(&weights->geometry);
    return (hc_npy_shape){7,
                          {frames, weights->arbors, count_patches(weights, as_kernels), patch.nz,
                           patch.ny, patch.nx, patch.nf}};
}

// The length of the array's axis of frames, or 0 if it has none.
static int64_t count_series(const hc_npy_reader *npy, const hc_weights *weights, bool as_kernels) {
    int64_t frames = npy->shape.size[0];
    bool is_series = npy->shape.axes >= SERIES_AXES && npy->shape.size[1] == weights->arbors &&
                     hc_npy_has_shape(npy, series_shape(weights, frames, as_kernels));
    return is_series ? frames : 0;
}

static bool choose_frame(weight_file *file, const char *path, int64_t frames) {
    file->frames = (int)hc_min64(frames, INT32_MAX);
    if (frames == 0 || file->frame >= frames)
        return hc_fail("%s has %d frames of weights, so there is no frame %d", path, file->frames,
                       file->frame);
    file->frame = hc_floor_mod(file->frame, file->frames);
    return true;
}

static bool open_array(weight_file *file, const char *path) {
    const hc_weights *weights = file->weights;
    hc_npy_reader *npy = &file->npy;
    if (!hc_npy_open(npy, path))
        return false;
    file->holds_kernels = !weights->per_neuron || count_series(npy, weights, true) > 0 ||
                          hc_npy_has_shape(npy, series_shape(weights, 1, true));
    int64_t frames = hc_max64(1, count_series(npy, weights, file->holds_kernels));
    hc_npy_shape wanted = series_shape(weights, frames, file->holds_kernels), plain = {5};
    memcpy(plain.size, wanted.size + 2, (size_t)plain.axes * sizeof *plain.size);
    // A refusal names the shape without frames and arbors, where that would do.
    if (!(frames * weights->arbors > 1 || hc_npy_match_shape(npy, plain)) ||
        !hc_npy_match_shape(npy, wanted))
        return false;
    return choose_frame(file, path, frames) &&
           hc_npy_read_sample(npy, file->frame, &file->memory, &file->array);
}

// PetaVision gives a broadcast layer a pixel on each rank, whose patch is that rank's part.
static bool is_cut_by_rank(weight_file *file) {
    const hc_pvp_weight_header *header = &file->pvp.weights;
    hc_shape patch = file->whole.part.shape;
    hc_place parts = {patch.nx / header->nxp, patch.ny / header->nyp, 1, 1};
    if (hc_patches_are_cut(file->weights) && patch.nz == 1 && patch.nx % header->nxp == 0 &&
        patch.ny % header->nyp == 0 && hc_place_count(parts) > 1 &&
        header->patches == (int64_t)hc_place_count(parts) * file->whole.held.shape.nf)
        file->parts = parts;
    return file->parts.x > 0;
}

static hc_box part_in_file(const weight_file *file, int index) {
    return hc_area_of((hc_domain){file->weights->post.shape}, file->parts,
                      hc_place_at(file->parts, index));
}

static bool open_pvp(weight_file *file, const char *path) {
    const hc_weights *weights = file->weights;
    hc_pvp_reader *pvp = &file->pvp;
    // What follows the frame matters only if frames are counted from the end.
    if (!hc_pvp_open(pvp, path, HC_PVP_WEIGHTS | (file->frame >= 0 ? HC_PVP_GROWING : 0)) ||
        !choose_frame(file, path, pvp->shape.nb))
        return false;
    file->holds_kernels = !weights->per_neuron || pvp->header.file_type == HC_PVP_SHARED;
    if (file->holds_kernels)
        return hc_check_kernels(pvp, weights);
    if (!is_cut_by_rank(file))
        return hc_check_patch_source(&(hc_patch_source){file->whole, pvp});
    hc_shape part = part_in_file(file, 0).shape;
    return hc_check_patch_shape(pvp, part, weights->arbors);
}

static bool assemble_patch(weight_file *file, int64_t patch, float *values) {
    const hc_patch_window *whole = &file->whole;
    float *spare = file->weights->staging + hc_piece_capacity(file->weights);
    int64_t features = whole->held.shape.nf, arbor = patch / features;
    for (int i = 0; i < hc_place_count(file->parts); i++) {
        hc_box part = part_in_file(file, i);
        int64_t stored = arbor * file->pvp.weights.patches + i * features + patch % features;
        if (!hc_pvp_read_patches(&file->pvp, file->frame, stored, 1, spare))
            return false;
        hc_copy_entries(part, part, spare, whole->part, values);
    }
    return true;
}

// Patches are numbered over all arbors.
static bool read_patches(weight_file *file, int64_t first, int64_t count, float *values) {
    int64_t size = hc_element_size(hc_patch_shape(&file->weights->geometry));
    if (file->npy.content.file.is_open) {
        hc_numbers_to_floats(file->array, first * size, count * size, values);
        return true;
    }
    if (file->parts.x == 0)
        return hc_pvp_read_patches(&file->pvp, file->frame, first, count, values);
    for (int64_t i = 0; i < count; i++)
        if (!assemble_patch(file, first + i, values + i * size))
            return false;
    return true;
}

// Gives each pre neuron of the piece a copy of the kernel that it would share.
static bool read_kernels(weight_file *file, hc_patch_piece piece) {
    const hc_weights *weights = file->weights;
    int features = file->whole.held.shape.nf;
    for (int64_t first = piece.first, end; first < piece.end; first = end) {
        hc_point pixel = hc_pixel_of(&file->whole, piece, first);
        int64_t start = (int64_t)pixel.x * features;
        int64_t kernel = hc_first_kernel(&weights->geometry, pixel) + first - start;
        end = hc_min64(piece.end, start + features);
        if (!read_patches(file, piece.arbor * count_patches(weights, true) + kernel, end - first,
                          weights->staging + (first - piece.first) * file->whole.patch_size))
            return false;
    }
    return true;
}

static void load_piece(hc_patch_piece piece, void *context) {
    weight_file *file = context;
    hc_patch_group group = hc_patch_group_of(file->weights, true);
    if (group.comm.rank == 0 && file->ok)
        file->ok = file->holds_kernels
                       ? read_kernels(file, piece)
                       : read_patches(file, hc_piece_index(piece, file->whole.held),
                                      piece.end - piece.first, file->weights->staging);
    hc_scatter_piece(&group, piece, file->values);
}

static void load_frame(hc_comm comm, weight_file *file) {
    const hc_weights *weights = file->weights;
    if (weights->per_neuron) {
        hc_visit_pieces(&file->whole, false, load_piece, file);
        return;
    }
    int64_t patches = weights->arbors * weights->kernels;
    file->ok = comm.rank > 0 || read_patches(file, 0, patches, file->values);
    hc_broadcast(comm, file->values, (size_t)(patches * weights->patch_size) * sizeof(float));
}

bool hc_load_weights(hc_comm comm, const char *path, int frame, hc_weights *weights, int *frames) {
    weight_file file = {weights, .frame = frame, .values = hc_weights_write(weights, 0)};
    if (weights->per_neuron)
        file.whole = hc_patch_group_of(weights, true).window;
    file.ok =
        hc_agree(comm, comm.rank > 0 || (hc_has_extension(path, ".npy") ? open_array(&file, path)
                                                                        : open_pvp(&file, path)));
    if (file.ok)
        load_frame(comm, &file);
    if (frames)
        *frames = file.frames;
    hc_pvp_close(&file.pvp);
    hc_npy_close(&file.npy);
    hc_buffer_free(&file.memory);
    return hc_agree(comm, file.ok);
}

// A file that cannot be opened leaves its error for the reader that follows.
bool hc_has_weight_frames(hc_comm comm, const char *path, const hc_weights *weights) {
    hc_npy_reader npy = {0};
    bool is_series = comm.rank == 0 && hc_has_extension(path, ".npy") && hc_npy_open(&npy, path) &&
                     count_series(&npy, weights, true) > 0;
    hc_npy_close(&npy);
    return hc_any(comm, is_series) || hc_has_extension(path, ".pvp");
}
