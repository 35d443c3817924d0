#include "app/tools/tools.h"

#include "app/tools/compare.h"
#include "base/error.h"
#include "base/log.h"
#include "base/path.h"
#include "params/flags.h"

// The statuses are those of diff(1), so that a script can tell a difference from trouble.
static int run(int count, char **arguments) {
    hc_comparison c = {0};
    const hc_flag flags[] = {
        {"--tolerance", .number = &c.absolute}, {"--relative", .number = &c.relative}, {NULL}};
    if (!hc_read_command_line(
            (hc_syntax){"diff", "A B [--tolerance X] [--relative X]", 2, 2, flags}, &count,
            arguments))
        return HC_MISUSE;
    if (c.absolute < 0 || c.relative < 0) {
        hc_error_set("a tolerance cannot be negative");
        return HC_MISUSE;
    }
    if (!hc_compare(hc_path_expand(arguments[0]).text, hc_path_expand(arguments[1]).text, &c))
        return HC_MISUSE;
    const char *plural = c.files == 1 ? "" : "s";
    if (c.differing > 0) {
        hc_error_set("differences in %lld of %lld file%s", (long long)c.differing,
                     (long long)c.files, plural);
        return HC_FAILURE;
    }
    if (c.largest > 0)
        hc_info("%lld file%s within the tolerance; the largest difference is %.3g",
                (long long)c.files, plural, c.largest);
    else
        hc_info("%lld file%s with equal values", (long long)c.files, plural);
    return HC_SUCCESS;
}

const hc_subcommand hc_diff_command = {
    "diff", "compare PVP files, checkpoints or output folders, with a tolerance",
    "A B [--tolerance X] [--relative X]\n\n"
    "Compares the values and times of two PVP files, whether dense, sparse or compressed; the\n"
    "numbers of two probe files; or all such files in two checkpoints or output folders.\n"
    "Two values agree if |a - b| <= tolerance + relative * max(|a|, |b|). Both are 0 by default.\n"
    "The status is 0 if all agree, 1 if some differ, and 2 if they cannot be compared.\n\n"
    "Example: hypercol diff one-rank/Last four-ranks/Last --tolerance 1e-5",
    run};
