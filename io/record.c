#include "io/record.h"

#include "base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

bool hc_take_record(char **cursor, const char *key, int base, int count, int64_t *numbers) {
    if (!hc_starts_with(*cursor, key))
        return false;
    char *at = *cursor + strlen(key);
    for (int i = 0; i < count; i++) {
        const char *start = at;
        numbers[i] = strtoll(start, &at, base);
        if (*start != ' ' || at == start)
            return false;
    }
    if (*at == '\n')
        *cursor = at + 1;
    return *at == '\n';
}

bool hc_take_place(char **cursor, const char *key, hc_place *place) {
    int64_t n[3];
    if (!hc_take_record(cursor, key, 10, 3, n) || n[0] < 1 || n[1] < 1 || n[2] < 1 ||
        hc_product(hc_product(n[0], n[1]), n[2]) > INT_MAX)
        return false;
    *place = (hc_place){(int)n[0], (int)n[1], (int)n[2]};
    return true;
}
