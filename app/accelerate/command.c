#include "app/accelerate/accelerate.h"

#include "app/accelerate/sweeps.h"
#include "app/commands.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "library/types.h"
#include "params/build.h"
#include "params/overrides.h"
#include "params/print.h"
#include "params/source.h"

typedef struct {
    hc_options options; // its pool holds the old columns and the new documents too
    const char *output;
    hc_buffer old_text, new_text, notes;
    hc_mistakes refusals;
} request;

static bool read_flags(request *r, int count, char **arguments) {
    const hc_flag flags[] = {{"-o", .text = &r->output},
                             {"--set", .texts = &r->options.assignments},
                             {"--", .texts = &r->options.script_arguments},
                             {NULL}};
    hc_syntax syntax = {"accelerate", "OLD -o NEW", 1, 1, flags, &r->options.pool};
    if (!hc_read_command_line(syntax, &count, arguments))
        return false;
    r->options.params_file = arguments[0];
    if (hc_is_empty(r->output) || hc_is_params_script(r->output))
        return hc_fail("-o must name the params file to write, such as -o fast.params");
    return !hc_is_same_file(hc_path_expand(arguments[0]).text, hc_path_expand(r->output).text) ||
           hc_fail("-o names %s itself; give the new file another name", arguments[0]);
}

static void free_column(void *column) {
    hc_column_free(column);
}

static hc_column *build_quietly(hc_column_spec spec) {
    hc_log_begin_part(false, "");
    hc_column *column = hc_build_column(spec, &(int){0});
    hc_log_end_part();
    return column;
}

static bool list_refusals(const request *r) {
    HC_EACH (const char, reason, r->refusals.messages) {
        hc_error_set("%s", reason);
        if (r->refusals.messages.count == 1)
            return false;
        hc_log_error();
    }
    return hc_fail("%s is not converted, for these %d reasons", r->options.params_file,
                   r->refusals.messages.count);
}

// Only the first run of a sweep gives warnings and notes, which the others would repeat.
static bool convert_run(request *r, hc_column_spec spec, int run, hc_document *converted) {
    hc_pool *pool = &r->options.pool;
    hc_document single = *converted = (hc_document){.pool = pool, .file = r->options.params_file};
    if (!hc_single_out_run(spec.parsed, run, &single))
        return false;
    spec.parsed = &single;
    hc_column *old = run == 0 ? hc_build_column(spec, &(int){0}) : build_quietly(spec);
    if (!old || !hc_pool_on_free(pool, free_column, old)) {
        hc_column_free(old);
        return false;
    }
    hc_buffer repeated = {0};
    bool ok = hc_accelerate(old, converted, run == 0 ? &r->notes : &repeated, &r->refusals);
    hc_buffer_free(&repeated);
    return ok || list_refusals(r);
}

// A last guard: nothing is written that would not load.
static bool check_result(const request *r) {
    hc_column_spec spec = {r->new_text.data, &(hc_options){.params_file = r->output},
                           hc_built_in_types(), .default_seed = HC_SMALLEST_SEED};
    hc_column *column = build_quietly(spec);
    bool loads = column != NULL;
    hc_column_free(column);
    if (!loads)
        hc_error_prefix("%s is not converted, since the result would be refused: ",
                        r->options.params_file);
    return loads;
}

static bool convert(request *r) {
    hc_pool *pool = &r->options.pool;
    if (!hc_read_params_text(&r->options, &r->old_text))
        return false;
    hc_column_spec spec = {r->old_text.data, &r->options, hc_built_in_types(),
                           .default_seed = HC_SMALLEST_SEED};
    if (!hc_parse_spec(&spec, pool))
        return false;
    int runs = hc_count_runs(spec.parsed);
    hc_document *converted = hc_pool_alloc(pool, runs, sizeof *converted);
    bool ok = converted && hc_buffer_format(&r->notes, "Converted from %s for the solver.\n",
                                            r->options.params_file);
    for (int run = 0; ok && run < runs; run++)
        ok = convert_run(r, spec, run, &converted[run]);
    return ok && hc_join_runs(converted, runs) &&
           hc_print_document(converted, spec.registry, r->notes.data, &r->new_text) &&
           check_result(r) &&
           hc_file_write_all(hc_path_expand(r->output).text, r->new_text.data, r->new_text.size);
}

static void print_notes(request *r) {
    char *rest = r->notes.data;
    for (const char *line; (line = hc_next_line(&rest)) && *line;)
        hc_info("%s", line);
    hc_info("It names the same output folders. Run it with: hypercol -p %s", r->output);
}

static int run(int count, char **arguments) {
    request r = {0};
    int status = !read_flags(&r, count, arguments) ? HC_MISUSE
                 : convert(&r)                     ? HC_SUCCESS
                                                   : HC_FAILURE;
    if (status == HC_SUCCESS)
        print_notes(&r);
    hc_buffer_free(&r.old_text);
    hc_buffer_free(&r.new_text);
    hc_buffer_free(&r.notes);
    hc_pool_free(&r.refusals.pool);
    hc_pool_free(&r.options.pool);
    return status;
}

const hc_subcommand hc_accelerate_command = {
    "accelerate", "rewrite a file's LCA loops for the sparse-code solver",
    "OLD -o NEW [flags]\n\n"
    "Replaces each soft-threshold LCA layer of a params file or Lua script by a SparseCodeLayer,\n"
    "which finds the code that the LCA tends to in one step. A display period becomes that step,\n"
    "and all times follow. Layers, probes and files keep their names. If anything cannot be\n"
    "converted, it says what and why, and writes nothing.\n\n"
    "  -o NEW         the params file to write\n"
    "  --set G.P=V    change a parameter of OLD first\n"
    "  -- ARG...      the arguments of a Lua script\n\n"
    "Example: hypercol accelerate lca.params -o fast.params",
    run};
