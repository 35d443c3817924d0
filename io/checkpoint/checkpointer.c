#include "io/checkpoint/checkpointer.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "column/interface/layer.h"
#include "column/interface/state.h"
#include "column/step/divergence.h"
#include "io/checkpoint/manifest.h"
#include "io/checkpoint/save.h"
#include "io/checkpoint/signals.h"
#include "io/output/stream.h"
#include "io/output/timers.h"

#include <string.h>

// Until a checkpoint has been timed, --max-time reckons with a slow disk.
static const double SLOW_BYTES_A_SECOND = 1e8;

struct hc_checkpointer {
    hc_checkpointer_setup setup;
    hc_column *column;
    int64_t next_step;
    double next_time, last_by_clock;
    hc_state *next_time_state;
    int64_t present_at;    // the step whose checkpoint this run was resumed from, or -1
    hc_path blown_up_path; // once the run has blown up, the folder of all its checkpoints

    int64_t *kept; // the steps of those that may be deleted, oldest first
    int kept_count, seen_requests;
    bool has_failed; // no further checkpoint is tried
    double last_seen, longest_step, longest_write, write_seconds;
};

static bool save_to(hc_checkpointer *c, hc_path path) {
    hc_column *column = c->column;
    const char *name = hc_path_name(column->params_name);
    hc_path lua_name = hc_path_format("%s.lua", name);
    HC_SCOPED(hc_buffer) timers = {0};
    hc_charge(&column->profile, &column->profile.checkpoints);
    bool ok = hc_agree(column->grid.all, hc_write_profile_csv(column, &timers));
    hc_text_entry notes[] = {{name, hc_buffer_text(c->setup.params)},
                             {lua_name.text, hc_buffer_text(c->setup.lua)},
                             {"timers.txt", hc_buffer_text(&timers)}};
    ok = ok && hc_save_checkpoint(column, path.text, notes, HC_COUNT(notes));
    hc_charge(&column->profile, &column->profile.checkpoints);
    c->has_failed = !ok;
    return ok || hc_fail_in("the checkpoint %s failed, and earlier ones are intact: ", path.text);
}

// Saves the state after an error, whose message then says what has come of that.
static void save_after(hc_checkpointer *c, hc_error cause, hc_path path, const char *advice) {
    if (!hc_error_pending() && save_to(c, path))
        hc_error_set("%s. The state at t = %g is in the checkpoint %s; %s", cause.text,
                     c->column->time, path.text, advice);
    else
        hc_error_prefix("%s. Then ", cause.text);
}

// If the output has failed, the state goes where -r does not look, since that promises whole files.
static bool sync_output(hc_checkpointer *c) {
    if (hc_agree(c->column->grid.all, hc_sync_streams(c->column)))
        return true;
    if (c->setup.dir->folder.text[0] != '\0' && c->column->step > 0)
        save_after(c, hc_error_take(), hc_path_passed_by(c->setup.dir, "rescued"),
                   "name it with -c to go on, with a gap in that file");
    c->has_failed = true;
    return false;
}

static bool create_resume_flag(const hc_checkpointer *c) {
    hc_comm all = c->column->grid.all;
    const char *flag = c->setup.resume_flag;
    return !flag || c->column->has_blown_up ||
           hc_agree(all, all.rank > 0 || hc_exists(flag) || hc_file_write_all(flag, "", 0));
}

// Where the present state goes; empty if nowhere. Collective.
static hc_path destination(hc_checkpointer *c) {
    hc_path path = hc_checkpoint_path(c->setup.dir, c->column->step);
    if (path.text[0] == '\0' || !hc_has_blown_up(c->column))
        return path;
    if (c->blown_up_path.text[0] == '\0') {
        c->blown_up_path = hc_path_passed_by(c->setup.dir, "blown-up");
        hc_warn_and_keep("the run has blown up, so its state goes to %s, which only -c takes",
                         c->blown_up_path.text);
    }
    return c->blown_up_path;
}

static bool write_checkpoint(hc_checkpointer *c) {
    hc_path path = destination(c);
    if (path.text[0] == '\0' || c->column->step == c->present_at)
        return true;
    double start = hc_seconds();
    if (!sync_output(c) || !save_to(c, path))
        return false;
    double seconds = hc_seconds() - start;
    c->longest_write = fmax(c->longest_write, seconds);
    c->write_seconds += seconds;
    return create_resume_flag(c);
}

static bool write_and_prune(hc_checkpointer *c) {
    const hc_column *column = c->column;
    if (!write_checkpoint(c))
        return false;
    if (!c->kept || column->step == c->present_at || column->has_blown_up)
        return true;
    c->kept[c->kept_count++] = column->step;
    if (c->kept_count <= column->checkpoints.kept)
        return true;
    int64_t oldest = c->kept[0];
    memmove(c->kept, c->kept + 1, (size_t)--c->kept_count * sizeof *c->kept);
    return hc_remove_checkpoint(c->setup.dir, oldest);
}

static bool clock_is_due(const hc_checkpointer *c, double now) {
    const hc_checkpoint_settings *settings = &c->column->checkpoints;
    return now - c->last_by_clock >= (double)settings->clock_interval * settings->clock_unit;
}

static bool take_turn(hc_checkpointer *c, bool by_clock, double now) {
    const hc_column *column = c->column;
    const hc_checkpoint_settings *settings = &column->checkpoints;
    if (!settings->periodic)
        return false;
    if (settings->trigger == HC_BY_STEP && column->step % settings->step_interval == 0) {
        c->next_step = column->step + settings->step_interval;
        return true;
    }
    if (settings->trigger == HC_BY_TIME && column->time >= c->next_time) {
        c->next_time += settings->time_interval;
        return true;
    }
    if (settings->trigger == HC_BY_CLOCK && by_clock) {
        c->last_by_clock = now;
        return true;
    }
    return false;
}

// Leaves room for one more step, and for a checkpoint that takes twice as long as any has.
static bool time_is_up(const hc_checkpointer *c, double now) {
    const hc_column *column = c->column;
    double block_bytes = (double)column->pool.bytes * column->grid.block.size;
    double reserve =
        c->longest_write > 0 ? 2 * c->longest_write : block_bytes / SLOW_BYTES_A_SECOND;
    return now + c->longest_step + reserve >= c->setup.deadline;
}

static bool write_on_request(hc_checkpointer *c, int64_t stop_signal) {
    const hc_column *column = c->column;
    if (!write_checkpoint(c))
        return false;
    hc_path path = destination(c);
    const char *cause = stop_signal        ? hc_signal_name((int)stop_signal)
                        : column->stopping ? "--max-time"
                                           : "SIGUSR1";
    if (path.text[0] == '\0')
        hc_warn("%s at t = %g: no checkpoint is written, since lastCheckpointDir is empty", cause,
                column->time);
    else if (column->stopping && column->has_blown_up) // a requeued job would only do it again
        return hc_fail("%s has ended the run at t = %g, after it had blown up", cause,
                       column->time);
    else if (column->stopping)
        hc_info("Stopped by %s at t = %g, with the checkpoint %s; add -r to go on.", cause,
                column->time, path.text);
    else
        hc_info("%s at t = %g: wrote the checkpoint %s", cause, column->time, path.text);
    return true;
}

static bool before_step(hc_column *column, void *context) {
    enum { STOP_SIGNAL, REQUEST, TIME_IS_UP, BY_CLOCK, OUTPUT_FAILED, LOCK_LOST, REASONS };
    hc_checkpointer *c = context;
    double now = hc_seconds();
    if (c->last_seen > 0)
        c->longest_step = fmax(c->longest_step, now - c->last_seen);
    bool leads = column->grid.all.rank == 0;
    int64_t reasons[REASONS] = {hc_stop_signal(),
                                hc_take_checkpoint_request(&c->seen_requests),
                                leads && time_is_up(c, now),
                                leads && clock_is_due(c, now),
                                hc_output_failure(column) != NULL,
                                hc_lock_is_lost(c->setup.locks->output) ||
                                    hc_lock_is_lost(c->setup.locks->checkpoints)};
    hc_max_integers(column->grid.all, reasons, REASONS);
    c->has_failed = reasons[LOCK_LOST];
    if (reasons[LOCK_LOST])
        return hc_fail(
            "another run has taken over %s or its checkpoints while this one was suspended",
            column->output_path);
    if (reasons[OUTPUT_FAILED])
        return sync_output(c);
    bool is_due = take_turn(c, reasons[BY_CLOCK], now);
    column->stopping = reasons[STOP_SIGNAL] || reasons[TIME_IS_UP];
    bool ok = column->stopping || reasons[REQUEST] ? write_on_request(c, reasons[STOP_SIGNAL])
                                                   : !is_due || write_and_prune(c);
    c->last_seen = hc_seconds();
    return ok;
}

// PetaVision counts idle turns for each phase, and will not resume without the counts.
static bool declare_idle_counts(hc_column *column) {
    int phases = 1;
    HC_EACH (const hc_layer, layer, column->layers)
        phases = hc_max(phases, layer->phase + 1);
    int32_t *zeros = hc_pool_alloc(&column->pool, phases, sizeof *zeros);
    hc_state *state = zeros ? hc_declare_number(&column->object, "_IdleCounts", HC_INT32, zeros,
                                                HC_STATE_WRITE_ONLY)
                            : NULL;
    if (state)
        state->count = phases;
    return state != NULL;
}

static bool declare_schedule(hc_checkpointer *c) {
    hc_object *owner = &c->column->object;
    const hc_checkpoint_settings *settings = &c->column->checkpoints;
    if (!settings->periodic || settings->trigger == HC_BY_CLOCK)
        return true;
    if (settings->trigger == HC_BY_STEP)
        return hc_declare_number(owner, "_nextCheckpointStep", HC_INT64, &c->next_step,
                                 HC_STATE_OPTIONAL);
    c->next_time_state = hc_declare_number(owner, "_nextCheckpointTime", HC_FLOAT64, &c->next_time,
                                           HC_STATE_OPTIONAL);
    return c->next_time_state != NULL;
}

// The printed params lie in each checkpoint too.
static bool check_params_name(const hc_column *column) {
    const char *name = hc_path_name(column->params_name);
    bool is_taken = hc_ends_with(name, ".pvp") || hc_ends_with(name, ".bin") ||
                    strcmp(name, "timeinfo.txt") == 0 || strcmp(name, "timers.txt") == 0 ||
                    strcmp(name, HC_MANIFEST_NAME) == 0;
    return !is_taken ||
           hc_fail_at(
               &column->object, "printParamsFilename",
               "printParamsFilename = \"%s\" is a name that checkpoints keep for their own files",
               name);
}

hc_checkpointer *hc_attach_checkpointer(hc_checkpointer_setup setup) {
    hc_column *column = setup.dir->column;
    hc_checkpointer *c = hc_pool_alloc(&column->pool, 1, sizeof *c);
    if (!c)
        return NULL;
    *c = (hc_checkpointer){.setup = setup,
                           .column = column,
                           .last_by_clock = -INFINITY,
                           .present_at = -1,
                           .seen_requests = hc_answered_requests()};
    if (column->checkpoints.delete_older)
        c->kept =
            hc_pool_alloc(&column->pool, (int64_t)column->checkpoints.kept + 1, sizeof *c->kept);
    bool ok = !hc_error_pending() && check_params_name(column) && declare_schedule(c) &&
              declare_idle_counts(column) &&
              hc_column_attach(column, HC_BEFORE_STEP, before_step, c);
    return ok ? c : NULL;
}

void hc_checkpointer_resumed(hc_checkpointer *c, const hc_checkpoint *from) {
    const hc_column *column = c->column;
    double interval = column->checkpoints.time_interval;
    if (c->next_time_state && !c->next_time_state->loaded && interval > 0)
        c->next_time = (floor(column->time / interval) + 1) * interval;
    hc_comm all = column->grid.all;
    hc_path path = hc_checkpoint_path(c->setup.dir, column->step);
    if (hc_any(all, all.rank == 0 && column->checkpoints.periodic &&
                        hc_is_same_file(path.text, from->path.text)))
        c->present_at = column->step;
}

bool hc_write_final_checkpoint(hc_checkpointer *c) {
    return write_and_prune(c);
}

bool hc_write_extra_checkpoint(hc_checkpointer *c) {
    if (c->setup.dir->folder.text[0] == '\0')
        return hc_fail_at(&c->column->object, "lastCheckpointDir",
                          "lastCheckpointDir is empty, so a checkpoint has nowhere to go");
    c->present_at = -1; // the state may have been changed since it was loaded
    return write_checkpoint(c);
}

bool hc_answer_signals(hc_checkpointer *c) {
    int64_t reasons[] = {hc_stop_signal(), hc_take_checkpoint_request(&c->seen_requests)};
    hc_max_integers(c->column->grid.all, reasons, HC_COUNT(reasons));
    c->column->stopping = reasons[0];
    return !(reasons[0] || reasons[1]) || write_on_request(c, reasons[0]);
}

void hc_checkpoint_after_failure(hc_checkpointer *c) {
    hc_column *column = c->column;
    hc_path path = hc_checkpoint_path(c->setup.dir, column->step);
    if (c->has_failed || path.text[0] == '\0' || column->step == c->present_at)
        return;
    hc_error cause = hc_error_take();
    path = destination(c);
    sync_output(c);
    save_after(c, cause, path, "once that is mended, add -r to go on");
}

double hc_checkpoint_seconds(const hc_checkpointer *c) {
    return c->write_seconds;
}
