#include "io/arrays/array_file.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

enum { MOST_NAMED = 8, LONGEST_SHOWN = 40 };

bool hc_array_read(hc_array_file *array, const hc_slab *slab, char *bytes) {
    return array->read ? array->read(array, slab, bytes)
                       : hc_npy_read_slab(&array->stored, slab, bytes);
}

void hc_array_close(hc_array_file *array) {
    if (array->close)
        array->close(array);
    hc_npy_close(&array->stored);
    *array = (hc_array_file){0};
}

hc_path hc_array_name(const hc_array_file *array) {
    const char *path = array->stored.content.file.path.text;
    return array->key[0] ? hc_path_format("\"%s\" in %s", array->key, path)
                         : hc_path_format("%s", path);
}

bool hc_key_offer(hc_key_search *search, const char *name) {
    size_t used = strlen(search->names), room = sizeof search->names - used;
    if (search->count < MOST_NAMED)
        snprintf(search->names + used, room, "%s\"%.*s\"", used ? ", " : "", LONGEST_SHOWN, name);
    else if (search->count == MOST_NAMED)
        snprintf(search->names + used, room, ", ...");
    search->count++;
    return hc_is_empty(search->key) || strcmp(search->key, name) == 0;
}

bool hc_key_fail(const hc_key_search *search, const char *path, const char *noun,
                 const char *parameter) {
    if (search->count == 0)
        return hc_fail("%s holds no %s", path, noun);
    if (hc_is_empty(search->key))
        return hc_fail("%s holds %d %ss: %s. Choose one with %s (--key on a command line)", path,
                       search->count, noun, search->names, parameter);
    return hc_fail("%s has no %s \"%s\"; it holds %s", path, noun, search->key, search->names);
}
