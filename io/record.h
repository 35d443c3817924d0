// Lines of the form "key 1 2 3", as in manifests and output info. These leave no error message.
#ifndef HC_IO_RECORD_H
#define HC_IO_RECORD_H

#include "mpi/grid.h"

// If the line at *cursor is the key and `count` integers, reads them and moves to the next line.
bool hc_take_record(char **cursor, const char *key, int base, int count, int64_t *numbers);
// The same for three counts, each at least 1.
bool hc_take_place(char **cursor, const char *key, hc_place *place);
// Its line has x, y and b, and then z unless that is 1.
bool hc_put_place(hc_buffer *text, const char *key, hc_place place);

#endif
