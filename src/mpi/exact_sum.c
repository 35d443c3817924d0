#include "mpi/exact_sum.h"

#include <math.h>
#include <string.h>

// The lowest bit of digit 0 is that of the smallest denormal.
enum { DIGIT_BITS = 32, FRACTION_BITS = 52, LOWEST_EXPONENT = -1074, NOT_FINITE = 0x7FF };

static const int64_t BASE = (int64_t)1 << DIGIT_BITS;

void hc_exact_add(hc_exact_sum *sum, double term) {
    uint64_t bits;
    memcpy(&bits, &term, sizeof bits);
    int exponent = (int)(bits >> FRACTION_BITS & NOT_FINITE);
    if (exponent == NOT_FINITE) {
        sum->terms_not_finite++;
        return;
    }
    uint64_t one = (uint64_t)1 << FRACTION_BITS;
    uint64_t significand = bits % one + (exponent > 0 ? one : 0);
    int place = hc_max(0, exponent - 1), shift = place % DIGIT_BITS;
    uint64_t high = significand >> (DIGIT_BITS - shift);
    int64_t *digit = sum->digits + place / DIGIT_BITS, sign = term < 0 ? -1 : 1;
    digit[0] += sign * (uint32_t)(significand << shift);
    digit[1] += sign * (uint32_t)high;
    digit[2] += sign * (int64_t)(high >> DIGIT_BITS);
}

void hc_exact_merge(hc_exact_sum *sum, const hc_exact_sum *other) {
    for (int i = 0; i < HC_EXACT_DIGITS; i++)
        sum->digits[i] += other->digits[i];
    sum->terms_not_finite += other->terms_not_finite;
}

void hc_reduce_exact(hc_comm comm, hc_exact_sum *sums, int count) {
    hc_sum_integers(comm, (int64_t *)sums, (int64_t)(count * sizeof *sums / sizeof(int64_t)));
}

// After the carries each digit is smaller than half the base, so adding them up cancels nothing.
double hc_exact_value(const hc_exact_sum *sum) {
    double value = sum->terms_not_finite > 0 ? NAN : 0;
    int64_t carry = 0;
    for (int i = 0; i < HC_EXACT_DIGITS; i++) {
        int64_t total = sum->digits[i] + carry;
        if (total == 0) {
            carry = 0;
            continue;
        }
        int64_t digit = (int32_t)(uint32_t)total;
        carry = (total - digit) / BASE;
        value += ldexp((double)digit, LOWEST_EXPONENT + i * DIGIT_BITS);
    }
    return value;
}
