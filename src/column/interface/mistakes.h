// A run ends at the first mistake in its params. A column that has a list of mistakes notes each
// one there and goes on, leaving out the groups that depend on a broken one.
#ifndef HC_COLUMN_INTERFACE_MISTAKES_H
#define HC_COLUMN_INTERFACE_MISTAKES_H

#include "base/index.h"

typedef struct {
    hc_pool pool;
    hc_list messages;  // in the order found, each only once
    hc_index known;    // the messages by their text
    bool is_follow_on; // the pending error only follows from one of them
} hc_mistakes;

// Moves the pending error to the list.
void hc_mistakes_add(hc_mistakes *mistakes);

#endif
