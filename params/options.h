// The options of a run, which come from flags on the command line and from keys in a config file.
#ifndef HC_PARAMS_OPTIONS_H
#define HC_PARAMS_OPTIONS_H

#include "column/setup/layout.h"
#include "params/flags.h"

// A string that is not given is NULL, and a number 0.
typedef struct {
    hc_pool pool;
    const char *params_file, *output_path, *working_folder, *log_file, *checkpoint, *devices;
    const char *resume_flag; // absolute once hc_read_options has read it
    const char *config_file; // from which options have been read, if any
    uint32_t seed, shuffle;
    int threads;
    hc_layout layout;
    double max_seconds;
    bool restart, dry_run, profile, require_return;
    hc_list assignments; // of "Group.parameter=value"
    hc_list script_arguments;

    int instances;
    const char *stage_folder, *start_flag;
    double start_timeout;
    bool shards, mllog;
    hc_list submission; // of "key=value"
} hc_options;

typedef struct {
    hc_flag table[40]; // the rows that are left over end it
} hc_run_flags;

// The flags and config keys, pointing into these options. Lists and texts go into their pool.
hc_run_flags hc_flags_of(hc_options *options);
// Refuses an option that is given, but whose flag (or key, if it has none) is not among the words
// of `taken`. The message names the `taker`, such as "the library".
bool hc_allow_options(hc_options *options, const char *taken, const char *taker);
// Refuses options that contradict each other or the number of ranks.
bool hc_check_options(const hc_options *options, int ranks);
// Appends the table of flags and keys for --help.
bool hc_describe_options(hc_buffer *text);

#endif
