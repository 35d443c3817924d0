// Text files with a name on each line.
#ifndef HC_IO_SOURCE_LIST_H
#define HC_IO_SOURCE_LIST_H

#include "base/memory.h"

// Appends the lines without the white space around them. Empty lines are skipped, and so are those
// that begin with `comment`, unless that is NULL. Sets `is_untidy`, unless that is NULL, if
// anything but the newlines has been dropped.
bool hc_read_list(const char *path, const char *comment, hc_pool *pool, hc_list *lines,
                  bool *is_untidy);

#endif
