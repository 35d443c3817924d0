// What an MLPerf log says of the times and the outcome of its run.
#ifndef HC_APP_CAMPAIGN_MLLOG_SUMMARY_H
#define HC_APP_CAMPAIGN_MLLOG_SUMMARY_H

#include "base/common.h"

// Times are in seconds since 1970, and NaN for what has not happened. Of a resumed run, the first
// start and staging count, and the last stop.
typedef struct {
    double started, stopped, staging_started, staging_stopped;
    bool has_succeeded;
    bool was_queued; // it was not meant to start with the others
} hc_mllog_summary;

// Passes over lines that are no events, and warns of events that were cut short.
bool hc_mllog_summarise(const char *path, hc_mllog_summary *summary);

#endif
