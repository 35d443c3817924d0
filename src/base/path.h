// Paths as values. Nothing here touches the disk.
#ifndef HC_BASE_PATH_H
#define HC_BASE_PATH_H

#include "base/common.h"

enum { HC_PATH_SIZE = 4096 };

// A path that did not fit is cut at a length that the system refuses, so using it reports it.
typedef struct {
    char text[HC_PATH_SIZE + 1];
} hc_path;

hc_path hc_path_format(const char *format, ...) HC_PRINTF(1, 2);
// Either part may be empty, and an absolute name stands for itself.
hc_path hc_path_join(const char *folder, const char *name);
// Replaces a leading `~` by $HOME, drops final slashes, and turns the empty path into ".".
hc_path hc_path_expand(const char *path);
// Without "." and doubled slashes, so that equal names compare equal.
hc_path hc_path_plain(const char *path);
hc_path hc_path_parent(const char *path);
const char *hc_path_name(const char *path);
// Such as ".txt", in any letter case.
bool hc_has_extension(const char *path, const char *extension);
// Whether it names something below the folder that it is relative to.
bool hc_path_stays_inside(const char *path);

#endif
