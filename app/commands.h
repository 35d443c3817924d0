// What the program can be asked to do. Each takes its own arguments and returns the exit status.
#ifndef HC_APP_COMMANDS_H
#define HC_APP_COMMANDS_H

#include "mpi/comm.h"

enum { HC_SUCCESS, HC_FAILURE, HC_MISUSE };

// Collective. `started` is when the program did, on hc_seconds' clock.
int hc_run_command(hc_comm world, double started, int count, char **arguments);

typedef struct {
    const char *name, *summary, *usage;
    int (*run)(int count, char **arguments); // leaves an error unless it succeeds
} hc_subcommand;

// Those that work on files alone, without MPI. NULL ends the list.
extern const hc_subcommand *const hc_tool_commands[];

#endif
