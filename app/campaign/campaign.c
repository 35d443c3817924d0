#include "app/campaign/campaign.h"

const hc_subcommand *const hc_campaign_commands[] = {
    &hc_plan_command, &hc_stage_command, &hc_release_command, &hc_throughput_command, NULL};
