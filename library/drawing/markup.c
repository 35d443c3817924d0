#include "library/drawing/markup.h"

#include <stdarg.h>
#include <string.h>

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

static bool is_continuation(char byte) {
    return ((uint8_t)byte & 0xC0) == 0x80;
}

// The bytes of the character at `text`, or 0 if they are not UTF-8, as in a Latin-1 file name.
static size_t character_size(const char *text) {
    uint8_t lead = (uint8_t)text[0], next = (uint8_t)text[1];
    if (lead < 0x80)
        return 1;
    if (lead < 0xC2 || lead > 0xF4 || (lead == 0xE0 && next < 0xA0) ||
        (lead == 0xED && next > 0x9F) || (lead == 0xF0 && next < 0x90) ||
        (lead == 0xF4 && next > 0x8F))
        return 0;
    size_t size = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    for (size_t i = 1; i < size; i++)
        if (!is_continuation(text[i]))
            return 0;
    return size;
}

static void escape(hc_buffer *out, const char *text) {
    for (size_t size; *text; text += size ? size : 1) {
        size = character_size(text);
        if (strchr("<>&\"'\n\t", *text))
            hc_buffer_format(out, "&#%d;", *text);
        else if (size == 0 || (uint8_t)*text < ' ')
            hc_buffer_format(out, REPLACEMENT_CHARACTER);
        else
            hc_buffer_append(out, text, size);
    }
}

void hc_markup(hc_buffer *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    for (const char *mark; (mark = strchr(format, '%'));) {
        hc_buffer_append(page, format, (size_t)(mark - format));
        int precision = mark[1] == '.' ? mark[2] - '0' : 6;
        mark += mark[1] == '.' ? 3 : 1;
        if (*mark == 's')
            escape(page, va_arg(arguments, const char *));
        else if (*mark == 'd')
            hc_buffer_format(page, "%d", va_arg(arguments, int));
        else if (*mark == '%')
            hc_buffer_format(page, "%%");
        else
            hc_buffer_format(page, *mark == 'f' ? "%.*f" : "%.*g", precision,
                             va_arg(arguments, double));
        format = mark + 1;
    }
    va_end(arguments);
    hc_buffer_append(page, format, strlen(format));
}

void hc_base64(hc_buffer *page, const hc_buffer *bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes->size; at += 3) {
        uint8_t in[3] = {0};
        size_t taken = bytes->size - at < 3 ? bytes->size - at : 3;
        memcpy(in, bytes->data + at, taken);
        int bits = in[0] << 16 | in[1] << 8 | in[2];
        char out[4] = {'=', '=', '=', '='};
        for (size_t i = 0; i <= taken; i++)
            out[i] = digits[bits >> (18 - 6 * i) & 63];
        hc_buffer_append(page, out, sizeof out);
    }
}

int hc_text_width(const char *text) {
    int width = 0;
    for (; *text; text++)
        width += !is_continuation(*text);
    return width;
}
