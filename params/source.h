// The text of a params file.
#ifndef HC_PARAMS_SOURCE_H
#define HC_PARAMS_SOURCE_H

#include "base/memory.h"

bool hc_read_params_text(const char *path, hc_buffer *text);

#endif
