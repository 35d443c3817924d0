// A run's record of the settings in effect: pv.params and pv.params.lua, in each block's output.
#ifndef HC_LIBRARY_DRIVER_PRINTED_PARAMS_H
#define HC_LIBRARY_DRIVER_PRINTED_PARAMS_H

#include "library/driver/driver.h"

// The name gets an ending where the file would replace an input, or a dry run's a real run's.
hc_path hc_printed_params_path(const hc_driver *d);
// Both are collective. The first fills the driver's two texts, and the second writes them.
bool hc_print_settings(hc_driver *d);
bool hc_write_printed_params(const hc_driver *d);

#endif
