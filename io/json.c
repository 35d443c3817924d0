#include "io/json.h"

#include "base/memory.h"

#include <math.h>

json_t *hc_json_text(const char *text) {
    json_t *string = json_string(text);
    if (string)
        return string;
    HC_SCOPED(hc_buffer) valid = {0};
    for (; *text; text++)
        hc_buffer_format(&valid, *text & 0x80 ? "\xEF\xBF\xBD" : "%c", *text);
    string = json_string(hc_buffer_text(&valid));
    return string;
}

json_t *hc_json_number(double value) {
    if (value == floor(value) && fabs(value) < 0x1p63)
        return json_integer((json_int_t)value);
    return isfinite(value) ? json_real(value) : json_null();
}
