// Connections that are normalised together, by the method of the group's head.
#ifndef HC_CONNECTIONS_NORMALIZE_GROUP_H
#define HC_CONNECTIONS_NORMALIZE_GROUP_H

#include "connections/normalize/units.h"
#include "connections/weighted.h"

// Adds a connection to the units of a normaliser.
bool hc_normalizer_add(hc_normalizer *normalizer, hc_conn *conn);
// Checks and joins those members and heads, of the owner's group, that have resolved by now.
bool hc_join_group(hc_object *owner);

// The state flags for a connection's own weights, and for anything of their shape.
unsigned hc_weighted_storage(const hc_weighted_conn *self, bool compressed);

#endif
