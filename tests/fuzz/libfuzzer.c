// What libFuzzer calls. FUZZ_TARGET names the target.
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);

static fuzz_target *chosen_target(void) {
    const char *name = getenv("FUZZ_TARGET");
    fuzz_target *target = name ? fuzz_find_target(name) : NULL;
    if (!target) {
        fputs("FUZZ_TARGET must name a target of tests/fuzz/harness.c\n", stderr);
        _Exit(2);
    }
    return target;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    fuzz_run(chosen_target(), (fuzz_input){(const char *)bytes, size});
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
    hc_buffer text = {0}, changed = {0};
    if (chosen_target() == fuzz_column && hc_buffer_append(&text, bytes, size) &&
        fuzz_mutate_params(text.data, seed, &changed) && changed.size <= capacity) {
        size = changed.size;
        memcpy(bytes, changed.data, size);
    } else {
        size = LLVMFuzzerMutate(bytes, size, capacity);
    }
    hc_buffer_free(&text);
    hc_buffer_free(&changed);
    return size;
}
