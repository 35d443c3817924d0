// `hypercol accelerate`: rewrites a column's soft-threshold LCA loops for SparseCodeLayer.
#ifndef HC_APP_ACCELERATE_ACCELERATE_H
#define HC_APP_ACCELERATE_ACCELERATE_H

#include "column/interface/column.h"
#include "params/document.h"

// Fills a document, whose `pool` is set, with the converted settings of a resolved column. The
// document points into the column. Appends a line to `notes` for each change that a user should
// know of. If the column cannot be converted, returns false with the reasons in `refusals`.
bool hc_accelerate(const hc_column *old, hc_document *document, hc_buffer *notes,
                   hc_mistakes *refusals);
// Whether hc_accelerate would succeed.
bool hc_can_accelerate(const hc_column *old);

#endif
