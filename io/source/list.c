#include "io/source/list.h"

#include "base/file.h"
#include "base/text.h"

#include <string.h>

bool hc_read_list(const char *path, const char *comment, hc_pool *pool, hc_list *lines,
                  bool *is_untidy) {
    HC_SCOPED(hc_buffer) text = {0};
    char *cursor =
        hc_text_read(path, &text) ? hc_pool_format(pool, "%s", hc_buffer_text(&text)) : NULL;
    bool ok = cursor != NULL;
    size_t kept = 0;
    for (char *line; ok && (line = hc_next_line(&cursor));) {
        if (line[0] == '\0' || (comment && hc_starts_with(line, comment)))
            continue;
        kept += strlen(line) + 1;
        ok = hc_list_add(pool, lines, line);
    }
    if (is_untidy)
        *is_untidy = kept < text.size + !hc_ends_with(hc_buffer_text(&text), "\n");
    return ok;
}
