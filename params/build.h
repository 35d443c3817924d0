// Builds a column from the text of a params file.
#ifndef HC_PARAMS_BUILD_H
#define HC_PARAMS_BUILD_H

#include "column/interface/column.h"
#include "params/document.h"
#include "params/options.h"

// The subfolder of each column that -instances makes.
#define HC_INSTANCE_NAME "instance_%d"

// All that decides a column. The same specification always builds the same column.
typedef struct {
    const char *text; // of the params
    const hc_options *options;
    hc_registry registry;      // the types that the params may name
    int run;                   // which of the sweeps' values to take, from 0
    uint32_t default_seed;     // for a file that gives none; the same on all ranks
    int instance;              // with -instances and no sweep, selects the seed and the subfolders
    hc_mistakes *mistakes;     // if given, collects every mistake, in place of the first error
    const hc_document *parsed; // the text as a document, or NULL if each build parses it
} hc_column_spec;

// Parses the text once for all builds, or a sweep's cost would be quadratic in its values. The pool
// must outlast the columns.
bool hc_parse_spec(hc_column_spec *spec, hc_pool *pool);
// Applies overrides, translates old names, reads the groups and resolves them. Returns NULL if that
// fails. `runs`, unless it is NULL, gets the length of the sweeps, or 1. Not collective.
hc_column *hc_build_column(hc_column_spec spec, int *runs);

#endif
