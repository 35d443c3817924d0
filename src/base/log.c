#include "base/log.h"

#include "base/error.h"
#include "base/file.h"
#include "base/index.h"
#include "base/lock.h"
#include "base/memory.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

enum { DEEPEST_PART = 2 };

static struct {
    bool silent;
    char speaker[32]; // put before lines that mingle with those of other speakers
    FILE *file;
    hc_lock *lock;         // on that file
    FILE *unfinished_line; // the terminal on which a progress line stands
    hc_buffer *collected;
    hc_buffer kept;
    hc_index kept_by_text;
    hc_pool pool;
} sink, outer_sinks[DEEPEST_PART];

static int depth;

static FILE *stream_for(bool standard_error) {
    if (sink.file)
        return sink.file;
    return standard_error ? stderr : stdout;
}

static void erase_progress(void) {
    if (sink.unfinished_line) {
        fputs("\r\033[K", sink.unfinished_line);
        fflush(sink.unfinished_line);
        sink.unfinished_line = NULL;
    }
}

static void print_line(FILE *stream, const char *label, const char *text) {
    if (sink.silent)
        return;
    erase_progress();
    fprintf(stream, "%s%s%s\n", stream == sink.file ? "" : sink.speaker, label, text);
    fflush(stream);
}

#define FORMAT_INTO(text, format)                                                                  \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf(text, sizeof(text), format, arguments);                                          \
        va_end(arguments);                                                                         \
    } while (0)

void hc_log_set_speaker(bool speaks) {
    sink.silent = !speaks;
}

// A device or a pipe may be shared, and a folder that cannot be written has no room for a lock.
static bool lock_log(const char *path) {
    char target[PATH_MAX];
    hc_file_stamp stamp;
    bool exists = hc_exists(path);
    if (exists && !(hc_stamp_of(path, &stamp) && realpath(path, target)))
        return true;
    const char *file = exists ? target : path;
    return access(hc_path_parent(file).text, W_OK) != 0 || (sink.lock = hc_lock_file(file)) != NULL;
}

bool hc_log_to_file(const char *path, bool appends) {
    if (sink.silent)
        return true;
    sink.file = lock_log(path) ? hc_file_create_stream(path, appends) : NULL;
    return sink.file != NULL;
}

static void forget_warnings(void) {
    hc_buffer_free(&sink.kept);
    hc_pool_free(&sink.pool);
    sink.kept_by_text = (hc_index){0};
}

void hc_log_close(void) {
    erase_progress();
    if (sink.file)
        fclose(sink.file);
    hc_unlock(sink.lock);
    sink.file = NULL;
    sink.lock = NULL;
    forget_warnings();
}

void hc_log_begin_part(bool speaks, const char *name) {
    erase_progress();
    outer_sinks[depth++] = sink;
    memset(&sink, 0, sizeof sink);
    sink.silent = !speaks;
    snprintf(sink.speaker, sizeof sink.speaker, "[%s] ", name);
}

void hc_log_end_part(void) {
    hc_log_close();
    sink = outer_sinks[--depth];
}

void hc_log_collect_warnings(hc_buffer *lines) {
    sink.collected = lines;
}

void hc_info(const char *format, ...) {
    char text[HC_ERROR_SIZE];
    FORMAT_INTO(text, format);
    print_line(stream_for(false), "", text);
}

void hc_warn(const char *format, ...) {
    char text[HC_ERROR_SIZE];
    FORMAT_INTO(text, format);
    print_line(stream_for(true), "warning: ", text);
    if (sink.collected)
        hc_buffer_format(sink.collected, "%s\n", text);
}

void hc_warn_and_keep(const char *format, ...) {
    char text[HC_ERROR_SIZE];
    FORMAT_INTO(text, format);
    // Each run of a sweep reads the same params.
    if ((sink.silent && !sink.collected) || hc_index_find(&sink.kept_by_text, text))
        return;
    hc_warn("%s", text);
    char *copy = hc_pool_format(&sink.pool, "%s", text);
    if (copy && hc_index_add(&sink.pool, &sink.kept_by_text, copy, copy))
        hc_buffer_format(&sink.kept, "\nwarning: %s", text);
}

void hc_log_repeat_warnings(void) {
    if (sink.kept.size > 0)
        print_line(stream_for(true), "Warnings from this run, once more:", sink.kept.data);
    forget_warnings();
}

void hc_log_error(void) {
    if (sink.file)
        print_line(sink.file, "error: ", hc_error_message());
    print_line(stderr, "error: ", hc_error_message());
    hc_error_clear();
}

// Open MPI's mpiexec relays a rank's output through a terminal of its own, even into a file. That
// one does not turn LF into CR LF, and then what counts is where mpiexec itself writes.
bool hc_log_is_terminal(bool standard_error) {
    int descriptor = fileno(stream_for(standard_error));
    struct termios modes;
    if (sink.speaker[0] != '\0' || tcgetattr(descriptor, &modes) != 0)
        return false;
    if (modes.c_oflag & ONLCR)
        return true;
    struct stat own, launcher;
    return fstat(descriptor, &own) == 0 &&
           stat(hc_path_format("/proc/%d/fd/%d", (int)getppid(), descriptor).text, &launcher) ==
               0 &&
           S_ISCHR(launcher.st_mode) && launcher.st_rdev != own.st_rdev;
}

void hc_log_progress(bool standard_error, const char *line) {
    FILE *stream = stream_for(standard_error);
    if (sink.silent || !hc_log_is_terminal(standard_error)) {
        print_line(stream, "", line);
        return;
    }
    fprintf(stream, "\r%s\033[K", line);
    fflush(stream);
    sink.unfinished_line = stream;
}
