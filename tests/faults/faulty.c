// The program with its file operations watched and tampered with, as the environment says:
//   FAULT_AT=N       the Nth operation fails, and a line "fault: CALL PATH" says which it was
//   FAULT_LASTS=1    so do all later ones, as on a full disk
//   FAULT_CALL=NAME, FAULT_PATH=TEXT, FAULT_RANK=R   only operations that match are counted
//   FAULT_ERRNO=E    the reason given (default EIO)
//   FAULT_SIGNAL=S   the rank gets this signal, and the operation does not fail
//   FAULT_GARBLES=1  a write does not fail, but changes its first byte
//   FAULT_JOURNAL=F  all ranks append each operation to F, in the order in which they happen: a
//                    line of rank, call, result, descriptor, number, path and second path, then
//                    any data
//   FAULT_JOURNAL_PATH=TEXT   only those whose path matches
//   FAULT_SURVEY=N   see survey.h; it takes every Nth place, from FAULT_FIRST on, on FAULT_RANK
//   FAULT_LOCALE=L   it first sets this locale, as a program that links the library might
//   FAULT_NO_THREADS=1   MPI is started without support for threads
// Its sends are never buffered.
#include "app/commands.h"
#include "base/clock.h"
#include "base/file.h"
#include "io/checkpoint/signals.h"
#include "tests/faults/survey.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { MOST_DESCRIPTORS = 256 };

typedef struct {
    const char *call, *path, *target;
    int descriptor;
    int64_t number;   // the flags, offset or size
    const void *data; // as many bytes as the result says
} operation;

static hc_system_calls real;
static hc_path open_paths[MOST_DESCRIPTORS];
static int rank, journal = -1;

static int setting(const char *name, int otherwise) {
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

static bool matches(const char *name, const char *text) {
    const char *wanted = getenv(name);
    return !wanted || strstr(text, wanted);
}

static bool is_chosen(const operation *op) {
    static int count;
    int at = setting("FAULT_AT", 0);
    if (at == 0 || setting("FAULT_RANK", rank) != rank || !matches("FAULT_CALL", op->call) ||
        !matches("FAULT_PATH", op->path))
        return false;
    return ++count == at || (count > at && setting("FAULT_LASTS", 0));
}

static bool is_journalled(const operation *op) {
    return journal >= 0 && matches("FAULT_JOURNAL_PATH", op->path);
}

// Whether the operation may go ahead. The lock keeps the journal in the order of the effects.
static bool begin(const operation *op) {
    bool fails = is_chosen(op);
    if (fails)
        dprintf(STDERR_FILENO, "fault: %s %s\n", op->call, op->path);
    fails |= survey_fails(op->call, op->path);
    if (fails && setting("FAULT_SIGNAL", 0))
        fails = raise(setting("FAULT_SIGNAL", 0)) != 0;
    if (is_journalled(op))
        flock(journal, LOCK_EX);
    if (fails)
        errno = setting("FAULT_ERRNO", EIO);
    return !fails;
}

static ssize_t end(const operation *op, ssize_t result) {
    if (!is_journalled(op))
        return result;
    int cause = errno;
    dprintf(journal, "%d\t%s\t%zd\t%d\t%lld\t%s\t%s\n", rank, op->call, result, op->descriptor,
            (long long)op->number, op->path, op->target ? op->target : "");
    if (op->data && result > 0 && write(journal, op->data, (size_t)result) != result)
        abort();
    flock(journal, LOCK_UN);
    errno = cause;
    return result;
}

static operation on_descriptor(const char *call, int descriptor, int64_t number) {
    return (operation){.call = call,
                       .path = open_paths[descriptor].text,
                       .descriptor = descriptor,
                       .number = number};
}

static int faulty_open(const char *path, int flags) {
    operation op = {.call = "open", .path = path, .number = flags};
    int descriptor = begin(&op) ? real.open(path, flags) : -1;
    if (descriptor >= MOST_DESCRIPTORS)
        abort();
    if (descriptor >= 0)
        open_paths[descriptor] = hc_path_format("%s", path);
    return (int)end(&op, descriptor);
}

// As in the kernel, a close that fails still gives the descriptor back.
static int faulty_close(int descriptor) {
    operation op = on_descriptor("close", descriptor, 0);
    int result = real.close(descriptor);
    return (int)end(&op, begin(&op) ? result : -1);
}

static ssize_t faulty_pread(int descriptor, void *bytes, size_t size, off_t offset) {
    operation op = on_descriptor("pread", descriptor, offset);
    return end(&op, begin(&op) ? real.pread(descriptor, bytes, size, offset) : -1);
}

static ssize_t faulty_pwrite(int descriptor, const void *bytes, size_t size, off_t offset) {
    operation op = on_descriptor("pwrite", descriptor, offset);
    op.data = bytes;
    if (begin(&op))
        return end(&op, real.pwrite(descriptor, bytes, size, offset));
    if (!setting("FAULT_GARBLES", 0))
        return end(&op, -1);
    char wrong = (char)~*(const char *)bytes;
    return end(&op, real.pwrite(descriptor, &wrong, 1, offset));
}

static int faulty_ftruncate(int descriptor, off_t size) {
    operation op = on_descriptor("ftruncate", descriptor, size);
    return (int)end(&op, begin(&op) ? real.ftruncate(descriptor, size) : -1);
}

static int faulty_fsync(int descriptor) {
    operation op = on_descriptor("fsync", descriptor, 0);
    return (int)end(&op, begin(&op) ? real.fsync(descriptor) : -1);
}

static int faulty_rename(const char *from, const char *to) {
    operation op = {.call = "rename", .path = from, .target = to};
    return (int)end(&op, begin(&op) ? real.rename(from, to) : -1);
}

static int faulty_remove(const char *path) {
    operation op = {.call = "remove", .path = path};
    return (int)end(&op, begin(&op) ? real.remove(path) : -1);
}

static int faulty_mkdir(const char *path, mode_t mode) {
    operation op = {.call = "mkdir", .path = path};
    return (int)end(&op, begin(&op) ? real.mkdir(path, mode) : -1);
}

// MPI may hold any send until its receive has been posted, so here it always does.
int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) {
    return PMPI_Ssend(buf, count, datatype, dest, tag, comm);
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
    return PMPI_Issend(buf, count, datatype, dest, tag, comm, request);
}

static int run(hc_comm world, double started, int count, char **arguments) {
    const char *journal_path = getenv("FAULT_JOURNAL");
    if (journal_path && (journal = open(journal_path, O_WRONLY | O_CREAT | O_APPEND, 0666)) < 0)
        abort();
    rank = world.rank;
    real = hc_system;
    hc_system = (hc_system_calls){faulty_open,   faulty_close,     faulty_pread,
                                  faulty_pwrite, faulty_ftruncate, faulty_fsync,
                                  faulty_rename, faulty_remove,    faulty_mkdir};
    const char *locale = getenv("FAULT_LOCALE");
    if (locale && !setlocale(LC_ALL, locale))
        abort();
    survey_plan plan = {setting("FAULT_RANK", 0), setting("FAULT_FIRST", 0),
                        setting("FAULT_SURVEY", 0)};
    if (plan.stride > 0)
        return survey(world, plan, count - 1, arguments + 1);
    return hc_run_command(world, started, count - 1, arguments + 1);
}

int main(int count, char **arguments) {
    double started = hc_seconds();
    hc_catch_signals();
    // Without a launcher MPI is not started, so that a run takes milliseconds.
    if (!getenv("PMIX_RANK") && !getenv("PMI_RANK"))
        return run(hc_comm_serial(), started, count, arguments);
    int thread_level = setting("FAULT_NO_THREADS", 0) ? MPI_THREAD_SINGLE : MPI_THREAD_FUNNELED;
    MPI_Init_thread(&count, &arguments, thread_level, &thread_level);
    int status = run(hc_comm_of(MPI_COMM_WORLD), started, count, arguments);
    MPI_Finalize();
    return status;
}
