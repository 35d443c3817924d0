#include "base/path.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

hc_path hc_path_format(const char *format, ...) {
    hc_path path;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    return path;
}

hc_path hc_path_join(const char *folder, const char *name) {
    if (folder[0] == '\0' || name[0] == '/')
        return hc_path_format("%s", name);
    bool separated = name[0] == '\0' || hc_ends_with(folder, "/");
    return hc_path_format("%s%s%s", folder, separated ? "" : "/", name);
}

hc_path hc_path_expand(const char *path) {
    const char *home = getenv("HOME");
    bool at_home = home && path[0] == '~' && (path[1] == '/' || path[1] == '\0');
    hc_path out = at_home ? hc_path_format("%s%s", home, path + 1)
                          : hc_path_format("%s", path[0] ? path : ".");
    for (size_t end = strlen(out.text); end > 1 && out.text[end - 1] == '/'; end--)
        out.text[end - 1] = '\0';
    return out;
}

hc_path hc_path_plain(const char *path) {
    hc_path plain = hc_path_format("%s", path[0] == '/' ? "/" : "");
    for (int length; *path; path += length + (path[length] == '/')) {
        length = (int)strcspn(path, "/");
        if (length > 1 || (length == 1 && path[0] != '.'))
            plain = hc_path_join(plain.text, hc_path_format("%.*s", length, path).text);
    }
    return plain;
}

hc_path hc_path_parent(const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash)
        return hc_path_format(".");
    return hc_path_format("%.*s", hc_max(1, (int)(slash - path)), path);
}

const char *hc_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool hc_has_extension(const char *path, const char *extension) {
    size_t length = strlen(path), wanted = strlen(extension);
    return length >= wanted && strcasecmp(path + length - wanted, extension) == 0;
}

bool hc_path_stays_inside(const char *path) {
    return path[0] != '\0' && path[0] != '/' && !strstr(hc_path_format("/%s/", path).text, "/../");
}
