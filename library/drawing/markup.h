// Puts other people's text into HTML and SVG so that it stays text.
// A failure to grow the buffer leaves its error pending.
#ifndef HC_LIBRARY_DRAWING_MARKUP_H
#define HC_LIBRARY_DRAWING_MARKUP_H

#include "base/memory.h"

// Like hc_buffer_format, but escapes whatever `%s` brings. Knows %s, %d, %%, and %f and %g with a
// precision.
void hc_markup(hc_buffer *page, const char *format, ...) HC_PRINTF(2, 3);
void hc_base64(hc_buffer *page, const hc_buffer *bytes);
// The characters in UTF-8 text.
int hc_text_width(const char *text);

#endif
