// Gets the text of the params: from a file, or by running a Lua script (see lua/host.lua).
#ifndef HC_PARAMS_SOURCE_H
#define HC_PARAMS_SOURCE_H

#include "params/options.h"

// A name that ends in .lua is a script, which is run to make the text.
bool hc_is_params_script(const char *path);
// Reads the options' params file, or runs it with their script arguments.
bool hc_read_params_text(const hc_options *options, hc_buffer *text);

#endif
