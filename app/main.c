#include "app/commands.h"
#include "base/clock.h"
#include "base/limits.h"
#include "base/log.h"
#include "base/version.h"
#include "io/arrays/hdf5.h"
#include "io/checkpoint/signals.h"
#include "mpi/launcher.h"
#include "params/options.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

static bool is_among(const char *flag, int count, char **arguments) {
    for (int i = 0; i < count && strcmp(arguments[i], "--") != 0; i++)
        if (strcmp(arguments[i], flag) == 0)
            return true;
    return false;
}

static bool asks_for_help(int count, char **arguments) {
    return is_among("--help", count, arguments) || is_among("-h", count, arguments);
}

static void print_help(void) {
    HC_SCOPED(hc_buffer) options = {0};
    hc_describe_options(&options);
    printf("usage: [mpiexec -n RANKS] hypercol -p FILE [flags]\n"
           "       [mpiexec -n RANKS] hypercol CONFIG_FILE [flags]\n"
           "       hypercol COMMAND [--help] ...\n\n"
           "Runs a PetaVision params file. A config file has lines Key:value or Key = value.\n\n"
           "%s  --help, --version\n",
           hc_buffer_text(&options));
    hc_list_subcommands();
    printf("\nExample: mpiexec -n 4 hypercol -p lca.params -batchwidth 4 --set V1.VThresh=0.4\n");
}

static int run_subcommand(const hc_subcommand *command, int count, char **arguments) {
    int status = command->run(count, arguments);
    if (status != HC_SUCCESS)
        hc_log_error();
    return status;
}

// Each PvpLayer and NpyLayer keeps its file open, and the usual soft limit is only 1024.
static void allow_many_files(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur >= HC_MOST_GROUPS)
        return;
    files.rlim_cur = files.rlim_max < HC_MOST_GROUPS ? files.rlim_max : HC_MOST_GROUPS;
    setrlimit(RLIMIT_NOFILE, &files);
}

int main(int count, char **arguments) {
    double started = hc_seconds();
    const hc_subcommand *command = count > 1 ? hc_find_subcommand(arguments[1]) : NULL;
    if (asks_for_help(count, arguments)) {
        if (command)
            printf("usage: hypercol %s %s\n", command->name, command->usage);
        else
            print_help();
        return HC_SUCCESS;
    }
    allow_many_files();
    hc_hdf5_skip_cleanup();
    if (command && command->run)
        return run_subcommand(command, count - 2, arguments + 2);
    if (is_among("--version", count, arguments)) {
#ifdef HC_WITHOUT_MPI
        puts("hypercol " HC_VERSION " without MPI");
#else
        puts("hypercol " HC_VERSION);
#endif
        return HC_SUCCESS;
    }
    hc_catch_signals();
    int status = HC_FAILURE;
    if (hc_start_mpi(&count, &arguments))
        status = hc_run_command(hc_comm_of(MPI_COMM_WORLD), started, count - 1, arguments + 1);
    else
        hc_log_error();
    MPI_Finalize();
    return status;
}
