// What a run says when all is well: a summary, progress, and a last line.
#ifndef HC_APP_JOB_PROGRESS_H
#define HC_APP_JOB_PROGRESS_H

#include "column/interface/column.h"

typedef struct {
    const hc_column *column;
    double started, last_shown, pause;
    int64_t first_step, last_step;
    hc_traffic before, after; // the steps
} hc_progress;

void hc_log_summary(const hc_column *column);
bool hc_attach_progress(hc_progress *progress, hc_column *column);
// Collective.
void hc_log_ending(const hc_progress *progress, double checkpoint_seconds);

#endif
