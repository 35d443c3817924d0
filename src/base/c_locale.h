// A program that links the library may have chosen a locale with a decimal comma. Files and
// messages must not follow it.
#ifndef HC_BASE_C_LOCALE_H
#define HC_BASE_C_LOCALE_H

#include <locale.h>

// The calling thread uses the C locale until the end of the block. Each function through which a
// program or a new thread enters the library starts with this.
#define HC_USE_C_LOCALE                                                                            \
    __attribute__((cleanup(hc_leave_c_locale), unused)) locale_t callers_locale =                  \
        hc_enter_c_locale()

locale_t hc_enter_c_locale(void);
void hc_leave_c_locale(const locale_t *callers);

#endif
