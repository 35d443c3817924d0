#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[HC_ERROR_SIZE];

void hc_error_set(const char *format, ...) {
    if (hc_error_pending())
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
}

void hc_error_prefix(const char *format, ...) {
    char cause[HC_ERROR_SIZE];
    memcpy(cause, message, sizeof cause);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    size_t used = strlen(message);
    size_t length = strnlen(cause, sizeof message - used - 1);
    memcpy(message + used, cause, length);
    message[used + length] = '\0';
}

bool hc_error_pending(void) {
    return message[0] != '\0';
}

const char *hc_error_message(void) {
    return message;
}

void hc_error_clear(void) {
    message[0] = '\0';
}
