// Prints the GFLOP/s that all threads together reach with nothing but fused multiply-adds, in the
// widest vectors of the CPU that it is compiled for.
#include "base/clock.h"
#include "kernels/simd/vector.h"

#include <math.h>
#include <stdio.h>

enum { CHAINS = 12, ROUNDS = 1 << 22, ATTEMPTS = 20 };

static float multiply_and_add(float factor) {
    vec sum[CHAINS], all = vec_all(factor), total = vec_all(0);
    UNROLLED for (int i = 0; i < CHAINS; i++) sum[i] = vec_all((float)i);
    for (int round = 0; round < ROUNDS; round++) {
        UNROLLED for (int i = 0; i < CHAINS; i++) sum[i] = vec_fma(sum[i], all, all);
    }
    UNROLLED for (int i = 0; i < CHAINS; i++) total += sum[i];
    return total[0];
}

int main(void) {
    volatile float factor = 0.5F;
    double best = 0;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        double start = hc_seconds(), operations = 0;
#pragma omp parallel reduction(+ : operations)
        operations += isfinite(multiply_and_add(factor)) * 2.0 * LANES * CHAINS * ROUNDS;
        best = fmax(best, operations / (hc_seconds() - start));
    }
    printf("%.1f\n", best / 1e9);
    return 0;
}
