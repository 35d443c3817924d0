// The walk over the units of a group, on the engine's threads.
#ifndef HC_CONNECTIONS_NORMALIZE_UNITS_H
#define HC_CONNECTIONS_NORMALIZE_UNITS_H

#include "connections/normalize/normalize.h"

// Constrains, measures and rescales each. Says whether this rank left any as it was. Collective.
bool hc_rescale_units(hc_normalizer *normalizer, const hc_unit_rule *rule, double target);

#endif
