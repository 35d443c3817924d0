// Steps and closes a driver. startup.c opens it.
#include "library/driver/driver.h"

#include "column/interface/probe.h"
#include "column/step/watch.h"
#include "io/output/stream.h"

// The frames of time 0 wait until now, so that they show what a caller has set since opening.
static bool begin_stepping(hc_driver *d) {
    if (d->state == HC_DRIVER_FAILED)
        return hc_fail("an earlier step has failed; close the column, and open it again with -r");
    if (d->state != HC_DRIVER_AT_TIME_0)
        return true;
    d->state = HC_DRIVER_RUNNING;
    return hc_column_write_first_output(d->column);
}

// A failure that leaves the step count alone has come between two steps, and the state is sound.
static bool take_step(hc_driver *d) {
    int64_t before = d->column->step;
    bool ok = hc_column_advance(d->column, 1);
    if (!ok && d->column->step == before && d->checkpointer)
        hc_checkpoint_after_failure(d->checkpointer);
    return ok;
}

static bool finish(hc_driver *d) {
    if (hc_column_finish(d->column))
        return (d->column->stopping || !d->checkpointer ||
                hc_write_final_checkpoint(d->checkpointer)) &&
               hc_probes_have_passed(d->column);
    // A probe whose check has failed forbids the final checkpoint. A failed export does not.
    hc_error cause = hc_error_take();
    bool is_allowed = hc_probes_have_passed(d->column);
    hc_error_restore(&cause);
    if (is_allowed && d->checkpointer)
        hc_checkpoint_after_failure(d->checkpointer);
    return false;
}

// Whatever has ended the run, the probes' last lines may say why.
static bool end(hc_driver *d, bool ok) {
    ok = hc_agree(d->column->grid.all, hc_flush_streams_at_end(d->column) && ok);
    d->state = ok ? HC_DRIVER_OVER : HC_DRIVER_FAILED;
    return ok;
}

bool hc_driver_advance(hc_driver *d, int64_t steps) {
    hc_column *column = d->column;
    if (d->state == HC_DRIVER_OVER)
        return true;
    bool ok = begin_stepping(d);
    for (; ok && steps > 0 && !hc_column_is_over(column); steps--) {
        ok = take_step(d);
        hc_poll(column, 0);
        if (hc_is_interrupted(column, column->grid.all))
            break;
    }
    if (ok && !hc_column_is_over(column))
        return true;
    return end(d, ok && finish(d));
}

bool hc_driver_checkpoint(hc_driver *d) {
    if (!d->checkpointer)
        return hc_fail("the column was opened to write nothing, so it takes no checkpoint");
    return begin_stepping(d) && hc_write_extra_checkpoint(d->checkpointer);
}

bool hc_driver_close(hc_driver *d, bool ok) {
    if (ok && d->state == HC_DRIVER_RUNNING)
        ok = end(d, !d->checkpointer || hc_answer_signals(d->checkpointer));
    hc_unlock_run(&d->locks);
    hc_buffer_free(&d->params);
    hc_buffer_free(&d->lua);
    return ok;
}
