// MLPerf's log: a line of JSON for each event. A process has one at most, and while it has none the
// writing functions do nothing. A write that fails leaves its error pending.
#ifndef HC_IO_MLLOG_H
#define HC_IO_MLLOG_H

#include "base/common.h"
#include "io/json.h"

#define HC_MLLOG_NAME "mllog.txt"
#define HC_MLLOG_MARK ":::MLLOG "

// With `appends` the file must exist; without, it is created or emptied.
bool hc_mllog_open(const char *path, bool appends);
bool hc_mllog_close(void);

// `when` is on hc_seconds' clock. Takes over `value` and `metadata`, and either may be NULL.
void hc_mllog_event(double when, const char *key, json_t *value, json_t *metadata);
// These two log an event of the present moment. An epoch's `value` may be NULL.
void hc_mllog_number(const char *key, double value);
void hc_mllog_epoch(const char *key, int64_t epoch, const double *value);

#endif
