#include "app/tools/tools.h"

const hc_subcommand *const hc_tool_commands[] = {
    &hc_new_command,     &hc_check_command, &hc_accelerate_command, &hc_encode_command,
    &hc_report_command,  &hc_plot_command,  &hc_info_command,       &hc_diff_command,
    &hc_convert_command, &hc_merge_command, &hc_describe_command,   NULL};
