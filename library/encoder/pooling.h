// Pools a code over a grid of cells, for a classifier.
#ifndef HC_LIBRARY_ENCODER_POOLING_H
#define HC_LIBRARY_ENCODER_POOLING_H

#include "base/tensor.h"

typedef enum { HC_NO_POOLING, HC_MEAN_POOLING, HC_MAX_POOLING } hc_code_pooling;

// `pooled` has the grid's shape and the code's features. Of n positions on an axis, cell i of g
// takes those from floor(i n / g) up to ceil((i + 1) n / g), so none is empty.
void hc_pool_code(hc_code_pooling pooling, const hc_tensor *code, hc_tensor *pooled);

#endif
