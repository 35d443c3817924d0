// What the types of normaliser share. A type says what it measures of a unit (units.h), and what
// follows from that.
#ifndef HC_CONNECTIONS_NORMALIZE_NORMALIZE_H
#define HC_CONNECTIONS_NORMALIZE_NORMALIZE_H

#include "connections/normalize/units.h"

// The second table includes the first, and adds what happens before a unit is measured.
extern const hc_param hc_normalizer_params[], hc_constrained_normalizer_params[];

bool hc_normalizer_check(hc_method *method, hc_object *owner);
// Normalises the owner's group if that is due, and at most once in a step. Collective.
bool hc_normalize(hc_method *method, hc_object *owner);

#define HC_NORMALIZED_BY(sizing)                                                                   \
    .method.check = hc_normalizer_check, .method.apply = hc_normalize, .size_of = (sizing)

#endif
