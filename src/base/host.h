#ifndef HC_BASE_HOST_H
#define HC_BASE_HOST_H

#include <stdint.h>
#include <unistd.h>

typedef struct {
    char text[256];
} hc_host_text;

static inline hc_host_text hc_host_name(void) {
    hc_host_text name = {""};
    gethostname(name.text, sizeof name.text - 1);
    return name;
}

// In bytes: what the machine has, or its container may use.
int64_t hc_host_memory(void);

#endif
