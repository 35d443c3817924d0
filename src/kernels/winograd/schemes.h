// The matrices of Winograd's schemes F(outputs, taps), each with a row for every point.
//
// They follow from evaluating polynomials at 0, at pairs of opposite points, and at infinity. A
// point's row for the inputs is the polynomial that is 0 at all other points. Its rows for outputs
// and taps are its powers, the latter divided by that polynomial's value at the point itself.
#ifndef HC_KERNELS_WINOGRAD_SCHEMES_H
#define HC_KERNELS_WINOGRAD_SCHEMES_H

#include "kernels/winograd/interface.h"

enum { MOST_POINTS = 9 };

typedef float scheme_matrix[MOST_POINTS][MOST_POINTS];

typedef struct {
    int pairs; // they are the points from 1 on
    scheme_matrix inputs, taps, outputs;
} scheme_matrices;

// clang-format off
#define SQUARE(p) ((p) * (p))
#define POWERS(p, divisor) \
    {1 / (divisor), (p) / (divisor), SQUARE(p) / (divisor), (p) * SQUARE(p) / (divisor), \
     SQUARE(SQUARE(p)) / (divisor)}

// Six points. These are several times more accurate than the textbook's 1 and 2, and their powers
// are exact in a float. ROW gets a point, and the square of the other pair.
#define NEAR 0.625
#define FAR 1.5
#define TWO_PAIRS(ROW) \
    ROW(NEAR, SQUARE(FAR)), ROW(-NEAR, SQUARE(FAR)), ROW(FAR, SQUARE(NEAR)), ROW(-FAR, SQUARE(NEAR))
#define SUM_6 (SQUARE(NEAR) + SQUARE(FAR))
#define PRODUCT_6 SQUARE(NEAR * FAR)
#define DIVISOR_6(p, other) (2 * SQUARE(p) * (SQUARE(p) - (other)))
#define INPUTS_6(p, other) {0, -(p) * (other), -(other), p, 1}
#define TAPS_6(p, other) POWERS(p, DIVISOR_6(p, other))
#define OUTPUTS_6(p, other) POWERS(p, 1.0)
#define FIVE_INPUT_ROWS {PRODUCT_6, 0, -SUM_6, 0, 1}, TWO_PAIRS(INPUTS_6)
#define SIX_POINTS(outputs, taps) \
    {2, {FIVE_INPUT_ROWS, {0, PRODUCT_6, 0, -SUM_6, 0, 1}}, \
        {{1 / PRODUCT_6}, TWO_PAIRS(TAPS_6), {[(taps) - 1] = 1}}, \
        {{1}, TWO_PAIRS(OUTPUTS_6), {[(outputs) - 1] = 1}}}

// Eight points. ROW gets a point, and the sum and the product of the other pairs' squares.
#define THREE_PAIRS(ROW) \
    ROW(1.0, 4.25, 1.0), ROW(-1.0, 4.25, 1.0), ROW(0.5, 5.0, 4.0), ROW(-0.5, 5.0, 4.0), \
    ROW(2.0, 1.25, 0.25), ROW(-2.0, 1.25, 0.25)
#define INPUTS_8(p, sum, product) {0, (p) * (product), product, -(p) * (sum), -(sum), p, 1}
#define TAPS_8(p, sum, product) \
    POWERS(p, 2 * SQUARE(p) * (SQUARE(p) * (SQUARE(p) - (sum)) + (product)))
#define OUTPUTS_8(p, sum, product) POWERS(p, 1.0)

// With a stride of 2, the outer two of three taps meet one phase of the larger side, by F(4,2) at
// five points. The middle tap meets the other phase directly, at four more.
#define SPACED_INPUTS(p, other) {0, 0, -(p) * (other), 0, -(other), 0, p, 0, 1}
#define SPACED_TAPS(p, other) {1 / DIVISOR_6(p, other), 0, (p) / DIVISOR_6(p, other)}
#define EVEN_OUTPUTS(p, other) {1, 0, p, 0, SQUARE(p), 0, (p) * SQUARE(p)}
#define ODD_OUTPUTS(p, other) {0, 1, 0, p, 0, SQUARE(p), 0, (p) * SQUARE(p)}
#define DIRECT(first, step) \
    {[first] = 1}, {[(first) + (step)] = 1}, {[(first) + 2 * (step)] = 1}, {[(first) + 3 * (step)] = 1}
#define PHASE_TAPS {{1 / PRODUCT_6}, TWO_PAIRS(SPACED_TAPS), DIRECT(1, 0)}

static const scheme_matrices one_tap = {0, {{1}}, {{1}}, {{1}}};
static const scheme_matrices f_2_3 = {
    1, {{-1, 0, 1}, {0, 1, 1}, {0, -1, 1}, {0, -1, 0, 1}},
       {{-1}, POWERS(1, 2.0), POWERS(-1, 2.0), {0, 0, 1}},
       {{1}, {1, 1}, {1, -1}, {0, 1}}};
static const scheme_matrices f_4_3 = SIX_POINTS(4, 3), f_2_5 = SIX_POINTS(2, 5);
static const scheme_matrices f_4_5 = {
    3, {{-1, 0, 5.25, 0, -5.25, 0, 1}, THREE_PAIRS(INPUTS_8), {0, -1, 0, 5.25, 0, -5.25, 0, 1}},
       {{-1}, THREE_PAIRS(TAPS_8), {[4] = 1}},
       {{1}, THREE_PAIRS(OUTPUTS_8), {[3] = 1}}};
static const scheme_matrices strided = {
    2, {{PRODUCT_6, 0, 0, 0, -SUM_6, 0, 0, 0, 1}, TWO_PAIRS(SPACED_INPUTS), DIRECT(1, 2)},
       PHASE_TAPS, {{1}, TWO_PAIRS(OUTPUTS_6), DIRECT(0, 1)}};
static const scheme_matrices transposed_even = {
    2, {FIVE_INPUT_ROWS, DIRECT(1, 1)}, PHASE_TAPS, {{1}, TWO_PAIRS(EVEN_OUTPUTS), DIRECT(1, 2)}};
static const scheme_matrices transposed_odd = {
    2, {FIVE_INPUT_ROWS, DIRECT(0, 1)}, PHASE_TAPS, {{0, 1}, TWO_PAIRS(ODD_OUTPUTS), DIRECT(0, 2)}};

// The matrices, and the fields of hc_scheme_shape.
#define FOR_EACH_SCHEME(DO) \
    DO(one_tap,         1, 1, 1, 1, 1, 0, 1) \
    DO(f_4_3,           3, 6, 6, 4, 4, 0, 2.2F) \
    DO(f_2_3,           3, 4, 4, 2, 2, 0, 1.3F) \
    DO(f_2_5,           5, 6, 6, 2, 2, 0, 2.3F) \
    DO(f_4_5,           5, 8, 8, 4, 4, 0, 4.4F) \
    DO(strided,         3, 9, 9, 4, 8, 0, 2) \
    DO(transposed_even, 3, 5, 9, 8, 4, 0, 2) \
    DO(transposed_odd,  3, 5, 9, 8, 4, 1, 2)
// clang-format on

#endif
