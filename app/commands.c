#include "app/commands.h"

#include <string.h>

static const hc_subcommand *find_in(const hc_subcommand *const *commands, const char *name) {
    while (*commands && strcmp((*commands)->name, name) != 0)
        commands++;
    return *commands;
}

const hc_subcommand *hc_find_subcommand(const char *name) {
    const hc_subcommand *tool = find_in(hc_tool_commands, name);
    return tool ? tool : find_in(hc_campaign_commands, name);
}
