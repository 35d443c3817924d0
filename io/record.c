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
    int64_t n[4] = {[3] = 1}, count = 1;
    if (!hc_take_record(cursor, key, 10, 3, n) && !hc_take_record(cursor, key, 10, 4, n))
        return false;
    for (int i = 0; i < HC_COUNT(n); i++)
        count = n[i] < 1 ? INT64_MAX : hc_product(count, n[i]);
    if (count <= INT_MAX)
        *place = (hc_place){.x = (int)n[0], .y = (int)n[1], .b = (int)n[2], .z = (int)n[3]};
    return count <= INT_MAX;
}

bool hc_put_place(hc_buffer *text, const char *key, hc_place place) {
    return hc_buffer_format(text, "%s %d %d %d", key, place.x, place.y, place.b) &&
           (place.z == 1 || hc_buffer_format(text, " %d", place.z)) && hc_buffer_format(text, "\n");
}
