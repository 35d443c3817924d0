// A folder whose listing fails halfway must not pass for a shorter one.
#include "tests/support/unit.h"

#include "base/error.h"
#include "base/file.h"

#include <dirent.h>
#include <errno.h>

// Stands in for the C library's: one entry, and then a failure of the disk.
struct dirent *readdir(DIR *folder) { // NOLINT(readability-inconsistent-declaration-parameter-name)
    static struct dirent first = {.d_name = "first"};
    static int calls;
    (void)folder;
    if (calls++ == 0)
        return &first;
    errno = EIO;
    return NULL;
}

static void a_failure_is_not_the_end(void **state) {
    (void)state;
    hc_pool pool = {0};
    hc_list names = {0};
    assert_false(hc_folder_list(".", &pool, &names));
    assert_string_equal(hc_error_message(), "cannot list .: Input/output error");
    hc_pool_free(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_failure_is_not_the_end)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
