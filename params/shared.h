// Files that rank 0 reads for all. Both functions are collective.
#ifndef HC_PARAMS_SHARED_H
#define HC_PARAMS_SHARED_H

#include "params/options.h"

// A command line: perhaps a config file, and then flags.
bool hc_read_options(hc_comm world, hc_options *options, int count, char **arguments);
bool hc_read_shared_params(hc_comm world, const hc_options *options, hc_buffer *text);

#endif
