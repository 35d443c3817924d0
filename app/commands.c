#include "app/commands.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

// In the order of --help. Those from `plan` on are for many models at once.
static const hc_subcommand *const commands[] = {
    &hc_new_command,     &hc_check_command,   &hc_accelerate_command, &hc_encode_command,
    &hc_predict_command, &hc_report_command,  &hc_plot_command,       &hc_info_command,
    &hc_diff_command,    &hc_convert_command, &hc_merge_command,      &hc_describe_command,
    &hc_plan_command,    &hc_stage_command,   &hc_release_command,    &hc_throughput_command};

void hc_list_subcommands(void) {
    puts("\nCommands:");
    for (int i = 0; i < HC_COUNT(commands); i++) {
        if (commands[i] == &hc_plan_command)
            puts("\nCommands for many models at once:");
        printf("  %-10s %s\n", commands[i]->name, commands[i]->summary);
    }
}

const hc_subcommand *hc_find_subcommand(const char *name) {
    for (int i = 0; i < HC_COUNT(commands); i++)
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    return NULL;
}

const char *hc_guess_subcommand(const char *word) {
    hc_guess guess = {.word = word};
    for (int i = 0; i < HC_COUNT(commands); i++)
        hc_guess_offer(&guess, commands[i]->name);
    return guess.best;
}
