// Chooses the kernel table for this CPU, and the kernel for a connection.
#include "kernels/kernels.h"

#include "base/error.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#if defined(__aarch64__) && defined(__linux__)
#define MAY_HAVE_SVE
#include <sys/prctl.h>
#endif

extern const hc_kernels hc_kernels_portable, hc_kernels_avx2, hc_kernels_avx512, hc_kernels_neon,
    hc_kernels_sve128, hc_kernels_sve256, hc_kernels_sve512;

const hc_kernels *const *hc_kernels_available(void) {
    static const hc_kernels *tables[4];
    const hc_kernels **next = tables;
#if defined(__x86_64__)
    // These also ask whether the operating system saves the wide registers.
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi");
    if (has_avx2 && __builtin_cpu_supports("avx512f"))
        *next++ = &hc_kernels_avx512;
    if (has_avx2)
        *next++ = &hc_kernels_avx2;
#elif defined(MAY_HAVE_SVE)
    int answer = prctl(PR_SVE_GET_VL), bits = answer < 0 ? 0 : 8 * (answer & PR_SVE_VL_LEN_MASK);
    if (bits == 256 || bits == 512)
        *next++ = bits == 256 ? &hc_kernels_sve256 : &hc_kernels_sve512;
    *next++ = &hc_kernels_neon;
    if (bits == 128)
        *next++ = &hc_kernels_sve128;
#elif defined(__aarch64__)
    *next++ = &hc_kernels_neon;
#endif
    *next = &hc_kernels_portable;
    return tables;
}

const hc_kernels *hc_kernels_choose(void) {
    const char *wanted = getenv("HYPERCOL_KERNELS");
    const hc_kernels *const *tables = hc_kernels_available();
    for (int i = 0; tables[i]; i++)
        if (hc_is_empty(wanted) || strcmp(wanted, tables[i]->name) == 0)
            return tables[i];
    hc_buffer names = {0};
    for (int i = 0; tables[i]; i++)
        hc_buffer_format(&names, "%s%s", i ? ", " : "", tables[i]->name);
    hc_error_set("HYPERCOL_KERNELS is \"%s\", but this CPU runs only: %s", wanted,
                 hc_buffer_text(&names));
    hc_buffer_free(&names);
    return NULL;
}

// Both costs are rough cycle counts for one pre pixel. Gather wastes the lanes that the post
// features leave empty; scatter fills them, but loads a vector of weights for every product and
// pays for finding the non-zero inputs and for adding each row of the patch to the output.
bool hc_gather_is_faster(const hc_kernels *kernels, const hc_geometry *geometry, double density) {
    hc_shape patch = hc_patch_shape(geometry);
    double rows = (double)patch.nz * patch.ny;
    double patch_vectors = (double)hc_element_size(patch) / kernels->lanes;
    double gather =
        0.6 * geometry->pre_features * rows * patch.nx * hc_ceil_div(patch.nf, kernels->lanes);
    double scatter = 40 + 4 * rows + 2 * patch_vectors +
                     density * geometry->pre_features * (4 + 1.5 * patch_vectors);
    return gather <= scatter;
}
