// What word processors put in the place of a straight quote, and of a hyphen.
#ifndef HC_PARAMS_LOOKALIKES_H
#define HC_PARAMS_LOOKALIKES_H

#include "base/text.h"

static inline bool hc_starts_with_curly_quote(const char *text) {
    static const char *const quotes[] = {"\u2018", "\u2019", "\u201A", "\u201C",
                                         "\u201D", "\u201E", "\u00AB"};
    for (int i = 0; i < HC_COUNT(quotes); i++)
        if (hc_starts_with(text, quotes[i]))
            return true;
    return false;
}

static inline bool hc_starts_with_dash(const char *text) {
    return hc_starts_with(text, "\u2013") || hc_starts_with(text, "\u2014") ||
           hc_starts_with(text, "\u2212");
}

#endif
