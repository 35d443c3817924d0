#include "io/source/names.h"

#include <ctype.h>
#include <string.h>

hc_path hc_without_extension(const hc_format *format, const char *name) {
    size_t length = strlen(name);
    for (const char *const *ending = format->extensions; *ending; ending++)
        if (hc_has_extension(name, *ending))
            length = strlen(name) - strlen(*ending);
    return hc_path_format("%.*s", (int)length, name);
}

static hc_path stem_of(const hc_source *source, int index) {
    return hc_without_extension(source->format, hc_path_name(source->files.items[index]));
}

// The lengths of what all names begin and end with. Neither ends within a number.
typedef struct {
    int front, back;
} affixes;

static affixes affixes_of(const hc_source *source) {
    hc_path first = stem_of(source, 0);
    int length = (int)strlen(first.text), shortest = length;
    affixes common = {length, length};
    for (int i = 1; i < source->files.count; i++) {
        hc_path name = stem_of(source, i);
        int own = (int)strlen(name.text), front = 0, back = 0;
        while (front < common.front && name.text[front] == first.text[front])
            front++;
        while (back < hc_min(common.back, own) &&
               name.text[own - 1 - back] == first.text[length - 1 - back])
            back++;
        common = (affixes){front, back};
        shortest = hc_min(shortest, own);
    }
    while (common.front > 0 && isdigit((unsigned char)first.text[common.front - 1]))
        common.front--;
    common.back = hc_min(common.back, shortest - common.front);
    while (common.back > 0 && isdigit((unsigned char)first.text[length - common.back]))
        common.back--;
    return common;
}

static hc_path own_part(const hc_source *source, affixes common, int index) {
    hc_path name = stem_of(source, index);
    return hc_path_format("%.*s", (int)strlen(name.text) - common.front - common.back,
                          name.text + common.front);
}

bool hc_check_names_pair(const hc_source *a, const hc_source *b) {
    affixes of_a = affixes_of(a), of_b = affixes_of(b);
    for (int i = 0; i < a->files.count && a->files.count > 1; i++)
        if (strcmp(own_part(a, of_a, i).text, own_part(b, of_b, i).text) != 0)
            return hc_fail(
                "in sorted order %s would go with %s, but their names do not pair; rename "
                "the files, or give both as .txt lists in the right order",
                (const char *)a->files.items[i], (const char *)b->files.items[i]);
    return true;
}
