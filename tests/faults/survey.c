#include "tests/faults/survey.h"

#include "app/commands.h"
#include "base/clock.h"
#include "base/path.h"
#include "io/crc.h"

#include <execinfo.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_PLACES = 1 << 14, DEEPEST_CHAIN = 64 };

// A call is known by its number, since unwinding the stack at each call of each run would be slow.
// The main thread counts alone, as the others' calls come between its own in no fixed order.
typedef struct {
    uint32_t chain;
    bool in_main_thread;
    int64_t number;
} place;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool in_main_thread;
static place places[MOST_PLACES];
static int place_count;
static int64_t calls[2];
static bool is_exploring;
static const place *failing;

static void note_place(int64_t number) {
    void *frames[DEEPEST_CHAIN];
    uint32_t chain = hc_crc(0, frames, (size_t)backtrace(frames, DEEPEST_CHAIN) * sizeof *frames);
    for (int i = 0; i < place_count; i++)
        if (places[i].chain == chain)
            return;
    if (place_count == MOST_PLACES)
        abort();
    places[place_count++] = (place){chain, in_main_thread, number};
}

bool survey_fails(const char *call, const char *what) {
    pthread_mutex_lock(&lock);
    int64_t number = ++calls[in_main_thread];
    if (is_exploring)
        note_place(number);
    bool fails = failing && failing->in_main_thread == in_main_thread && failing->number == number;
    pthread_mutex_unlock(&lock);
    if (fails)
        dprintf(STDERR_FILENO, "fault: %s %s\n", call, what);
    return fails;
}

// The linker sends the program's own allocations here, and not those of its libraries.
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size), *__wrap_realloc(void *block, size_t size);

void *__wrap_calloc(size_t count, size_t size) {
    return survey_fails("allocate", "memory") ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t size) {
    return survey_fails("allocate", "memory") ? NULL : __real_realloc(block, size);
}

static void run_in(const char *folder, hc_comm world, int count, char **arguments) {
    mkdir(folder, 0777);
    int log = chdir(folder) == 0 ? open("log", O_WRONLY | O_CREAT | O_APPEND, 0666) : -1;
    if (log < 0 || dup2(log, STDOUT_FILENO) < 0 || dup2(log, STDERR_FILENO) < 0)
        abort();
    calls[0] = calls[1] = 0;
    dprintf(log, "status: %d\n", hc_run_command(world, hc_seconds(), count, arguments));
    if (close(log) != 0 || chdir("..") != 0)
        abort();
}

int survey(hc_comm world, survey_plan plan, int count, char **arguments) {
    bool is_chosen = world.rank == plan.rank;
    in_main_thread = true;
    is_exploring = is_chosen;
    run_in("sound", world, count, arguments);
    is_exploring = false;
    int64_t end = place_count;
    hc_max_integers(world, &end, 1);
    for (int at = plan.first; at < end; at += plan.stride) {
        failing = is_chosen ? &places[at] : NULL;
        run_in(hc_path_format("%d", at).text, world, count, arguments);
    }
    failing = NULL;
    return HC_SUCCESS;
}
