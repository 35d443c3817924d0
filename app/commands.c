#include "app/commands.h"

#include "base/text.h"

#include <string.h>

const hc_subcommand *const hc_campaign_commands[] = {
    &hc_plan_command, &hc_stage_command, &hc_release_command, &hc_throughput_command, NULL};

static const hc_subcommand *find_in(const hc_subcommand *const *commands, const char *name) {
    while (*commands && strcmp((*commands)->name, name) != 0)
        commands++;
    return *commands;
}

const hc_subcommand *hc_find_subcommand(const char *name) {
    const hc_subcommand *tool = find_in(hc_tool_commands, name);
    return tool ? tool : find_in(hc_campaign_commands, name);
}

const char *hc_guess_subcommand(const char *word) {
    hc_guess guess = {.word = word};
    for (const hc_subcommand *const *command = hc_tool_commands; *command; command++)
        hc_guess_offer(&guess, (*command)->name);
    for (const hc_subcommand *const *command = hc_campaign_commands; *command; command++)
        hc_guess_offer(&guess, (*command)->name);
    return guess.best;
}
