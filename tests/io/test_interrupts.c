// One Ctrl-C may arrive twice, and must still leave a checkpoint.
#include "base/clock.h"
#include "io/checkpoint/signals.h"
#include "tests/support/unit.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

// The status of a process that gets two SIGINTs, and then exits with the signal that it has noted.
static int status_after_two(double pause) {
    pid_t child = fork();
    if (child == 0) {
        hc_catch_signals();
        raise(SIGINT);
        if (pause > 0)
            hc_sleep(pause);
        raise(SIGINT);
        _exit(hc_stop_signal());
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static void an_echo_only_asks_to_stop(void **state) {
    (void)state;
    int status = status_after_two(0);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), SIGINT);
}

static void a_second_interrupt_ends_the_process(void **state) {
    (void)state;
    int status = status_after_two(0.3);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), SIGINT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_echo_only_asks_to_stop),
        cmocka_unit_test(a_second_interrupt_ends_the_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
