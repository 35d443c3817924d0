// Reads a text file of any length, line by line.
#ifndef HC_IO_LINES_H
#define HC_IO_LINES_H

#include "base/file.h"

typedef struct {
    hc_file file;
    int64_t number; // of the last line, from 1
    bool is_whole;  // it ended with a newline
    int64_t offset; // of what has not been read
    size_t start, end;
    char buffer[1 << 16];
} hc_lines;

// Close `file` even if this fails.
bool hc_lines_open(hc_lines *lines, const char *path);
// Trimmed, and valid until the next call. NULL at the end, and with an error pending on a failure.
char *hc_lines_next(hc_lines *lines);

#endif
