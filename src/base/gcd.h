// The greatest common divisor of two numbers that are not negative.
#ifndef HC_BASE_GCD_H
#define HC_BASE_GCD_H

#include <stdint.h>

static inline int64_t hc_gcd(int64_t a, int64_t b) {
    return b == 0 ? a : hc_gcd(b, a % b);
}

#endif
