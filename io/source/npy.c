// NumPy's .npy files, and the array of a .npz file that the key names.
#include "io/arrays/zip.h"
#include "io/source/arrays.h"

static const char *const extensions[] = {".npy", ".npz", NULL};

const hc_format hc_npy_format = HC_ARRAY_FORMAT(extensions, hc_open_numpy);

// Nothing is read ahead of a step, so the lender may change the samples between steps.
void hc_source_borrow(hc_source *source, const hc_lent_samples *lent, const char *name) {
    *source = (hc_source){&hc_npy_format, name, .is_quick = true, .lent = lent};
}
