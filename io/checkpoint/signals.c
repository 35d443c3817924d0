#include "io/checkpoint/signals.h"

#include "base/clock.h"
#include "base/common.h"

#include <signal.h>
#include <stdatomic.h>

static const struct {
    const char *name;
    int number;
    bool only_if_fatal; // what nohup ignores, or the library's caller handles, is left alone
} caught[] = {
    {"SIGUSR1", SIGUSR1},       {"SIGUSR2", SIGUSR2},       {"SIGTERM", SIGTERM},
    {"SIGINT", SIGINT},         {"SIGHUP", SIGHUP, true},   {"SIGQUIT", SIGQUIT, true},
    {"SIGPIPE", SIGPIPE, true}, {"SIGXCPU", SIGXCPU, true}, {"SIGALRM", SIGALRM, true},
    {"SIGPWR", SIGPWR, true},
};

// In seconds. `timeout` and other wrappers pass on a signal that the whole group gets too, so a
// second that follows this closely is no second Ctrl-C.
static const double ECHO = 0.2;

// Any thread may be the one that a signal interrupts.
static atomic_int stop_signal, requests, answered;
static _Atomic double first_interrupt;

static void end_if_second(int number) {
    double first = 0, now = hc_seconds();
    if (!atomic_compare_exchange_strong(&first_interrupt, &first, now) && now - first > ECHO) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static void note_signal(int number) {
    if (number == SIGINT || number == SIGQUIT)
        end_if_second(number);
    if (number == SIGUSR1)
        requests++;
    else
        stop_signal = number;
}

void hc_catch_signals(void) {
    for (int i = 0; i < HC_COUNT(caught); i++) {
        struct sigaction old, action = {.sa_flags = SA_RESTART};
        action.sa_handler = note_signal;
        sigemptyset(&action.sa_mask);
        sigaction(caught[i].number, NULL, &old);
        if (!caught[i].only_if_fatal || old.sa_handler == SIG_DFL)
            sigaction(caught[i].number, &action, NULL);
    }
    // A file above its size limit is then a failed write with a message, like a full disk.
    signal(SIGXFSZ, SIG_IGN);
}

int hc_stop_signal(void) {
    return stop_signal;
}

const char *hc_signal_name(int number) {
    int i = HC_COUNT(caught) - 1;
    while (i > 0 && caught[i].number != number)
        i--;
    return caught[i].name;
}

int hc_answered_requests(void) {
    return answered;
}

int hc_take_checkpoint_request(int *seen) {
    int before = *seen;
    *seen = requests;
    answered = *seen;
    return *seen != before;
}
