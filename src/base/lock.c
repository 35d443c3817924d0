#include "base/lock.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/host.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// In seconds.
static const double HEARTBEAT = 0.5, SILENCE = 5, POLL = 0.1;

struct hc_lock {
    int folder, file; // descriptors
    hc_path name;     // of the lock file, in the folder
    pthread_t heart;
    sem_t is_released;
    _Atomic double
        confirmed_at; // when the file was last seen to be this lock's, on hc_seconds' clock
};

// A lock file, as another process sees it.
typedef struct {
    struct stat status;
    char owner[512]; // "PID DESCRIPTOR MACHINE"
} lock_file;

static bool is_same(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

// Names the host, its boot and its PID namespace, within which a process ID means one process.
static hc_path this_machine(void) {
    char boot[40] = "";
    struct stat pids = {0};
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (!file || fscanf(file, "%39s", boot) != 1 || stat("/proc/self/ns/pid", &pids) != 0)
        snprintf(boot, sizeof boot, "unknown-to-%d", (int)getpid());
    if (file)
        fclose(file);
    return hc_path_format("%s %s %llu\n", hc_host_name().text, boot,
                          (unsigned long long)pids.st_ino);
}

// Opens the file anew each time, since NFS would answer a plain stat from its cache.
static bool read_lock(const hc_lock *lock, lock_file *found) {
    *found = (lock_file){0};
    int file = openat(lock->folder, lock->name.text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool ok =
        fstat(file, &found->status) == 0 && read(file, found->owner, sizeof found->owner - 1) >= 0;
    close(file);
    return ok;
}

static bool is_untouched(const hc_lock *lock, const lock_file *first) {
    lock_file now;
    return read_lock(lock, &now) && is_same(&now.status, &first->status) &&
           now.status.st_mtim.tv_sec == first->status.st_mtim.tv_sec &&
           now.status.st_mtim.tv_nsec == first->status.st_mtim.tv_nsec;
}

static bool check_abandoned(const char *path, const hc_lock *lock, const lock_file *found) {
    char *machine;
    long process = strtol(found->owner, &machine, 10), descriptor = strtol(machine, &machine, 10);
    machine += *machine == ' ';
    struct stat held;
    bool is_open = stat(hc_path_format("/proc/%ld/fd/%ld", process, descriptor).text, &held) == 0;
    bool is_known = is_open || errno == ENOENT, is_held = is_open && is_same(&held, &found->status);
    if (!is_known || strcmp(machine, this_machine().text) != 0) {
        for (double end = hc_seconds() + SILENCE; hc_seconds() < end && is_untouched(lock, found);)
            hc_sleep(POLL);
        lock_file now;
        is_held = read_lock(lock, &now) && !is_untouched(lock, found);
    }
    return !is_held || hc_fail("%s is in use by another run (process %ld on %.*s); wait for it to "
                               "end, or give this run a %s of its own",
                               path, process, (int)strcspn(machine, " \n"), machine,
                               hc_is_folder(path) ? "folder" : "file");
}

static bool cannot_lock(const char *path) {
    int cause = errno;
    return hc_fail("cannot write to %s: %s", path, strerror(cause));
}

static bool create_file(hc_lock *lock, const char *path) {
    enum { MOST_TRIES = 10 };
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        lock->file =
            openat(lock->folder, lock->name.text, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (lock->file >= 0 || errno != EEXIST)
            break;
        lock_file found;
        if (!read_lock(lock, &found))
            continue;
        if (!check_abandoned(path, lock, &found))
            return false;
        if (is_untouched(lock, &found) && unlinkat(lock->folder, lock->name.text, 0) != 0 &&
            errno != ENOENT)
            break;
    }
    return (lock->file >= 0 &&
            dprintf(lock->file, "%d %d %s", (int)getpid(), lock->file, this_machine().text) > 0 &&
            fsync(lock->file) == 0) ||
           cannot_lock(path);
}

static bool is_replaced(const hc_lock *lock) {
    lock_file now;
    struct stat own;
    return read_lock(lock, &now) &&
           (fstat(lock->file, &own) == 0 ? !is_same(&own, &now.status) : errno == ESTALE);
}

static void *beat(void *context) {
    hc_lock *lock = context;
    for (;;) {
        double next = hc_calendar_seconds() + HEARTBEAT;
        struct timespec until = {(time_t)next, (long)(1e9 * (next - (double)(time_t)next))};
        if (sem_timedwait(&lock->is_released, &until) == 0)
            return NULL;
        double now = hc_seconds();
        futimens(lock->file, NULL);
        if (!is_replaced(lock))
            lock->confirmed_at = now;
    }
}

static void let_go(hc_lock *lock) {
    bool is_own = lock->file >= 0 && !is_replaced(lock);
    if (is_own)
        unlinkat(lock->folder, lock->name.text, 0);
    if (lock->file >= 0)
        close(lock->file);
    if (lock->folder >= 0)
        close(lock->folder);
    sem_destroy(&lock->is_released);
    free(lock);
}

static hc_lock *take(const char *path, const char *folder, hc_path name) {
    hc_lock *lock = calloc(1, sizeof *lock);
    if (!lock) {
        hc_error_set("out of memory");
        return NULL;
    }
    sem_init(&lock->is_released, 0, 0);
    lock->file = -1;
    lock->name = name;
    lock->confirmed_at = hc_seconds();
    lock->folder = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if ((lock->folder >= 0 || cannot_lock(folder)) && create_file(lock, path) &&
        (pthread_create(&lock->heart, NULL, beat, lock) == 0 ||
         hc_fail("cannot start a thread to keep the lock on %s", path)))
        return lock;
    let_go(lock);
    return NULL;
}

hc_lock *hc_lock_folder(const char *folder) {
    return take(folder, folder, hc_path_format(HC_LOCK_NAME));
}

hc_lock *hc_lock_file(const char *path) {
    return take(path, hc_path_parent(path).text,
                hc_path_format(".%.200s" HC_LOCK_NAME, hc_path_name(path)));
}

bool hc_lock_is_lost(const hc_lock *lock) {
    return lock && hc_seconds() - lock->confirmed_at > SILENCE / 2 && is_replaced(lock);
}

void hc_unlock(hc_lock *lock) {
    if (!lock)
        return;
    sem_post(&lock->is_released);
    pthread_join(lock->heart, NULL);
    let_go(lock);
}
