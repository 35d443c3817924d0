// The command line of a subcommand: flags from a table, and operands in any place between them.
#ifndef HC_APP_TOOLS_FLAGS_H
#define HC_APP_TOOLS_FLAGS_H

#include "base/common.h"

// Exactly one of the pointers is set. A flag that is not given leaves its variable alone.
typedef struct {
    const char *name;
    bool *is_set; // takes no value
    const char **text;
    int *integer;
    double *number;
} hc_flag;

typedef struct {
    const char *command;  // such as "diff"
    const char *operands; // such as "A B", for messages
    int fewest, most;     // operands
    const hc_flag *flags; // ended by one without a name; may be NULL
} hc_syntax;

// Takes `--flag value` and `--flag=value`; all that follows `--` is an operand. Moves the operands
// to the front of `arguments`, and leaves their number in `count`.
bool hc_read_command_line(hc_syntax syntax, int *count, char **arguments);

#endif
