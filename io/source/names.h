// What the names of files say about which belong together.
#ifndef HC_IO_SOURCE_NAMES_H
#define HC_IO_SOURCE_NAMES_H

#include "io/source/source.h"

// The name without the format's extension, if it has one.
hc_path hc_without_extension(const hc_format *format, const char *name);
// For two folders of equally many files. Names pair if they are equal apart from what all in their
// folder begin and end with, as case_07_t1.nii.gz and seg07.npy may be.
bool hc_check_names_pair(const hc_source *a, const hc_source *b);

#endif
