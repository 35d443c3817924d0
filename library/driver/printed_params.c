#include "library/driver/printed_params.h"

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "base/version.h"
#include "io/blocks.h"
#include "io/output/printed.h"
#include "params/print.h"

#include <string.h>
#include <time.h>

#define DRY_RUN_MARK "dry run"

static bool write_comments(const hc_driver *d, hc_buffer *text) {
    const hc_column *column = d->column;
    char date[64] = "";
    time_t now = time(NULL);
    struct tm local;
    if (localtime_r(&now, &local))
        strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S %Z", &local);
    return hc_buffer_format(text,
                            "hypercol " HC_VERSION ", %s %s\n"
                            "%s, in %d I/O blocks\n"
                            "%d threads a rank, %s kernels\n",
                            d->launch->options.dry_run ? DRY_RUN_MARK : "started", date,
                            hc_layout_flags(column->grid.size).text,
                            hc_place_count(column->grid.blocks), d->launch->threads,
                            column->kernels->name) &&
           (!column->resuming || hc_buffer_format(text, "Resumed from %s\n", d->source.path.text));
}

static bool is_read_by_run(const hc_driver *d, const char *path) {
    for (int i = 0; i < HC_LAUNCH_FILES; i++)
        if (hc_is_same_file(path, d->launch->files[i]) ||
            hc_is_same_file(hc_path_format("%s.lua", path).text, d->launch->files[i]))
            return true;
    return false;
}

static bool is_from_real_run(const char *path) {
    HC_SCOPED(hc_buffer) text = {0};
    return hc_exists(path) && hc_file_read_all(path, &text) &&
           !strstr(hc_buffer_text(&text), ", " DRY_RUN_MARK " ");
}

hc_path hc_printed_params_path(const hc_driver *d) {
    const hc_column *column = d->column;
    hc_path path = hc_path_join(hc_own_block_folder(&column->grid, column->output_path).text,
                                hc_path_expand(column->params_name).text);
    bool is_dry = d->launch->options.dry_run;
    if (is_dry &&
        (is_from_real_run(path.text) || hc_holds_a_run(hc_path_expand(column->output_path).text)))
        path = hc_path_format("%s.dry-run", path.text);
    while (is_read_by_run(d, path.text))
        path = hc_path_format("%s%s", path.text, is_dry ? ".dry-run" : HC_IN_EFFECT_ENDING);
    return path;
}

bool hc_print_settings(hc_driver *d) {
    const hc_column *column = d->column;
    HC_SCOPED(hc_buffer) comments = {0};
    bool ok = !hc_is_block_root(&column->grid) ||
              (write_comments(d, &comments) && hc_print_params(column, comments.data, &d->params) &&
               hc_print_lua(column, comments.data, &d->lua));
    return hc_agree(column->grid.all, ok);
}

bool hc_write_printed_params(const hc_driver *d) {
    const hc_column *column = d->column;
    const hc_grid *grid = &column->grid;
    bool is_shared = hc_path_expand(column->params_name).text[0] == '/';
    if (is_shared ? grid->all.rank > 0 : !hc_is_block_root(grid))
        return hc_agree(grid->all, true);
    hc_path path = hc_printed_params_path(d);
    bool ok = hc_folder_create(hc_own_block_folder(grid, column->output_path).text) &&
              hc_folder_create(hc_path_parent(path.text).text) &&
              hc_file_write_all(path.text, d->params.data, d->params.size) &&
              hc_file_write_all(hc_path_format("%s.lua", path.text).text, d->lua.data, d->lua.size);
    if (ok && d->launch->options.dry_run)
        hc_info("The params are in order. The settings in effect are in %s", path.text);
    else if (hc_ends_with(path.text, HC_IN_EFFECT_ENDING))
        hc_info("%s is an input, so the settings in effect go to %s", column->params_name,
                path.text);
    return hc_agree(grid->all, ok);
}
