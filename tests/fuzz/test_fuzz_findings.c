// Replays the inputs that once broke a fuzz target: tests/fuzz/findings/TARGET/*.
#include "tests/fuzz/fuzz.h"
#include "tests/support/unit.h"

#include "base/file.h"

#define FINDINGS "fuzz/findings"

static void replay(void **state) {
    const char *name = *state;
    fuzz_target *target = fuzz_find_target(hc_path_parent(name).text);
    hc_buffer input = {0};
    assert_non_null(target);
    assert_true(hc_file_read_all(hc_path_join(FINDINGS, name).text, &input));
    fuzz_run(target, (fuzz_input){input.data, input.size});
    hc_buffer_free(&input);
}

int main(void) {
    hc_pool pool = {0};
    hc_list names = {0};
    if (!hc_folder_list_files(FINDINGS, &pool, &names) || names.count == 0) {
        fputs("start this in the folder tests, where it finds " FINDINGS "\n", stderr);
        return 1;
    }
    struct CMUnitTest *tests = zeroed(names.count, sizeof *tests);
    for (int i = 0; i < names.count; i++)
        tests[i] = (struct CMUnitTest){names.items[i], replay, .initial_state = names.items[i]};
    int failed = _cmocka_run_group_tests("findings", tests, (size_t)names.count, NULL, NULL);
    free(tests);
    hc_pool_free(&pool);
    return failed != 0;
}
