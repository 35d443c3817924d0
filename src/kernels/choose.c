// Chooses the kernel table for this CPU.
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
