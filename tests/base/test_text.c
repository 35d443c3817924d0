// Lines, numbers, guesses and paths.
#include "tests/support/unit.h"

#include "base/path.h"
#include "base/text.h"

static void lines_come_trimmed_and_the_last_needs_no_end(void **state) {
    (void)state;
    char text[] = " a b \r\n\n\tlast", *cursor = text;
    assert_string_equal(hc_next_line(&cursor), "a b");
    assert_string_equal(hc_next_line(&cursor), "");
    assert_string_equal(hc_next_line(&cursor), "last");
    assert_null(hc_next_line(&cursor));
}

static void starts_and_ends_are_found(void **state) {
    (void)state;
    assert_true(hc_starts_with("list.txt", "list") && hc_ends_with("list.txt", ".txt"));
    assert_false(hc_starts_with("li", "list") || hc_ends_with("xt", ".txt"));
}

static void a_number_must_be_the_whole_text(void **state) {
    (void)state;
    static const char *const bad[] = {"", "4x", "1,5", "4 4", "nan", "inf", "1e999"};
    int64_t integer;
    double real;
    for (int i = 0; i < HC_COUNT(bad); i++)
        assert_false(hc_parse_integer(bad[i], 10, &integer) || hc_parse_double(bad[i], &real));
    assert_false(hc_parse_integer("9223372036854775808", 10, &integer));
    assert_true(hc_parse_integer("-010", 10, &integer) && integer == -10);
    assert_true(hc_parse_double("-2.5e-1", &real) && real == -0.25);
}

static void numbers_are_printed_short_and_read_back_the_same(void **state) {
    (void)state;
    assert_string_equal(hc_format_double(1000000).text, "1000000");
    assert_string_equal(hc_format_double(0.1 + 0.2).text, "0.30000000000000004");
    assert_string_equal(hc_format_float(0.1F).text, "0.1");
    hc_taus random = hc_taus_seeded(1);
    for (int i = 0; i < 1000; i++) {
        float value = ldexpf(random_value(&random), random_int(&random, -100, 100));
        assert_true((float)strtod(hc_format_float(value).text, NULL) == value);
        assert_true(strtod(hc_format_double(value / 3.0).text, NULL) == value / 3.0);
    }
}

static void durations_carry_into_the_next_unit(void **state) {
    (void)state;
    assert_string_equal(hc_format_duration(1.26).text, "1.3 s");
    assert_string_equal(hc_format_duration(42).text, "42 s");
    assert_string_equal(hc_format_duration(59.7).text, "1 min 00 s");
    assert_string_equal(hc_format_duration(3599.7).text, "1 h 00 min");
    assert_string_equal(hc_format_duration(11100).text, "3 h 05 min");
}

static void assert_hint(const char *word, const char *hint) {
    static const char *const names[] = {"nx", "AMax", "AMin", "VThresh"};
    hc_guess guess = {.word = word};
    for (int i = 0; i < HC_COUNT(names); i++)
        hc_guess_offer(&guess, names[i]);
    assert_string_equal(hc_guess_hint(&guess), hint);
}

static void only_the_closest_of_close_names_is_offered(void **state) {
    (void)state;
    assert_hint("VTresh", "; did you mean \"VThresh\"?");
    assert_hint("amin", "; did you mean \"AMin\"?");
    assert_hint("displayPeriod", "");
    assert_hint("", "");
}

static void paths_are_joined_and_taken_apart(void **state) {
    (void)state;
    assert_string_equal(hc_path_join("a", "b").text, "a/b");
    assert_string_equal(hc_path_join("a/", "b").text, "a/b");
    assert_string_equal(hc_path_join("a", "/b").text, "/b");
    assert_string_equal(hc_path_parent("a/b").text, "a");
    assert_string_equal(hc_path_parent("/a").text, "/");
    assert_string_equal(hc_path_parent("a").text, ".");
    assert_string_equal(hc_path_name("a/b.pvp"), "b.pvp");
    assert_true(hc_path_stays_inside("a/..b"));
    assert_false(hc_path_stays_inside("a/../..") || hc_path_stays_inside("/a"));
}

static void a_tilde_is_the_home_folder(void **state) {
    (void)state;
    assert_int_equal(setenv("HOME", "/home/ada", 1), 0);
    assert_string_equal(hc_path_expand("~/runs//").text, "/home/ada/runs");
    assert_string_equal(hc_path_expand("~runs").text, "~runs");
    assert_string_equal(hc_path_expand("").text, ".");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_come_trimmed_and_the_last_needs_no_end),
        cmocka_unit_test(starts_and_ends_are_found),
        cmocka_unit_test(a_number_must_be_the_whole_text),
        cmocka_unit_test(numbers_are_printed_short_and_read_back_the_same),
        cmocka_unit_test(durations_carry_into_the_next_unit),
        cmocka_unit_test(only_the_closest_of_close_names_is_offered),
        cmocka_unit_test(paths_are_joined_and_taken_apart),
        cmocka_unit_test(a_tilde_is_the_home_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
