// Builds a column from the text of a params file.
#ifndef HC_PARAMS_BUILD_H
#define HC_PARAMS_BUILD_H

#include "column/interface/column.h"
#include "params/document.h"
#include "params/options.h"

#define HC_INSTANCE_NAME "instance_%d"

typedef struct {
    const char *text;
    const hc_options *options;
    hc_registry registry;
    int run;                   // of the sweeps
    uint32_t default_seed;     // for a file that gives none; the same on all ranks
    int instance;              // with -instances and no sweep, it has a seed and folders of its own
    hc_mistakes *mistakes;     // if given, it gets all that can be found, and no error is left
    const hc_document *parsed; // of the text, or NULL
} hc_recipe;

// Parses the text once for all builds, or a sweep's cost would be quadratic in its values. The pool
// must outlast the columns.
bool hc_parse_recipe(hc_recipe *recipe, hc_pool *pool);
// Returns a resolved column, and the number of runs that the file asks for. Not collective.
hc_column *hc_build_column(hc_recipe recipe, int *runs);

#endif
