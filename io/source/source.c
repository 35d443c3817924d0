#include "io/source/source.h"

#include "base/text.h"
#include "io/source/list.h"

#include <string.h>
#include <strings.h>

bool hc_format_takes(const hc_format *format, const char *name) {
    for (const char *const *ending = format->extensions; *ending; ending++)
        if (hc_has_extension(name, *ending))
            return true;
    return false;
}

// `gzip -k` leaves both forms of a file, and their names are neighbours.
static bool is_packed_copy(const char *name, const char *previous) {
    return hc_starts_with(name, previous) && strcasecmp(name + strlen(previous), ".gz") == 0;
}

// Hidden files are no samples: macOS leaves a ._NAME beside each file on a foreign disk.
static bool list_folder(hc_source *source, const char *folder) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_list names = {0};
    bool ok = hc_folder_list(folder, &pool, &names);
    const char *previous = "";
    HC_EACH (const char, name, names) {
        if (!ok || name[0] == '.')
            continue;
        ok = hc_format_takes(source->format, name) && !is_packed_copy(name, previous)
                 ? hc_list_add_text(&source->pool, &source->files, hc_path_join(folder, name).text)
                 : hc_list_add_text(&source->pool, &source->left_out, name);
        previous = name;
    }
    return ok &&
           (source->files.count > 0 ||
            hc_fail("%s holds no *%s files; a .txt list may name files of any ending or folder",
                    folder, source->format->extensions[0]));
}

bool hc_source_list(hc_source *source, const hc_format *format, const char *path,
                    const hc_selection *selection) {
    *source = (hc_source){format, path, .is_listed = true};
    source->per_file = hc_samples_per_file(format, selection);
    hc_path place = hc_path_expand(path);
    if (format->path_rule == HC_LIST_ONLY)
        return hc_read_list(place.text, "//", &source->pool, &source->files, NULL);
    if (format->path_rule == HC_FILE_FOLDER_OR_LIST && hc_is_folder(place.text))
        return list_folder(source, place.text);
    if (format->path_rule == HC_FILE_FOLDER_OR_LIST && hc_has_extension(place.text, ".txt"))
        return hc_read_list(place.text, NULL, &source->pool, &source->files, NULL);
    source->is_listed = false;
    return hc_list_add_text(&source->pool, &source->files, path);
}

bool hc_source_open(hc_source *source, const hc_selection *selection) {
    source->count = source->files.count * source->per_file;
    source->state = hc_pool_alloc(&source->pool, 1, source->format->state_size);
    return source->state && (!source->format->open || source->format->open(source, selection));
}

void hc_source_close(hc_source *source) {
    if (source->state && source->format->close)
        source->format->close(source);
    hc_pool_free(&source->pool);
    *source = (hc_source){0};
}
