#include "app/job/start_barrier.h"

#include "io/start_flag.h"

bool hc_await_start(hc_start_barrier *barrier, bool has_work) {
    hc_comm world = barrier->world;
    if (barrier->flag.text[0] != '\0' && !barrier->is_passed) {
        barrier->is_passed = true;
        hc_wait_idly(world);
        hc_error own = hc_error_take(); // of this rank's run, and no reason not to wait
        if (hc_any(world, has_work) && world.rank == 0 &&
            !hc_await_flag(barrier->flag.text, barrier->timeout))
            barrier->failure = hc_error_take();
        hc_error_restore(&own);
        hc_wait_idly(world);
        hc_broadcast(world, &barrier->failure, sizeof barrier->failure);
    }
    return barrier->failure.text[0] == '\0' || hc_fail("%s", barrier->failure.text);
}
