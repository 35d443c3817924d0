#include "io/checkpoint/signals.h"

#include "base/common.h"

#include <signal.h>
#include <stdatomic.h>

// Any thread may be the one that a signal interrupts.
static atomic_int stop_signal, checkpoint_request;

static void note_signal(int number) {
    if (number == SIGUSR1)
        atomic_store(&checkpoint_request, 1);
    else
        atomic_store(&stop_signal, number);
}

void hc_catch_signals(void) {
    static const int numbers[] = {SIGUSR1, SIGUSR2, SIGTERM, SIGINT};
    for (int i = 0; i < HC_COUNT(numbers); i++) {
        struct sigaction action = {.sa_flags =
                                       SA_RESTART | (numbers[i] == SIGINT ? SA_RESETHAND : 0)};
        action.sa_handler = note_signal;
        sigemptyset(&action.sa_mask);
        sigaction(numbers[i], &action, NULL);
    }
    // A file above its size limit is then a failed write with a message, like a full disk.
    signal(SIGXFSZ, SIG_IGN);
}

int hc_stop_signal(void) {
    return atomic_load(&stop_signal);
}

int hc_take_checkpoint_request(void) {
    return atomic_exchange(&checkpoint_request, 0);
}
