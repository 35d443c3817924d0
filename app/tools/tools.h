// The subcommands that work on files alone. Each has a file in this folder.
#ifndef HC_APP_TOOLS_TOOLS_H
#define HC_APP_TOOLS_TOOLS_H

#include "app/commands.h"

extern const hc_subcommand hc_new_command, hc_check_command, hc_accelerate_command,
    hc_encode_command, hc_report_command, hc_plot_command, hc_info_command, hc_diff_command,
    hc_convert_command, hc_merge_command, hc_describe_command;

#endif
