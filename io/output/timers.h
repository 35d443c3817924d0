// The time and arithmetic that each group has taken on this rank, as CSV or as a table in the log.
#ifndef HC_IO_OUTPUT_TIMERS_H
#define HC_IO_OUTPUT_TIMERS_H

#include "column/interface/column.h"

bool hc_write_profile_csv(const hc_column *column, hc_buffer *text);
void hc_log_profile(const hc_column *column);

#endif
