#include "base/c_locale.h"

locale_t hc_enter_c_locale(void) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : plain;
}

void hc_leave_c_locale(const locale_t *callers) {
    if (*callers)
        freelocale(uselocale(*callers));
}
