// Which layers of a resolved column are computed from which.
#ifndef HC_APP_ACCELERATE_DEPENDENCE_H
#define HC_APP_ACCELERATE_DEPENDENCE_H

#include "column/interface/conn.h"

// Whether the group's keyword is among these, which are separated by spaces.
bool hc_is_one_of(const hc_object *object, const char *keywords);
// The value of a parameter that the group has read, or else `otherwise`.
double hc_number_of(const hc_object *object, const char *param, double otherwise);
// The layer that a parameter names, or NULL.
const hc_layer *hc_layer_of(const hc_object *object, const char *param);

// Source number `index` of a layer, or NULL after the last: first the pre layers of its inputs,
// then its original and its mask.
const hc_layer *hc_source_layer(const hc_layer *layer, int index);
// Whether `cause` is the layer, or a source of it through any number of others.
bool hc_depends_on(const hc_layer *layer, const hc_layer *cause);

#endif
