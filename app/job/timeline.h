// When a run got ready, started and stopped, and how it ended, in its MLPerf log.
#ifndef HC_APP_JOB_TIMELINE_H
#define HC_APP_JOB_TIMELINE_H

#include "params/options.h"

// When a run's start-up began, and its staging. The times are on hc_seconds' clock.
typedef struct {
    double began;
    double staging_began, staging_ended; // 0 if nothing was staged for it
    bool was_queued;                     // behind another run on the same ranks
} hc_startup_times;

// All three are collective, and do nothing unless the options call for a log.
bool hc_timeline_begin(const hc_column *column, const hc_options *options,
                       hc_startup_times startup);
void hc_timeline_start_clock(const hc_column *column, hc_startup_times startup);
// Returns `ok`, unless the log has failed.
bool hc_timeline_end(const hc_column *column, bool ok);

#endif
