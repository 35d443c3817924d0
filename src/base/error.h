// Errors are values. A function that can fail returns false (or NULL) and leaves a message here.
// The first message stays until it is cleared, so a rank that has failed can go on taking part in
// communication, and the cause is still there when the ranks next compare notes (hc_agree).
#ifndef HC_BASE_ERROR_H
#define HC_BASE_ERROR_H

#include "base/common.h"

enum { HC_ERROR_SIZE = 4096 };

void hc_error_set(const char *format, ...) HC_PRINTF(1, 2);
// Puts context in front of the pending message.
void hc_error_prefix(const char *format, ...) HC_PRINTF(1, 2);
bool hc_error_pending(void);
const char *hc_error_message(void);
void hc_error_clear(void);

typedef struct {
    char text[HC_ERROR_SIZE];
} hc_error;

// Clears the pending message and returns it, for work that must go on after a failure.
hc_error hc_error_take(void);
// Makes it the pending message again, in place of any other, unless it is empty.
void hc_error_restore(const hc_error *error);

// Both are false. The first sets the message, and the second puts context in front of it.
#define hc_fail(...) (hc_error_set(__VA_ARGS__), false)
#define hc_fail_in(...) (hc_error_prefix(__VA_ARGS__), false)

#endif
