// JSON is read and written with Jansson. These make values of what it would refuse.
#ifndef HC_IO_JSON_H
#define HC_IO_JSON_H

#include <jansson.h>

// In text that is not UTF-8, such as a Latin-1 file name, each byte beyond ASCII becomes U+FFFD.
json_t *hc_json_text(const char *text);
// An integer if the value is whole, and null if it is not finite.
json_t *hc_json_number(double value);

#endif
