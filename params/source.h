// The text of a params file.
#ifndef HC_PARAMS_SOURCE_H
#define HC_PARAMS_SOURCE_H

#include "base/memory.h"

// A name that ends in .lua is a script, which is run to make the text.
bool hc_is_params_script(const char *path);
bool hc_read_params_text(const char *path, hc_buffer *text);

#endif
