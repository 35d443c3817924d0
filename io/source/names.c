#include "io/source/names.h"

#include "base/log.h"
#include "io/source/formats.h"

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

static bool check_names_pair(const hc_source *a, const hc_source *b) {
    affixes of_a = affixes_of(a), of_b = affixes_of(b);
    for (int i = 0; i < a->files.count && a->files.count > 1; i++)
        if (strcmp(own_part(a, of_a, i).text, own_part(b, of_b, i).text) != 0)
            return hc_fail(
                "in sorted order %s would go with %s, but their names do not pair; rename "
                "the files, or give both as .txt lists in the right order",
                (const char *)a->files.items[i], (const char *)b->files.items[i]);
    return true;
}

static size_t digits_in(hc_path number) {
    size_t digits = strspn(number.text, "0123456789");
    return number.text[digits] == '\0' ? digits : 0;
}

static void warn_of_numbers(const hc_source *folder, const hc_source *other) {
    affixes common = affixes_of(folder);
    for (int i = 1; i < folder->files.count; i++) {
        size_t digits = digits_in(own_part(folder, common, i));
        if (digits > 0 && digits < digits_in(own_part(folder, common, i - 1))) {
            hc_warn_and_keep("%s comes before %s in sorted order. If %s is in the order of those "
                             "numbers, the two are mismatched; give the names leading zeros, or "
                             "list the files in a .txt file",
                             (const char *)folder->files.items[i - 1],
                             (const char *)folder->files.items[i], other->path);
            return;
        }
    }
}

static bool is_folder(const hc_source *source) {
    return source->is_listed && hc_is_format_of_files(source->format) &&
           hc_is_folder(hc_path_expand(source->path).text);
}

bool hc_check_order(const hc_source *a, const hc_source *b) {
    if (is_folder(a) && is_folder(b))
        return check_names_pair(a, b);
    if ((is_folder(a) && !b->is_listed) || (is_folder(b) && !a->is_listed))
        warn_of_numbers(a->is_listed ? a : b, a->is_listed ? b : a);
    return true;
}
