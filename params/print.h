// Writes the settings in effect as a params file, and as a Lua script that prints that file.
#ifndef HC_PARAMS_PRINT_H
#define HC_PARAMS_PRINT_H

#include "column/interface/column.h"
#include "params/document.h"

// These append to `text`, starting with `comments`, each of whose lines must end with a newline.
bool hc_print_params(const hc_column *column, const char *comments, hc_buffer *text);
bool hc_print_lua(const hc_column *column, const char *comments, hc_buffer *text);
// Prints only what the document holds, with its sweeps. The types tell which numbers are flags.
bool hc_print_document(const hc_document *document, hc_registry registry, const char *comments,
                       hc_buffer *text);
// Appends any text as a string of the params language.
bool hc_print_string(const char *word, hc_buffer *text);

#endif
