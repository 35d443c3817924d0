#include "io/source/formats.h"

#include <string.h>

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

bool hc_is_format_of_files(const hc_format *format) {
    return format && (format->open_array || format->extensions == hc_picture_extensions);
}

// The first file that can be read says which format all have.
bool hc_source_list_tree(hc_source *source, const char *folder) {
    *source = (hc_source){.path = folder, .is_listed = true, .per_file = 1};
    hc_list names = {0};
    bool ok = hc_folder_list_files(hc_path_expand(folder).text, &source->pool, &names);
    HC_EACH (const char, name, names) {
        hc_path path = hc_path_join(hc_path_expand(folder).text, name);
        if (!ok || name[0] == '.' || strstr(name, "/.") || hc_has_extension(name, ".txt"))
            continue;
        if (!hc_is_format_of_files(source->format)) {
            source->format = hc_format_of(path.text);
            hc_error_clear();
        }
        bool is_taken =
            hc_is_format_of_files(source->format) && hc_format_takes(source->format, name);
        ok = hc_list_add_text(&source->pool, is_taken ? &source->files : &source->left_out,
                              path.text);
    }
    return ok && (source->files.count > 0 ||
                  hc_fail("%s holds no .npy, .npz, HDF5 or NIfTI files, and no pictures", folder));
}

const hc_format *hc_format_of(const char *path) {
    for (int i = 0; i < HC_COUNT(formats); i++)
        if (takes_path(formats[i], path))
            return formats[i];
    hc_error_set("%s is no data file with a known extension, nor a folder or .txt list of such",
                 path);
    return NULL;
}
