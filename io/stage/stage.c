#include "io/stage/stage.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/host.h"
#include "base/log.h"
#include "base/text.h"
#include "io/stage/relay.h"

#include <fcntl.h>
#include <math.h>
#include <sys/file.h>
#include <unistd.h>

// The nodes compare their needs for so many files at a time.
enum { ROUND_FILES = 1024, ROUND_BYTES = ROUND_FILES / 8 };
enum { READ, WRITTEN, PRESENT, TOTALS };

static const double TERMINAL_PAUSE = 0.25, LONGEST_PAUSE = 60;

typedef struct {
    const hc_staged_file *files;
    int64_t count;
    hc_relay relay;
    hc_pool pool;
    bool *is_needed;
    uint8_t *needs; // a bit for each node and each file of a round
    int *nodes;
    int lock; // on the folder
    int64_t needed_bytes, present;
    double started, last_shown, pause;
} stager;

static void show_progress(void *context) {
    stager *s = context;
    double now = hc_seconds(), done = (double)s->relay.bytes_written;
    if (now - s->last_shown < s->pause)
        return;
    double rate = done / (now - s->started), all = (double)s->needed_bytes;
    hc_log_progress(false, hc_path_format("Staging: %s of %s on the first node, %s/s, %s left",
                                          hc_format_bytes(done).text, hc_format_bytes(all).text,
                                          hc_format_bytes(rate).text,
                                          hc_format_duration((all - done) / rate).text)
                               .text);
    s->last_shown = now;
    s->pause =
        hc_log_is_terminal(false) ? TERMINAL_PAUSE : fmin(LONGEST_PAUSE, fmax(1, 2 * s->pause));
}

static bool remove_temporaries(stager *s, const char *stem) {
    hc_list names = {0};
    bool ok = hc_folder_list(s->relay.folder, &s->pool, &names);
    HC_EACH (const char, name, names)
        if (ok && hc_starts_with(name, stem))
            ok = hc_remove(hc_path_join(s->relay.folder, name).text);
    return ok;
}

// Jobs may stage to one disk at once, so a temporary is named after its process, and each holds a
// shared lock. Temporary files that a job finds while it is alone are those of killed ones.
static bool choose_temporary(stager *s) {
    hc_path stem = hc_path_format(".staging-%s-", hc_host_name().text);
    s->relay.temporary =
        hc_path_join(s->relay.folder, hc_path_format("%s%d", stem.text, (int)getpid()).text);
    s->lock = hc_system.open(s->relay.folder, O_RDONLY);
    bool ok = flock(s->lock, LOCK_EX | LOCK_NB) != 0 || remove_temporaries(s, stem.text);
    flock(s->lock, LOCK_SH);
    return ok;
}

// Some file systems keep only whole seconds.
static bool is_copy_of(hc_file_stamp copy, hc_file_stamp source) {
    return copy.size == source.size &&
           (copy.modified == source.modified ||
            copy.modified == source.modified - source.modified % 1000000000);
}

static bool find_needs(stager *s) {
    for (int64_t i = 0; i < s->count; i++) {
        const hc_staged_file *file = &s->files[i];
        hc_file_stamp copy;
        if (!file->is_wanted)
            continue;
        s->is_needed[i] = !hc_stamp_of(hc_staged_path(s->relay.folder, file->name).text, &copy) ||
                          !is_copy_of(copy, file->stamp);
        s->needed_bytes += s->is_needed[i] ? file->stamp.size : 0;
        s->present += !s->is_needed[i];
    }
    int64_t space;
    return hc_free_space(s->relay.folder, &space) &&
           (s->needed_bytes <= space ||
            hc_fail("%s needs %s more, but has %s free; make room, or stage in shards",
                    s->relay.folder, hc_format_bytes((double)s->needed_bytes).text,
                    hc_format_bytes((double)space).text));
}

static bool prepare(stager *s) {
    int nodes = s->relay.leaders.size;
    s->relay.chunk = hc_pool_alloc(&s->pool, HC_STAGE_CHUNK, 1);
    s->is_needed = hc_pool_alloc(&s->pool, s->count, sizeof *s->is_needed);
    s->needs = hc_pool_alloc(&s->pool, nodes, ROUND_BYTES);
    s->nodes = hc_pool_alloc(&s->pool, nodes, sizeof *s->nodes);
    return s->relay.chunk && s->is_needed && s->needs && s->nodes &&
           hc_folder_create(s->relay.folder) && choose_temporary(s) && find_needs(s);
}

// A round takes files from all over the list, so that nodes with different shards all have work.
// All nodes take them in one order, so none waits for another that waits for it.
static void run_round(stager *s, int64_t round, int64_t rounds) {
    hc_comm leaders = s->relay.leaders;
    uint8_t mine[ROUND_BYTES] = {0};
    for (int64_t i = round, bit = 0; i < s->count; i += rounds, bit++)
        mine[bit / 8] |= (uint8_t)(s->is_needed[i] << bit % 8);
    hc_gather_to_all(leaders, mine, sizeof mine, s->needs);
    for (int64_t i = round, bit = 0; i < s->count; i += rounds, bit++) {
        int count = 0;
        for (int node = 0; s->is_needed[i] && node < leaders.size; node++)
            if (s->needs[(int64_t)node * ROUND_BYTES + bit / 8] >> bit % 8 & 1)
                s->nodes[count++] = node;
        if (count > 0)
            hc_relay_file(&s->relay, &s->files[i], s->nodes, count);
    }
}

static bool all_are_well(hc_comm leaders) {
    if (hc_error_pending())
        hc_error_prefix("staging on %s: ", hc_host_name().text);
    return hc_agree(leaders, true);
}

static void report(const stager *s) {
    int64_t totals[TOTALS] = {s->relay.bytes_read, s->relay.bytes_written, s->present};
    int nodes = s->relay.leaders.size;
    hc_sum_integers(s->relay.leaders, totals, TOTALS);
    hc_info("Staged %lld file%s on %d node%s in %s: read %s, wrote %s; %lld copies were there "
            "already.",
            (long long)s->count, s->count == 1 ? "" : "s", nodes, nodes == 1 ? "" : "s",
            hc_format_duration(hc_seconds() - s->started).text,
            hc_format_bytes((double)totals[READ]).text,
            hc_format_bytes((double)totals[WRITTEN]).text, (long long)totals[PRESENT]);
}

static bool fill_disk(const hc_disks *disks, const hc_catalogue *catalogue) {
    stager s = {hc_catalogue_files(catalogue), hc_catalogue_count(catalogue), .lock = -1,
                .started = hc_seconds()};
    s.relay = (hc_relay){disks->leaders, catalogue->root.text, disks->folder.text,
                         .on_chunk = show_progress, .context = &s};
    bool is_prepared = prepare(&s), ok = all_are_well(disks->leaders) && is_prepared;
    int64_t rounds = hc_ceil_div64(s.count, ROUND_FILES);
    for (int64_t round = 0; ok && round < rounds; round++) {
        run_round(&s, round, rounds);
        ok = all_are_well(disks->leaders);
    }
    if (ok)
        report(&s);
    if (s.lock >= 0)
        hc_system.close(s.lock);
    hc_pool_free(&s.pool);
    return ok;
}

static bool join_wishes(const hc_disks *disks, hc_catalogue *catalogue) {
    hc_staged_file *files = hc_catalogue_files(catalogue);
    HC_SCOPED(hc_buffer) wishes = {0};
    bool ok = hc_agree(disks->world, hc_buffer_resize(&wishes, hc_catalogue_count(catalogue), 1));
    for (size_t i = 0; ok && i < wishes.size; i++)
        wishes.data[i] = (char)files[i].is_wanted;
    if (ok)
        hc_or_bytes(disks->node, wishes.data, wishes.size);
    for (size_t i = 0; ok && i < wishes.size; i++)
        files[i].is_wanted = wishes.data[i];
    return ok;
}

bool hc_stage(const hc_disks *disks, hc_catalogue *catalogue) {
    bool ok =
        join_wishes(disks, catalogue) && (disks->leaders.size == 0 || fill_disk(disks, catalogue));
    hc_wait_idly(disks->world);
    return hc_agree(disks->world, ok);
}
