// What libFuzzer calls. FUZZ_TARGET names the target.
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const char *name = getenv("FUZZ_TARGET");
    fuzz_target *target = name ? fuzz_find_target(name) : NULL;
    if (!target) {
        fputs("FUZZ_TARGET must name a target of tests/fuzz/harness.c\n", stderr);
        _Exit(2);
    }
    fuzz_run(target, (fuzz_input){(const char *)bytes, size});
    return 0;
}
