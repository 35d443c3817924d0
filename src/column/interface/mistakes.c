#include "column/interface/mistakes.h"

#include "base/error.h"

void hc_mistakes_add(hc_mistakes *mistakes) {
    bool is_new = !mistakes->is_follow_on && hc_error_pending() &&
                  !hc_index_find(&mistakes->known, hc_error_message());
    char *kept = is_new ? hc_pool_format(&mistakes->pool, "%s", hc_error_message()) : NULL;
    if (kept && hc_index_add(&mistakes->pool, &mistakes->known, kept, kept))
        hc_list_add(&mistakes->pool, &mistakes->messages, kept);
    mistakes->is_follow_on = false;
    hc_error_clear();
}
