#include "library/driver/gate.h"

#include "io/start_flag.h"

#include <stdio.h>

// An error that this rank has brought along is its own run's, and stays pending.
static void await_flag(hc_gate *gate) {
    char own[HC_ERROR_SIZE];
    snprintf(own, sizeof own, "%s", hc_error_pending() ? hc_error_message() : "");
    hc_error_clear();
    if (!hc_await_flag(gate->flag.text, gate->timeout))
        snprintf(gate->refusal, sizeof gate->refusal, "%s", hc_error_message());
    hc_error_clear();
    if (own[0] != '\0')
        hc_error_set("%s", own);
}

bool hc_pass_gate(hc_gate *gate, bool has_work) {
    hc_comm world = gate->world;
    if (gate->flag.text[0] != '\0' && !gate->is_behind) {
        gate->is_behind = true;
        hc_wait_idly(world);
        if (hc_any(world, has_work) && world.rank == 0)
            await_flag(gate);
        hc_wait_idly(world);
        hc_broadcast(world, gate->refusal, sizeof gate->refusal);
    }
    return gate->refusal[0] == '\0' || hc_fail("%s", gate->refusal);
}
