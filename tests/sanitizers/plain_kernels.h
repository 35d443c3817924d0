// Goes before the kernels in a sanitized build. With a check at each access, their unrolled and
// specialised copies would take many minutes to compile.
#include "kernels/simd/vector.h"

#undef KERNEL_INLINE
#undef UNROLLED
#define KERNEL_INLINE static inline
#define UNROLLED
