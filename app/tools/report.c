#include "app/commands.h"

#include "app/report/report.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "io/output/printed.h"
#include "library/types.h"
#include "params/flags.h"

static bool report_run(const char *folder, const char *params, const char *output) {
    if (!hc_is_folder(folder))
        return hc_fail("%s is not a folder", folder);
    hc_path printed = params ? hc_path_expand(params) : hc_find_printed_params(folder);
    if (printed.text[0] == '\0')
        return hc_fail("%s has no pv.params; name a run's outputPath, or its printed params with "
                       "--params",
                       folder);
    hc_path page = output ? hc_path_expand(output) : hc_path_join(folder, "report.html");
    hc_column *column = hc_read_printed_params(printed.text, hc_built_in_types());
    bool ok = column && hc_write_report(column, folder, page.text);
    hc_column_free(column);
    if (ok)
        hc_info("%s", page.text);
    return ok;
}

// The runs of a sweep, and the instances of a job, each have a folder below the outputPath.
static bool find_runs(const char *folder, hc_pool *pool, hc_list *runs) {
    hc_list names = {0};
    bool ok = hc_folder_list(folder, pool, &names);
    HC_EACH (const char, name, names) {
        if (!ok || !(hc_starts_with(name, "paramsweep_") || hc_starts_with(name, "instance_")))
            continue;
        char *path = hc_pool_format(pool, "%s", hc_path_join(folder, name).text);
        ok = path && (hc_find_printed_params(path).text[0] != '\0' ? hc_list_add(pool, runs, path)
                                                                   : find_runs(path, pool, runs));
    }
    return ok;
}

static bool report(const char *folder, const char *params, const char *output) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_list runs = {0};
    bool is_run = params || hc_find_printed_params(folder).text[0] != '\0';
    bool ok = is_run || find_runs(folder, &pool, &runs);
    if (ok && runs.count > 0 && output)
        ok = hc_fail(
            "%s holds %d runs, which get a page each; leave out -o, or name one, such as %s",
            folder, runs.count, (const char *)runs.items[0]);
    HC_EACH (const char, run, runs)
        ok = ok && report_run(run, NULL, NULL);
    return ok && (runs.count > 0 || report_run(folder, params, output));
}

static int run(int count, char **arguments) {
    const char *output = NULL, *params = NULL;
    const hc_flag flags[] = {{"-o", .text = &output}, {"--params", .text = &params}, {NULL}};
    if (!hc_read_command_line((hc_syntax){"report", "OUTPUT_DIR [-o OUT.html]", 1, 1, flags},
                              &count, arguments))
        return HC_MISUSE;
    if (output && !hc_has_extension(output, ".html")) {
        hc_error_set("-o is \"%s\", but names the .html file to write", output);
        return HC_MISUSE;
    }
    return report(hc_path_expand(arguments[0]).text, params, output) ? HC_SUCCESS : HC_FAILURE;
}

const hc_subcommand hc_report_command = {
    "report", "write one HTML page about a run, finished or not",
    "OUTPUT_DIR [-o OUT.html] [--params FILE]\n\n"
    "Shows the dictionary over time, input beside reconstruction, energy, sparsity, loss, the\n"
    "network, and where the time went, as far as the run has written them. The page needs no\n"
    "other file. Block folders need no merging. Each run of a sweep gets a page in its folder.\n\n"
    "  -o OUT.html     the page (default: OUTPUT_DIR/report.html)\n"
    "  --params FILE   the run's printed params, if they are not in OUTPUT_DIR\n\n"
    "Example: hypercol report output",
    run};
