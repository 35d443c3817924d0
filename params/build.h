// Builds a column from the text of a params file.
#ifndef HC_PARAMS_BUILD_H
#define HC_PARAMS_BUILD_H

#include "column/column.h"
#include "params/options.h"

#define HC_INSTANCE_NAME "instance_%d"

typedef struct {
    const char *text;
    const hc_options *options;
    hc_registry registry;
    int run;               // of the sweeps
    uint32_t default_seed; // for a file that gives none; the same on all ranks
    int instance;          // with -instances and no sweep, it has a seed and folders of its own
    hc_mistakes *mistakes; // if given, it gets all that can be found, and no error is left
} hc_recipe;

// Returns a resolved column, and the number of runs that the file asks for. Not collective.
hc_column *hc_build_column(hc_recipe recipe, int *runs);

#endif
