// Writes the settings in effect as a params file, and as a Lua script that prints that file.
#ifndef HC_PARAMS_PRINT_H
#define HC_PARAMS_PRINT_H

#include "column/interface/column.h"

// Both append to `text`, starting with `comments`, each of whose lines must end with a newline.
bool hc_print_params(const hc_column *column, const char *comments, hc_buffer *text);
bool hc_print_lua(const hc_column *column, const char *comments, hc_buffer *text);

#endif
