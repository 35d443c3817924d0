// Reads a config file, whose lines are PetaVision's `Key:value` and INI's `Key = value` in any
// mixture.
#ifndef HC_PARAMS_CONFIG_H
#define HC_PARAMS_CONFIG_H

#include "params/options.h"

// Sets the options that the text gives, and cuts the text up. `file` is its name, for messages.
// Flags override a config file, so they are read after it.
bool hc_parse_config(hc_options *options, const char *file, char *text);

#endif
