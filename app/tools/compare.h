// Compares PVP files, text files with numbers in them, and folders of both, such as checkpoints.
#ifndef HC_APP_TOOLS_COMPARE_H
#define HC_APP_TOOLS_COMPARE_H

#include "base/common.h"

typedef struct {
    // Two numbers agree if |a - b| <= absolute + relative max(|a|, |b|), or if both are NaN.
    double absolute, relative;
    // The findings, which add up.
    int64_t files, differing;
    double largest; // difference
} hc_comparison;

// Logs a line for each file that differs. False only if something could not be read.
bool hc_compare(const char *a, const char *b, hc_comparison *comparison);

#endif
