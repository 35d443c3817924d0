// What the names of files say about which belong together.
#ifndef HC_IO_SOURCE_NAMES_H
#define HC_IO_SOURCE_NAMES_H

#include "io/source/source.h"

// The name without the format's extension, if it has one.
hc_path hc_without_extension(const hc_format *format, const char *name);
// For two sources whose samples go together in their order. Refuses two folders unless their names
// are equal apart from what all in a folder begin and end with, as case_07_t1.nii.gz and seg07.npy
// may be. Warns if one file goes with a folder that has s10 before s2.
bool hc_check_order(const hc_source *a, const hc_source *b);

#endif
