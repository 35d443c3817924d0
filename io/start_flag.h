// Starts separate jobs together, through a shared file system.
//
// A job that is ready keeps rewriting a note in the folder FLAG.ready. The flag names the jobs that
// it releases, so an earlier campaign's flag releases nobody, and only a note that is seen to
// change counts, so a dead job's does not. It also names a moment in the near future, at which all
// of them start however late each has seen it.
#ifndef HC_IO_START_FLAG_H
#define HC_IO_START_FLAG_H

#include "base/common.h"

enum { HC_START_TIMEOUT = 3600 }; // seconds, unless the user says otherwise

// Also returns if an empty flag is made, or touched, during the wait.
bool hc_await_flag(const char *flag, double timeout);
// Waits until so many jobs are ready, and has them start `delay` seconds later.
bool hc_release_jobs(const char *flag, int jobs, double timeout, double delay);

#endif
