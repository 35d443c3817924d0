// A run ends at the first mistake in its params. A column that has a list of mistakes notes each
// one there and goes on, leaving out the groups that depend on a broken one.
#ifndef HC_COLUMN_INTERFACE_MISTAKES_H
#define HC_COLUMN_INTERFACE_MISTAKES_H

#include "base/index.h"
#include "column/interface/object.h"

typedef struct {
    hc_pool pool;
    hc_list messages;  // each only once
    hc_index known;    // the same
    bool is_follow_on; // the pending error only follows from one of them
} hc_mistakes;

// Moves the pending error to the list.
void hc_mistakes_add(hc_mistakes *mistakes);
// The same for an error of this object, which is then broken. False if its column has no list, and
// so the caller must stop.
bool hc_note_mistake(hc_object *object);
// Fails for the sake of a broken object, with an error that will not be listed.
bool hc_fail_after(const hc_object *broken);
bool hc_has_broken_groups(const hc_column *column);
// After reading: breaks all that name this broken group, directly or through others.
void hc_spread_breakage(hc_object *broken);

#endif
