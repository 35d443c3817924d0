// How a run is started: the flags of the command line, and the same things as config keys.
#ifndef HC_PARAMS_OPTIONS_H
#define HC_PARAMS_OPTIONS_H

#include "column/setup/layout.h"

// A string that is not given is NULL, and a number 0.
typedef struct {
    hc_pool pool;
    const char *params_file, *output_path, *working_folder, *log_file, *checkpoint, *devices;
    const char *config_file; // that they have come from, if any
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

typedef struct hc_option hc_option;

// Flags replace what a config file has set, so they come second.
bool hc_parse_flags(hc_options *options, int count, char **arguments);
// Takes `Key:value` and INI lines, in any mixture. Changes the text.
bool hc_parse_config(hc_options *options, const char *file, char *text);
// Refuses any that is given and not among the flags and keys in `taken`, which NULL ends.
bool hc_allow_options(const hc_options *options, const char *const *taken, const char *taker);
bool hc_check_options(const hc_options *options, int ranks);
bool hc_describe_options(hc_buffer *text);
// A time such as 90s or 1:30:00, as the value of the option of that name.
bool hc_read_duration(const char *name, const char *value, double *seconds);

// For the config file's reader. An unknown key leaves an error.
const hc_option *hc_find_key(const char *key);
bool hc_option_takes_text(const hc_option *option);
bool hc_set_key(hc_options *options, const hc_option *option, const char *value);

#endif
