#include "app/check/check.h"

#include "app/accelerate/accelerate.h"
#include "app/commands.h"
#include "app/measure.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "library/drawing/graph.h"
#include "library/types.h"
#include "mpi/cores.h"
#include "params/config.h"
#include "params/source.h"

#include <string.h>

enum { MOST_RANKS = 1 << 24 };

typedef struct {
    hc_options options;
    const char *params, *config, *graph;
    int ranks;
    bool reads_all_samples;
    hc_mistakes mistakes;
    double disk; // bytes, for all runs
} checker;

// The parser reorders its words, and gets a copy, since they are read twice.
static bool read_flags(checker *c, hc_options *options, int count, char **arguments) {
    const hc_flag own[] = {{"--config", .text = &c->config},
                           {"--graph", .text = &c->graph},
                           {"--ranks", .integer = &c->ranks, .low = 1, .high = MOST_RANKS},
                           {"--all-samples", .is_set = &c->reads_all_samples},
                           {NULL}};
    hc_run_flags flags = hc_flags_of(options);
    hc_syntax syntax = {"check", "PARAMS [flags]", 0, 1, own, &c->options.pool, flags.table};
    char **words = hc_pool_alloc(syntax.pool, count + 1, sizeof *words);
    if (!words || !hc_read_command_line(syntax, &count,
                                        memcpy(words, arguments, (size_t)count * sizeof *words)))
        return false;
    c->params = count > 0 ? words[0] : NULL;
    return true;
}

// Flags name the config file, and then override it. It is taken whole, since it is the run's own.
static bool read_options(checker *c, int count, char **arguments) {
    static const char taken[] = "-p --set -o -s -w -t -columns -rows -planes -batchwidth --";
    hc_options given = {0};
    HC_SCOPED(hc_buffer) text = {0};
    bool ok = read_flags(c, &given, count, arguments) &&
              hc_allow_options(&given, taken, "hypercol check") &&
              (!c->params || !given.params_file || hc_fail("the params file is given twice")) &&
              (!c->config || (hc_settings_read(hc_path_expand(c->config).text, &text) &&
                              hc_parse_config(&c->options, c->config, text.data))) &&
              read_flags(c, &c->options, count, arguments);
    c->options.params_file = c->params ? c->params : c->options.params_file;
    if (ok && c->graph && !hc_has_extension(c->graph, ".svg") &&
        !hc_has_extension(c->graph, ".dot"))
        return hc_fail("--graph is \"%s\", but names the .svg or .dot file to write", c->graph);
    return ok && (c->options.params_file || hc_fail("expected: hypercol check PARAMS [flags]"));
}

static bool count_ranks(checker *c) {
    hc_place size = c->options.layout.size;
    int64_t ranks = hc_product((int64_t)hc_max(1, size.x) * hc_max(1, size.y),
                               (int64_t)hc_max(1, size.z) * hc_max(1, size.b));
    if (c->ranks == 0 && ranks > MOST_RANKS)
        return hc_fail("--ranks, or else the layout, must give from 1 to %d ranks", MOST_RANKS);
    c->ranks = c->ranks > 0 ? c->ranks : (int)ranks;
    return true;
}

static bool write_graph(const hc_column *column, const char *path) {
    HC_SCOPED(hc_buffer) text = {0};
    return (hc_has_extension(path, ".svg") ? hc_graph_svg : hc_graph_dot)(column, &text) &&
           hc_file_write_all(path, text.data, text.size);
}

static bool measure(checker *c, hc_column_spec spec, const hc_column *resolved) {
    hc_layout layout = c->options.layout;
    int threads = c->options.threads > 0 ? c->options.threads
                                         : hc_max(1, hc_core_share(hc_comm_serial()) / c->ranks);
    spec.mistakes = NULL;
    hc_column *column = hc_choose_layout(spec, resolved, c->ranks, &layout)
                            ? hc_measured_column(spec, layout, threads)
                            : NULL;
    if (!column)
        return false;
    hc_log_shapes(column);
    hc_info("Memory: %s a rank, for %s -t %d", hc_format_bytes((double)column->pool.bytes).text,
            hc_layout_flags(layout.size).text, threads);
    c->disk += hc_log_disk_use(column);
    hc_column_free(column);
    return true;
}

static void check_run(checker *c, hc_column_spec spec, const char *graph, int *runs) {
    hc_column *column = hc_build_column(spec, runs);
    if (!column)
        return;
    if (*runs > 1)
        hc_info("This is the first of the sweep's %d runs. All are checked.", *runs);
    if (!measure(c, spec, column))
        hc_mistakes_add(&c->mistakes);
    hc_check_inputs(spec, column, c->reads_all_samples);
    if (graph && !write_graph(column, graph))
        hc_mistakes_add(&c->mistakes);
    if (spec.run == 0 && hc_can_accelerate(column))
        hc_info("The solver can find its codes in one step each: hypercol accelerate %s -o "
                "fast.params",
                c->options.params_file);
    hc_column_free(column);
}

static bool pass_verdict(const checker *c, int runs) {
    int count = c->mistakes.messages.count;
    HC_EACH (const char, message, c->mistakes.messages) {
        hc_error_set("%s", message);
        if (count == 1)
            return false;
        hc_log_error();
    }
    if (count > 0)
        return hc_fail("%d mistakes in all", count);
    if (runs > 1 && isfinite(c->disk))
        hc_info("The files of all %d runs take %s.", runs, hc_format_bytes(c->disk).text);
    hc_log_repeat_warnings();
    hc_info("%s is ready to run.", c->options.params_file);
    return true;
}

static bool check(checker *c) {
    const char *folder = c->options.working_folder;
    hc_path graph = hc_absolute(c->graph ? c->graph : "");
    HC_SCOPED(hc_buffer) text = {0};
    bool ok = hc_read_params_text(&c->options, &text) &&
              (!folder || hc_folder_enter(hc_path_expand(folder).text));
    hc_column_spec spec = {text.data, &c->options, hc_built_in_types(),
                           .default_seed = HC_SMALLEST_SEED, .mistakes = &c->mistakes};
    int runs = 1;
    ok = ok && hc_parse_spec(&spec, &c->options.pool);
    if (ok)
        check_run(c, spec, c->graph ? graph.text : NULL, &runs);
    hc_log_begin_part(false, "");
    while (ok && ++spec.run < runs)
        check_run(c, spec, NULL, &runs);
    hc_log_end_part();
    return ok && pass_verdict(c, runs);
}

static int run(int count, char **arguments) {
    checker c = {0};
    int status = !read_options(&c, count, arguments) || !count_ranks(&c) ? HC_MISUSE
                 : check(&c)                                             ? HC_SUCCESS
                                                                         : HC_FAILURE;
    hc_pool_free(&c.mistakes.pool);
    hc_pool_free(&c.options.pool);
    return status;
}

const hc_subcommand hc_check_command = {
    "check", "list the mistakes in a params file, and what its run will need",
    "PARAMS [flags]\n\n"
    "Lists all mistakes at once, opens the inputs, and prints the shapes, the memory of a rank "
    "and\n"
    "the size that output and checkpoints will reach. It needs no MPI, and writes only the "
    "graph.\n\n"
    "  --set G.P=V       as for a run, and so are -o, -s, -w and -t\n"
    "  -- ARG...         the arguments of a Lua script\n"
    "  -columns N        ranks along x\n"
    "  -rows N           ranks along y\n"
    "  -planes N         ranks along z\n"
    "  -batchwidth N     ranks along the batch\n"
    "  --ranks N         as for mpiexec -n (default: the product of those three)\n"
    "  --config FILE     the run's config file, which may name PARAMS and set the I/O blocks\n"
    "  --all-samples     read every sample, and not only for 10 s of each data set\n"
    "  --graph FILE      draw the network in FILE.svg, or in FILE.dot for Graphviz\n\n"
    "Example: hypercol check lca.params -batchwidth 4 --graph network.svg",
    run};
