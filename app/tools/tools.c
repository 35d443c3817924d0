#include "app/tools/tools.h"

const hc_subcommand *const hc_tool_commands[] = {&hc_plot_command, &hc_merge_command,
                                                 &hc_describe_command, NULL};
