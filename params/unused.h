// Finds the settings that were given but change nothing: misspelt, never read, or read to no
// effect.
#ifndef HC_PARAMS_UNUSED_H
#define HC_PARAMS_UNUSED_H

#include "column/interface/column.h"
#include "params/document.h"

// Warns of them, once the column's groups have been read from the document. With
// errorOnUnusedParam, fails instead for those that were never read.
bool hc_check_unused(const hc_column *column, hc_document *document, hc_registry registry);

#endif
