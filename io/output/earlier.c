#include "io/output/earlier.h"

#include "base/log.h"
#include "column/interface/state.h"
#include "io/blocks.h"
#include "io/output/claims.h"
#include "io/output/output_info.h"
#include "io/output/printed.h"
#include "io/output/stream.h"

static bool is_of_other_layout(const char *block_folder, hc_place at, hc_place blocks) {
    HC_SCOPED(hc_output_info) info = {0};
    hc_output_info_read(block_folder, &info);
    return hc_place_count(blocks) == 1 || !hc_is_among(blocks, at) ||
           (info.exists && !hc_same_place(info.blocks, blocks));
}

static bool add_if_present(const char *top, const char *name, hc_pool *pool, hc_list *found) {
    return name[0] == '/' || !hc_exists(hc_path_join(top, name).text) ||
           hc_list_add_text(pool, found, name);
}

// What a run in a single block has written under the names that this one uses in its blocks.
static bool list_single_block(const hc_column *column, const char *top, hc_pool *pool,
                              hc_list *found) {
    static const char *const endings[] = {"", ".lua", HC_IN_EFFECT_ENDING,
                                          HC_IN_EFFECT_ENDING ".lua"};
    bool ok = true, has_info = hc_exists(hc_path_join(top, HC_OUTPUT_INFO_NAME).text);
    HC_EACH (const hc_state, state, column->states)
        if (state->kind == HC_STATE_STREAM)
            ok = ok && add_if_present(top, ((const hc_stream *)state->data)->name, pool, found);
    for (int i = 0; has_info && i < HC_COUNT(endings); i++)
        ok = ok && add_if_present(top, hc_path_format("%s%s", column->params_name, endings[i]).text,
                                  pool, found);
    return ok && add_if_present(top, HC_OUTPUT_INFO_NAME, pool, found);
}

// Files and folders, as paths below `top`.
static bool list_other_layouts(const hc_column *column, const char *top, hc_pool *pool,
                               hc_list *found) {
    hc_list names = {0};
    hc_place at, blocks = column->grid.blocks;
    if (!hc_is_block_root(&column->grid))
        return true;
    bool ok = hc_folder_list(top, pool, &names);
    HC_EACH (char, name, names)
        if (hc_parse_block_name(name, &at) &&
            is_of_other_layout(hc_path_join(top, name).text, at, blocks))
            ok = ok && hc_list_add(pool, found, name);
    return ok && (hc_place_count(blocks) == 1 || list_single_block(column, top, pool, found));
}

bool hc_claim_earlier_layout(hc_column *column) {
    static const char role[] = "output of other I/O blocks, which a fresh run moves away; choose "
                               "another outputPath";
    hc_path top = hc_path_expand(column->output_path);
    HC_SCOPED(hc_pool) pool = {0};
    hc_list found = {0};
    bool ok = list_other_layouts(column, top.text, &pool, &found);
    HC_EACH (const char, name, found) {
        hc_path path = hc_path_join(top.text, name);
        hc_list files = {0};
        ok = ok && hc_claim_old_file(column, path.text, role) &&
             hc_folder_list_files(path.text, &pool, &files);
        HC_EACH (const char, file, files)
            ok = ok && hc_claim_old_file(column, hc_path_join(path.text, file).text, role);
    }
    return ok;
}

static bool move_other_layouts(const hc_column *column, const char *top, hc_list found) {
    hc_path aside = hc_unused_path(&column->grid, hc_path_join(top, "earlier-layout").text);
    bool ok = true;
    HC_EACH (const char, name, found) {
        hc_path to = hc_path_join(aside.text, name);
        ok = ok && hc_folder_create(hc_path_parent(to.text).text) &&
             hc_move(hc_path_join(top, name).text, to.text);
    }
    if (!hc_agree(column->grid.all, ok))
        return false;
    hc_info("This is a fresh run, so earlier output of other I/O blocks was moved to %s",
            aside.text);
    return true;
}

static bool holds_nothing(hc_stream *stream) {
    hc_file_stamp stamp;
    return !hc_stamp_of(stream->path, &stamp) || stamp.size <= (int64_t)stream->header_size;
}

bool hc_clear_earlier_output(hc_column *column) {
    hc_comm all = column->grid.all;
    hc_path top = hc_path_expand(column->output_path);
    HC_SCOPED(hc_pool) pool = {0};
    hc_list found = {0};
    bool ok = hc_agree(all, list_other_layouts(column, top.text, &pool, &found)) &&
              (!hc_any(all, found.count > 0) || move_other_layouts(column, top.text, found));
    if (ok && hc_any(all, !hc_for_each_stream(column, holds_nothing)))
        hc_info("This is a fresh run, so an earlier run's output files in %s are emptied and "
                "overwritten.",
                top.text);
    return ok;
}

hc_path hc_unused_path(const hc_grid *grid, const char *stem) {
    for (int number = 1;; number++) {
        hc_path path = hc_path_format("%s-%d", stem, number);
        if (!hc_any(grid->all, hc_is_block_root(grid) && hc_exists(path.text)))
            return path;
    }
}
