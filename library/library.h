// What the functions of include/hypercol.h share.
#ifndef HC_LIBRARY_LIBRARY_H
#define HC_LIBRARY_LIBRARY_H

#include "include/hypercol.h"
#include "library/driver/driver.h"

#include <locale.h>

struct hypercol_column {
    hc_comm comm;
    hc_launch launch;
    hc_driver driver;
};

// A public function does its work between these two, which see to the log, the locale and the
// error. The second returns 0 or -1.
locale_t hc_enter_library(hc_comm comm);
int hc_leave_library(locale_t callers, bool ok);

// If the caller has passed no column, says so in hypercol_error.
bool hc_is_null(const hypercol_column *column);

// The built-in types and the caller's, which can no longer be changed afterwards.
hc_registry hc_freeze_types(hc_pool *home);

#endif
