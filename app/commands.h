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
    int (*run_together)(hc_comm world, int count, char **arguments); // instead, if it needs MPI
} hc_subcommand;

extern const hc_subcommand hc_new_command, hc_check_command, hc_accelerate_command,
    hc_encode_command, hc_predict_command, hc_report_command, hc_plot_command, hc_info_command,
    hc_diff_command, hc_convert_command, hc_merge_command, hc_describe_command, hc_plan_command,
    hc_stage_command, hc_release_command, hc_throughput_command;

// Prints the names and summaries, for --help.
void hc_list_subcommands(void);

// NULL if there is none of that name.
const hc_subcommand *hc_find_subcommand(const char *name);
// The name that a misspelt one is close to, or NULL.
const char *hc_guess_subcommand(const char *word);

#endif
