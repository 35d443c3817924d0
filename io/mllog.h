// MLPerf's log: a line of JSON for each event. A process has one at most, and while it has none the
// writing functions do nothing. A write that fails leaves its error pending.
#ifndef HC_IO_MLLOG_H
#define HC_IO_MLLOG_H

#include "base/common.h"

#define HC_MLLOG_NAME "mllog.txt"
#define HC_MLLOG_MARK ":::MLLOG "

bool hc_mllog_open(const char *path, bool appends);
bool hc_mllog_close(void);

// `when` is on hc_seconds' clock. `value` is JSON, and `metadata` the inside of a JSON object.
void hc_mllog_event(double when, const char *key, const char *value, const char *metadata);
void hc_mllog_number(const char *key, double value);
void hc_mllog_numbers(const char *key, const double *values, int count, double scale);
void hc_mllog_text(const char *key, const char *text);
// `value` may be NULL.
void hc_mllog_epoch(const char *key, int64_t epoch, const double *value);

#endif
