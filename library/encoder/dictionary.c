#include "library/encoder/dictionary.h"

#include "base/error.h"

#include <string.h>

hc_geometry hc_atom_geometry(int count, hc_shape atom) {
    hc_geometry geometry = {.filters = count, .channels = atom.nf};
    for (int a = 0; a < HC_AXES; a++)
        geometry.axis[a] = hc_centred_axis(1, 1, atom.extent[a]);
    return geometry;
}

bool hc_check_atoms(const hc_dictionary *dictionary) {
    int64_t size = hc_element_size(hc_patch_shape(&dictionary->geometry));
    for (int64_t i = 0; i < dictionary->geometry.filters * size; i++)
        if (!isfinite(dictionary->atoms[i]))
            return hc_fail("atom %lld is not finite", (long long)(i / size));
    return true;
}

void hc_resize_atoms(int64_t count, const float *from, hc_shape old, float *to, hc_shape size) {
    size_t length = (size_t)hc_min(old.nx, size.nx) * (size_t)old.nf * sizeof *to;
    memset(to, 0, (size_t)(count * hc_element_size(size)) * sizeof *to);
    for (int64_t atom = 0; atom < count; atom++)
        for (int z = 0; z < hc_min(old.nz, size.nz); z++)
            for (int y = 0; y < hc_min(old.ny, size.ny); y++)
                memcpy(to + ((atom * size.nz + z) * size.ny + y) * size.nx * size.nf,
                       from + ((atom * old.nz + z) * old.ny + y) * old.nx * old.nf, length);
}

bool hc_set_stride(hc_dictionary *dictionary, hc_point stride, hc_pool *pool) {
    hc_geometry *geometry = &dictionary->geometry;
    hc_shape given = hc_patch_shape(geometry);
    geometry->filters = (int)hc_element_size(hc_cell_shape(geometry));
    for (int a = 0; a < HC_AXES; a++) {
        int step = stride.at[a], side = given.extent[a];
        if (step < 1 || (step & (step - 1)) != 0)
            return hc_fail("the stride is %d, but must be a power of two", step);
        if (step > side)
            return hc_fail("a stride of %d would leave gaps between atoms of %s", step,
                           hc_format_shape(given).text);
        geometry->axis[a] =
            hc_centred_axis(1, step, step == 1 ? side | 1 : hc_round_up(side, step));
    }
    dictionary->is_matrix = false;
    float *atoms = hc_pool_alloc(pool, hc_weight_count(geometry), sizeof *atoms);
    if (atoms)
        hc_resize_atoms(geometry->filters, dictionary->atoms, given, atoms,
                        hc_patch_shape(geometry));
    dictionary->atoms = atoms;
    return atoms != NULL;
}
