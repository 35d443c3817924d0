// The flag parser: what a command's table can ask for.
#include "tests/support/unit.h"

#include "base/error.h"
#include "params/options.h"

#include <string.h>

static void lists_and_operands_keep_their_order(void **state) {
    (void)state;
    hc_pool pool = {0};
    hc_list names = {0};
    hc_array lambdas = {0};
    double seconds = 0;
    const hc_flag flags[] = {{"--name", .texts = &names},
                             {"--lambda", .numbers = &lambdas},
                             {"--wait", .seconds = &seconds},
                             {NULL}};
    char *words[] = {"--name", "a",    "in",       "--lambda", "1,-2.5", "--name=b=c",
                     "--wait", "1:30", "--lambda", "4",        "--",     "--name"};
    int count = HC_COUNT(words);
    assert_true(hc_read_command_line((hc_syntax){"x", "A B", 2, 2, flags, &pool}, &count, words));
    assert_int_equal(count, 2);
    assert_string_equal(words[0], "in");
    assert_string_equal(words[1], "--name");
    assert_int_equal(names.count, 2);
    assert_string_equal(names.items[1], "b=c");
    assert_int_equal(lambdas.count, 3);
    assert_memory_equal(lambdas.values, ((double[]){1, -2.5, 4}), 3 * sizeof(double));
    assert_true(seconds == 90);
    hc_pool_free(&pool);
}

static void a_subcommand_can_take_the_flags_of_a_run(void **state) {
    (void)state;
    hc_options options = {0};
    bool is_quick = false;
    const hc_flag own[] = {{"--quick", .is_set = &is_quick}, {NULL}};
    hc_run_flags run = hc_flags_of(&options);
    char *words[] = {"-t", "--quick", "-s", "0x10", "--set=A.nf=2", "--", "-r"};
    int count = HC_COUNT(words);
    hc_syntax syntax = {"x", "", 0, 0, own, &options.pool, run.table};
    assert_true(hc_read_command_line(syntax, &count, words));
    assert_true(is_quick && !options.restart);
    assert_int_equal(options.seed, 16);
    assert_string_equal(options.assignments.items[0], "A.nf=2");
    assert_string_equal(options.script_arguments.items[0], "-r");
    assert_true(hc_allow_options(&options, "-s --set --", "x"));
    assert_false(hc_allow_options(&options, "-s --set", "x"));
    assert_string_equal(hc_error_message(), "x does not take --");
    hc_error_clear();
    hc_pool_free(&options.pool);
}

static void wrong_values_are_named(void **state) {
    (void)state;
    static char *const cases[][2] = {{"--lambda=1,", "numbers with commas"},
                                     {"--lambda=1;2", "numbers with commas"},
                                     {"--lambda=inf", "numbers with commas"},
                                     {"--size=9", "from 1 to 8"},
                                     {"--size", "needs a value"},
                                     {"--sise=2", "did you mean \"--size\""}};
    hc_pool pool = {0};
    hc_array lambdas = {0};
    int size = 0;
    const hc_flag flags[] = {{"--lambda", .numbers = &lambdas},
                             {"--size", .integer = &size, .low = 1, .high = 8},
                             {NULL}};
    for (int i = 0; i < HC_COUNT(cases); i++) {
        char *word = cases[i][0];
        int count = 1;
        assert_false(hc_read_command_line((hc_syntax){"x", "", 0, 0, flags, &pool}, &count, &word));
        assert_non_null(strstr(hc_error_message(), cases[i][1]));
        hc_error_clear();
    }
    hc_pool_free(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(lists_and_operands_keep_their_order),
                                       cmocka_unit_test(a_subcommand_can_take_the_flags_of_a_run),
                                       cmocka_unit_test(wrong_values_are_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
