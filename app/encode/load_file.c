// A dictionary from a file that holds only atoms.
#include "app/encode/load.h"

#include "base/error.h"
#include "io/npy.h"
#include "library/frames/frames.h"

static float *make_room(hc_loaded_dictionary *loaded, int count, hc_shape patch) {
    hc_geometry *geometry = &loaded->dictionary.geometry;
    *geometry = hc_atom_geometry(count, patch);
    loaded->takes_volumes |= patch.nz > 1;
    float *atoms = hc_pool_alloc(loaded->pool, hc_weight_count(geometry), sizeof(float));
    loaded->dictionary.atoms = atoms;
    return atoms;
}

static bool check_frames(const hc_frames *frames) {
    const char *path = frames->path.text;
    if (!frames->holds_weights)
        return hc_fail("%s holds a layer's activity, and a dictionary is a connection's weights",
                       path);
    if (frames->count == 0)
        return hc_fail("%s has no frame of weights yet", path);
    const hc_pvp_header *header = &frames->header.base;
    if (header->file_type == HC_PVP_NONSHARED && header->nx * (int64_t)header->ny > 1)
        return hc_fail("%s holds weights that are not shared, which are no dictionary", path);
    return header->num_records == 1 ||
           hc_fail("%s has %d arbors, but a dictionary has one", path, header->num_records);
}

static bool load_pvp(const char *path, hc_loaded_dictionary *loaded) {
    hc_frames frames;
    bool ok = hc_frames_open(&frames, path, true) && check_frames(&frames);
    float *atoms = ok ? make_room(loaded, frames.header.patches, frames.shape) : NULL;
    ok = atoms && hc_pvp_read_values(frames.parts, frames.count - 1, 0, frames.size, atoms);
    loaded->dictionary.is_matrix = frames.header.base.file_type == HC_PVP_NONSHARED;
    if (ok)
        loaded->file = frames.parts->file.path;
    hc_frames_close(&frames);
    return ok;
}

// From six axes on, the first two are frames and arbors, as `hypercol convert` writes them.
static bool interpret(hc_npy_reader *npy, int *count, hc_shape *patch) {
    hc_npy_shape shape = npy->shape;
    int skipped = shape.axes >= 6 ? 2 : 0, axes = shape.axes - skipped - 1;
    bool fits = axes >= 1 && axes <= 4 && (skipped == 0 || shape.size[1] == 1);
    for (int a = 0; a < shape.axes; a++)
        fits = fits && shape.size[a] >= 1 && shape.size[a] <= INT32_MAX;
    if (!fits)
        return hc_fail("%s is no dictionary, whose shape is (atoms, features), (atoms, ny, nx) or "
                       "(atoms, [nz,] ny, nx, features)",
                       npy->content.file.path.text);
    *count = (int)shape.size[skipped];
    *patch = hc_npy_trailing_shape(shape, axes);
    return hc_npy_match_shape(
        npy,
        (hc_npy_shape){6, {HC_NPY_ANY_SIZE, *count, patch->nz, patch->ny, patch->nx, patch->nf}});
}

static bool load_array(const char *path, hc_loaded_dictionary *loaded) {
    hc_npy_reader npy;
    HC_SCOPED(hc_buffer) memory = {0};
    hc_numbers numbers;
    hc_shape patch;
    int count;
    bool ok = hc_npy_open(&npy, path);
    loaded->dictionary.is_matrix = npy.shape.axes == 2;
    ok = ok && interpret(&npy, &count, &patch) &&
         hc_npy_read_sample(&npy, npy.shape.size[0] - 1, &memory, &numbers);
    float *atoms = ok ? make_room(loaded, count, patch) : NULL;
    if (atoms)
        hc_numbers_to_floats(numbers, 0, numbers.count, atoms);
    hc_npy_close(&npy);
    return atoms != NULL;
}

bool hc_load_atoms(const char *path, hc_loaded_dictionary *loaded) {
    loaded->file = hc_path_format("%s", path);
    if (!(hc_has_extension(path, ".npy") ? load_array(path, loaded) : load_pvp(path, loaded)))
        return false;
    return hc_check_atoms(&loaded->dictionary) || hc_fail_in("%s: ", path);
}
