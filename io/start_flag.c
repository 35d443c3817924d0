#include "io/start_flag.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/host.h"
#include "base/log.h"
#include "base/text.h"
#include "io/checkpoint/signals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FLAG_START "hypercol start "

// In seconds. A job whose note has not changed for SILENCE is taken for dead.
static const double POLL = 0.1, BEAT = 0.4, SILENCE = 5;

static hc_path notes_folder(const char *flag) {
    return hc_path_format("%s.ready", flag);
}

// Files come and go as the jobs do, so one that cannot be read now is as good as none.
static const char *glance_at(const char *path, hc_buffer *text) {
    if (!hc_exists(path) || !hc_file_read_all(path, text))
        text->size = 0;
    hc_error_clear();
    return hc_buffer_text(text);
}

typedef struct {
    const char *flag;
    hc_path name, note;
    hc_file_stamp stale; // of the flag that was there at first
    hc_buffer text;
} waiter;

// Waits no longer than the delay, in case this node's clock is behind.
static bool is_released(waiter *w) {
    hc_file_stamp now;
    if (hc_stamp_of(w->flag, &now) && now.size == 0)
        return now.modified != w->stale.modified;
    const char *text = glance_at(w->flag, &w->text);
    if (!hc_starts_with(text, FLAG_START) ||
        !strstr(text, hc_path_format("\n%s\n", w->name.text).text))
        return false;
    char *rest;
    double moment = strtod(text + strlen(FLAG_START), &rest), delay = strtod(rest, NULL);
    hc_sleep(fmin(delay, moment - hc_calendar_seconds()));
    return true;
}

static bool keep_waiting(waiter *w, double timeout) {
    double started = hc_seconds(), last_beat = -INFINITY;
    while (!is_released(w)) {
        double now = hc_seconds();
        if (hc_stop_signal())
            return hc_fail("a signal has ended the wait for the start flag %s", w->flag);
        if (now - started >= timeout)
            return hc_fail("the start flag %s has not released this job within %s; run hypercol "
                           "release, or raise --start-timeout",
                           w->flag, hc_format_duration(timeout).text);
        if (now - last_beat >= BEAT) {
            hc_number_text beat = hc_format_double(now);
            if (!hc_file_write_all(w->note.text, beat.text, strlen(beat.text)))
                return false;
            last_beat = now;
        }
        hc_sleep(POLL);
    }
    return true;
}

bool hc_await_flag(const char *flag, double timeout) {
    waiter w = {flag, hc_path_format("%s-%d-%.0f", hc_host_name().text, (int)getpid(),
                                     1e6 * hc_calendar_seconds())};
    hc_path folder = notes_folder(flag);
    w.note = hc_path_join(folder.text, w.name.text);
    hc_stamp_of(flag, &w.stale);
    if (!hc_folder_create(folder.text))
        return false;
    hc_info("Ready, and waiting up to %s for the start flag %s", hc_format_duration(timeout).text,
            flag);
    bool ok = keep_waiting(&w, timeout);
    hc_buffer_free(&w.text);
    return hc_remove(w.note.text) && ok;
}

typedef struct {
    const char *name;
    double beat, changed_at;
} sighting;

typedef struct {
    hc_path folder;
    hc_pool pool;
    hc_list sightings;
    hc_buffer text, ready; // the latter has a line for each live job
    int count;
} watcher;

static sighting *sighting_of(watcher *w, const char *name, double beat) {
    HC_EACH (sighting, known, w->sightings)
        if (strcmp(known->name, name) == 0)
            return known;
    char *kept = hc_pool_format(&w->pool, "%s", name);
    sighting *first = kept ? hc_list_new(&w->pool, &w->sightings, sizeof *first) : NULL;
    if (first)
        *first = (sighting){kept, beat, -INFINITY};
    return first;
}

static bool look_at_note(watcher *w, const char *name) {
    double beat = strtod(glance_at(hc_path_join(w->folder.text, name).text, &w->text), NULL);
    sighting *job = sighting_of(w, name, beat);
    if (job && beat > job->beat) {
        job->beat = beat;
        job->changed_at = hc_seconds();
    }
    if (!job || hc_seconds() - job->changed_at > SILENCE)
        return job != NULL;
    w->count++;
    return hc_buffer_format(&w->ready, "%s\n", name);
}

static bool count_ready(watcher *w) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_list names = {0};
    w->count = 0;
    w->ready.size = 0;
    bool ok = hc_folder_list(w->folder.text, &pool, &names);
    HC_EACH (const char, name, names)
        ok = ok && look_at_note(w, name);
    return ok;
}

static bool await_jobs(watcher *w, int jobs, double timeout) {
    double started = hc_seconds();
    for (int shown = -1; count_ready(w); hc_sleep(POLL)) {
        if (w->count >= jobs)
            return true;
        if (hc_seconds() - started >= timeout)
            return hc_fail("only %d of %d jobs are ready in %s after %s; none is released",
                           w->count, jobs, w->folder.text, hc_format_duration(timeout).text);
        if (w->count != shown)
            hc_log_progress(false, hc_path_format("%d of %d jobs are ready", w->count, jobs).text);
        shown = w->count;
    }
    return false;
}

static bool raise_flag(watcher *w, const char *flag, double delay) {
    hc_path temporary = hc_path_format("%s.%d.temporary", flag, (int)getpid());
    w->text.size = 0;
    return hc_buffer_format(&w->text, FLAG_START "%.6f %.6f\n%s", hc_calendar_seconds() + delay,
                            delay, w->ready.data) &&
           hc_file_write_all(temporary.text, w->text.data, w->text.size) &&
           hc_move(temporary.text, flag);
}

static bool may_replace(watcher *w, const char *flag) {
    const char *text = glance_at(flag, &w->text);
    return (!hc_is_folder(flag) && (w->text.size == 0 || hc_starts_with(text, FLAG_START))) ||
           hc_fail("%s exists, and is no start flag; choose another name", flag);
}

bool hc_release_jobs(const char *flag, int jobs, double timeout, double delay) {
    watcher w = {notes_folder(flag)};
    bool ok = may_replace(&w, flag) && await_jobs(&w, jobs, timeout) && raise_flag(&w, flag, delay);
    if (ok)
        hc_info("Released %d job%s, to start in %g s.", w.count, w.count == 1 ? "" : "s", delay);
    hc_buffer_free(&w.text);
    hc_buffer_free(&w.ready);
    hc_pool_free(&w.pool);
    return ok;
}
