// The subcommands for running many models at once.
#ifndef HC_APP_CAMPAIGN_CAMPAIGN_H
#define HC_APP_CAMPAIGN_CAMPAIGN_H

#include "app/commands.h"

extern const hc_subcommand hc_plan_command, hc_stage_command, hc_release_command,
    hc_throughput_command;

#endif
