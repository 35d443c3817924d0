#include "app/commands.h"

#include "base/error.h"
#include "base/path.h"
#include "io/start_flag.h"
#include "params/flags.h"

static int run(int count, char **arguments) {
    int jobs = 0;
    double timeout = HC_START_TIMEOUT, delay = 1;
    const hc_flag flags[] = {{"--jobs", .integer = &jobs},
                             {"--timeout", .seconds = &timeout},
                             {"--delay", .seconds = &delay},
                             {NULL}};
    if (!hc_read_command_line((hc_syntax){"release", "FILE --jobs N", 1, 1, flags}, &count,
                              arguments))
        return HC_MISUSE;
    if (jobs < 1) {
        hc_error_set("--jobs N must say how many jobs to wait for, 1 or more");
        return HC_MISUSE;
    }
    return hc_release_jobs(hc_path_expand(arguments[0]).text, jobs, timeout, delay) ? HC_SUCCESS
                                                                                    : HC_FAILURE;
}

const hc_subcommand hc_release_command = {
    "release", "start the jobs that wait for a flag file, all at once",
    "FILE --jobs N [--timeout TIME] [--delay TIME]\n\n"
    "Waits until N jobs that were started with --start-flag FILE are ready, and creates FILE.\n\n"
    "  --timeout TIME   give up after 90s, 30m or 1:30:00, releasing none (default 1h)\n"
    "  --delay TIME     from the flag to the start; enough for all nodes to see it (default 1s)\n\n"
    "Example: hypercol release campaign/go --jobs 4",
    run};
