#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local hc_error pending;

void hc_error_set(const char *format, ...) {
    if (hc_error_pending())
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(pending.text, sizeof pending.text, format, arguments);
    va_end(arguments);
}

void hc_error_prefix(const char *format, ...) {
    hc_error cause = pending;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(pending.text, sizeof pending.text, format, arguments);
    va_end(arguments);
    size_t used = strlen(pending.text);
    size_t length = strnlen(cause.text, sizeof pending.text - used - 1);
    memcpy(pending.text + used, cause.text, length);
    pending.text[used + length] = '\0';
}

bool hc_error_pending(void) {
    return pending.text[0] != '\0';
}

const char *hc_error_message(void) {
    return pending.text;
}

void hc_error_clear(void) {
    pending.text[0] = '\0';
}

hc_error hc_error_take(void) {
    hc_error error = pending;
    hc_error_clear();
    return error;
}

void hc_error_restore(const hc_error *error) {
    if (error->text[0] != '\0')
        pending = *error;
}
