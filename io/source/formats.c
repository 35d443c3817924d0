#include "io/source/formats.h"

#define FORMAT(name) &(name),
static const hc_format *const formats[] = {
#include "io/source/formats.def"
};

static bool takes_path(const hc_format *format, const char *path) {
    if (format->path_rule == HC_LIST_ONLY && !hc_has_extension(path, ".txt"))
        return false;
    hc_source source;
    bool takes = hc_source_list(&source, format, path, &(hc_selection){0}) &&
                 source.files.count > 0 && hc_format_takes(format, source.files.items[0]);
    hc_source_close(&source);
    hc_error_clear();
    return takes;
}

const hc_format *hc_format_of(const char *path) {
    for (int i = 0; i < HC_COUNT(formats); i++)
        if (takes_path(formats[i], path))
            return formats[i];
    hc_error_set("%s is no data file with a known extension, nor a folder or .txt list of such",
                 path);
    return NULL;
}
