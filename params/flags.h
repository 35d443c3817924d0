// The parser of every command line: a run's, the subcommands' and the library's. A command lists
// its flags in a table that points to its variables. Nothing here is collective: under mpiexec each
// rank parses the same words, and all succeed or fail alike.
#ifndef HC_PARAMS_FLAGS_H
#define HC_PARAMS_FLAGS_H

#include "base/memory.h"
#include "column/interface/param.h"

// Exactly one of the pointers is set. A flag that is not given leaves its variable alone.
typedef struct {
    const char *name;
    // Only a run's flags have these: a key for config files, and a line for --help. Such a flag
    // may not be given twice, and an empty value clears it.
    const char *key, *placeholder, *help;

    bool *is_set; // takes no value
    const char **text;
    int *integer;
    double *number;
    double *seconds;   // 90s, 30m or 1:30:00
    uint32_t *seed;    // the low 32 bits of a whole number
    hc_list *texts;    // may be repeated; the flag "--" takes all words after it
    hc_array *numbers; // separated by commas; may be repeated

    int low, high;          // the range of an integer, unless both are 0
    const char *unit;       // of that range, such as " of threads"; may be NULL
    bool value_is_optional; // without one, the variable is cleared
} hc_flag;

typedef struct {
    const char *command;  // such as "diff"
    const char *operands; // for messages: such as "A B", or advice if the command takes none
    int fewest, most;     // operands
    const hc_flag *flags; // ended by one with neither name nor key; may be NULL
    hc_pool *pool;        // needed for lists; if given, texts are copied into it
    const hc_flag *more;  // a second table, such as a run's flags (options.h); may be NULL
} hc_syntax;

// Takes `--flag value` and `--flag=value`, with operands in any place between them. All that
// follows `--` is an operand, unless that is a flag. Moves the operands to the front of
// `arguments`, and leaves their number in `count`.
bool hc_read_command_line(hc_syntax syntax, int *count, char **arguments);

// Sets a flag's variable from text. `name` is the flag's name or its key, as the user has written.
bool hc_set_flag(hc_pool *pool, const hc_flag *flag, const char *name, const char *value);

static inline bool hc_is_flag(const hc_flag *row) {
    return row && (row->name || row->key);
}

#endif
