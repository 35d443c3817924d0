// Sums of doubles that have the same bytes in any order, over any threads and ranks.
//
// A sum is a fixed-point number that spans the whole range of a double, so adding never rounds
// (Kulisch's accumulator). Its digits have 32 bits in words of 64, which defers the carries for
// 2^30 terms.
#ifndef HC_MPI_EXACT_SUM_H
#define HC_MPI_EXACT_SUM_H

#include "mpi/comm.h"

enum { HC_EXACT_DIGITS = 68 };

// It starts as zeros.
typedef struct {
    int64_t digits[HC_EXACT_DIGITS];
    int64_t terms_not_finite;
} hc_exact_sum;

void hc_exact_add(hc_exact_sum *sum, double term);
void hc_exact_merge(hc_exact_sum *sum, const hc_exact_sum *other);
// Collective. Replaces each sum, on all ranks, by that of all ranks.
void hc_reduce_exact(hc_comm comm, hc_exact_sum *sums, int count);
// NaN if a term was not finite.
double hc_exact_value(const hc_exact_sum *sum);

#endif
