#include "app/tools/tools.h"

#include "app/merge/merge.h"
#include "base/path.h"
#include "params/flags.h"

static int run(int count, char **arguments) {
    if (!hc_read_command_line((hc_syntax){"merge", "OUTPUT_DIR DEST", 2, 2}, &count, arguments))
        return HC_MISUSE;
    return hc_merge_output(hc_path_expand(arguments[0]).text, hc_path_expand(arguments[1]).text)
               ? HC_SUCCESS
               : HC_FAILURE;
}

const hc_subcommand hc_merge_command = {
    "merge", "join the I/O blocks of a run's output",
    "OUTPUT_DIR DEST\n\n"
    "Joins the block_col*row*elem* folders in OUTPUT_DIR into the files that a run with one I/O\n"
    "block would have written, in DEST. It overwrites nothing.\n\n"
    "Example: hypercol merge output merged",
    run};
