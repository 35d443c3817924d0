#include "params/shared.h"

#include "base/file.h"
#include "params/config.h"
#include "params/lookalikes.h"
#include "params/source.h"

// Rank 0 has tried to read the text.
static bool share_text(hc_comm world, const char *what, bool is_read, hc_buffer *text) {
    if (!hc_agree(world, is_read))
        return hc_fail_in("the %s file: ", what);
    return hc_broadcast_buffer(world, text);
}

// A job that is started again goes on from a checkpoint of its own, whatever it first started from.
static bool heed_resume_flag(hc_comm world, hc_options *options) {
    hc_path path = hc_absolute(options->resume_flag);
    if (hc_any(world, world.rank == 0 && hc_exists(path.text))) {
        options->restart = true;
        options->checkpoint = NULL;
    }
    options->resume_flag = hc_pool_format(&options->pool, "%s", path.text);
    return hc_agree(world, world.rank > 0 || hc_is_folder(hc_path_parent(path.text).text) ||
                               hc_fail("the folder of --resume-flag (ResumeFlag) %s does not exist",
                                       path.text));
}

bool hc_read_options(hc_comm world, hc_options *options, int count, char **arguments) {
    bool has_config = count > 0 && arguments[0][0] != '-' && !hc_starts_with_dash(arguments[0]);
    options->config_file = has_config ? arguments[0] : NULL;
    HC_SCOPED(hc_buffer) text = {0};
    bool ok =
        !has_config ||
        (share_text(world, "config",
                    world.rank > 0 || hc_settings_read(hc_path_expand(arguments[0]).text, &text),
                    &text) &&
         hc_parse_config(options, arguments[0], text.data));
    hc_run_flags flags = hc_flags_of(options);
    hc_syntax syntax = {.operands =
                            "a config file must come first, and a script's arguments after --",
                        .flags = flags.table,
                        .pool = &options->pool};
    count -= has_config;
    ok = ok && hc_read_command_line(syntax, &count, has_config ? arguments + 1 : arguments);
    return hc_agree(world, ok) && (!options->resume_flag || heed_resume_flag(world, options));
}

bool hc_read_shared_params(hc_comm world, const hc_options *options, hc_buffer *text) {
    return share_text(world, "params", world.rank > 0 || hc_read_params_text(options, text), text);
}
