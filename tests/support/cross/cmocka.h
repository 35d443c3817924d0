// What the kernel tests use of cmocka, for cross compilers, which come without it. The first
// failure ends the program.
#ifndef HC_TESTS_SUPPORT_CROSS_CMOCKA_H
#define HC_TESTS_SUPPORT_CROSS_CMOCKA_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CMUnitTest {
    const char *name;
    void (*run)(void **state);
    void *initial_state;
};

#define cmocka_unit_test(test) ((struct CMUnitTest){#test, test, NULL})
#define print_message printf
#define fail_msg(...) (printf("%s:%d: ", __FILE__, __LINE__), printf(__VA_ARGS__), exit(1))
#define assert_true(claim) ((claim) ? (void)0 : fail_msg("%s is false\n", #claim))
#define assert_false(claim) assert_true(!(claim))
#define assert_int_equal(a, b) assert_true((a) == (b))
#define assert_in_range(value, low, high) assert_true((low) <= (value) && (value) <= (high))
#define assert_memory_equal(a, b, size) assert_true(memcmp(a, b, size) == 0)

static inline int _cmocka_run_group_tests(const char *name, struct CMUnitTest *tests, size_t count,
                                          void *set_up, void *tear_down) {
    (void)name, (void)set_up, (void)tear_down;
    for (size_t i = 0; i < count; i++) {
        printf("[ RUN      ] %s\n", tests[i].name);
        tests[i].run(&tests[i].initial_state);
        printf("[       OK ] %s\n", tests[i].name);
    }
    return 0;
}

#endif
