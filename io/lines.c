#include "io/lines.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

bool hc_lines_open(hc_lines *lines, const char *path) {
    lines->number = lines->offset = 0;
    lines->start = lines->end = 0;
    return hc_file_open(&lines->file, path, HC_FILE_READ);
}

static bool refill(hc_lines *lines) {
    lines->end -= lines->start;
    memmove(lines->buffer, lines->buffer + lines->start, lines->end);
    lines->start = 0;
    int64_t room = (int64_t)(sizeof lines->buffer - 1 - lines->end);
    size_t size = (size_t)hc_min64(room, lines->file.size - lines->offset);
    bool ok = hc_file_read(&lines->file, lines->offset, lines->buffer + lines->end, size);
    lines->offset += (int64_t)size;
    lines->end += size;
    return ok;
}

// A CR that no LF follows ends a line too. One at the buffer's end cannot be told yet.
static char *find_newline(hc_lines *lines) {
    for (size_t at = lines->start; at < lines->end; at++) {
        char *c = lines->buffer + at;
        bool is_last = at + 1 == lines->end;
        if (*c == '\n' ||
            (*c == '\r' && (is_last ? lines->offset == lines->file.size : c[1] != '\n')))
            return c;
    }
    return NULL;
}

char *hc_lines_next(hc_lines *lines) {
    if ((!find_newline(lines) && !refill(lines)) || lines->start == lines->end)
        return NULL;
    char *line = lines->buffer + lines->start, *end = find_newline(lines);
    lines->number++;
    lines->is_whole = end != NULL;
    size_t length = end ? (size_t)(end - line) : lines->end - lines->start;
    if ((!end && lines->offset < lines->file.size) || memchr(line, '\0', length)) {
        hc_error_set("%s:%lld: this is not a line of text (UTF-8 and not UTF-16, up to 64 KiB)",
                     lines->file.path.text, (long long)lines->number);
        return NULL;
    }
    line[length] = '\0';
    lines->start += length + lines->is_whole;
    const char *mark = "\xEF\xBB\xBF";
    return hc_trim(lines->number == 1 && hc_starts_with(line, mark) ? line + strlen(mark) : line);
}
