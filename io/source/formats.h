// The table of data formats. An input layer's type names its format; a subcommand goes by the path.
#ifndef HC_IO_SOURCE_FORMATS_H
#define HC_IO_SOURCE_FORMATS_H

#include "io/source/source.h"

#define FORMAT(name) extern const hc_format name;
#include "io/source/formats.def"
#undef FORMAT

extern const char *const hc_picture_extensions[];

// By the extension of the file, or of the first one in the folder or list. NULL, with an error, if
// no format takes the path.
const hc_format *hc_format_of(const char *path);
// Whether it is one of arrays or pictures, whose folders have a file for each sample.
bool hc_is_format_of_files(const hc_format *format);
// Like hc_source_list, for such files in a folder and all its subfolders. It finds their format.
bool hc_source_list_tree(hc_source *source, const char *folder);

#endif
