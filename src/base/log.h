// The log. Every rank may call these functions; only one, the speaker, prints.
#ifndef HC_BASE_LOG_H
#define HC_BASE_LOG_H

#include "base/memory.h"

void hc_log_set_speaker(bool speaks);
// Sends everything to a file, unless a live run's log is there. Errors reach standard error too.
bool hc_log_to_file(const char *path, bool appends);
void hc_log_close(void);
// Between these two the log is that of one of several parts of the job, each with its own speaker.
// Its lines carry the name, unless it is sent to a file. A part may have one inside it.
void hc_log_begin_part(bool speaks, const char *name);
void hc_log_end_part(void);
// Until the part ends, its warnings are also appended here, whether it speaks or not.
void hc_log_collect_warnings(hc_buffer *lines);

void hc_info(const char *format, ...) HC_PRINTF(1, 2);
void hc_warn(const char *format, ...) HC_PRINTF(1, 2);
// A warning that is too important to scroll away: hc_log_repeat_warnings says it again.
void hc_warn_and_keep(const char *format, ...) HC_PRINTF(1, 2);
void hc_log_repeat_warnings(void);
// Prints the pending error and clears it.
void hc_log_error(void);

// On a terminal a progress line replaces the one before; anywhere else it is a plain line.
bool hc_log_is_terminal(bool standard_error);
void hc_log_progress(bool standard_error, const char *line);

#endif
