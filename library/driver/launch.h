// What the program or the library's caller has asked for, and the columns that are made of it.
#ifndef HC_LIBRARY_DRIVER_LAUNCH_H
#define HC_LIBRARY_DRIVER_LAUNCH_H

#include "params/build.h"

enum { HC_PARAMS_FILE, HC_CONFIG_FILE, HC_LOG_FILE, HC_LAUNCH_FILES };

typedef struct {
    double time; // when it began, on hc_seconds' clock
    hc_options options;
    const char *files[HC_LAUNCH_FILES]; // absolute, since -w changes the directory; "" for none
    hc_buffer params;
    hc_column_spec spec;
    int threads, cores; // of each rank
} hc_launch;

// Fills in `files` from the options.
bool hc_launch_locate_files(hc_launch *launch);
// Reads the params, unless their text is there already, and fills in the rest. Collective.
bool hc_launch_prepare(hc_launch *launch, hc_comm comm, hc_registry registry);
// Gives a column its grid on these ranks. Collective, and fails if any rank's column is NULL.
bool hc_launch_place(const hc_launch *launch, hc_comm comm, hc_column *column);
void hc_launch_free(hc_launch *launch);

#endif
