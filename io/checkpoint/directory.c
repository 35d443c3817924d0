#include "io/checkpoint/directory.h"

#include "base/file.h"
#include "base/lock.h"
#include "base/log.h"
#include "base/text.h"
#include "io/blocks.h"
#include "io/checkpoint/commit.h"
#include "io/checkpoint/load.h"
#include "io/output/claims.h"
#include "io/output/earlier.h"

#include <stdlib.h>
#include <string.h>

#define PREFIX "Checkpoint"

// By name alone, so it also answers for what does not exist.
static bool is_named_within(const char *path, const char *folder) {
    return hc_starts_with(hc_path_format("%s/", hc_path_expand(path).text).text,
                          hc_path_format("%s/", folder).text);
}

// A checkpoint needs a folder of its own: output would change its files, and be set aside with it.
static bool holds_other_things(const hc_column *column, const char *folder) {
    return is_named_within(column->output_path, folder) ||
           hc_is_within(hc_path_expand(column->output_path).text, folder) ||
           hc_is_within(".", folder);
}

bool hc_holds_a_run(const char *folder) {
    static const char *const marks[] = {HC_OUTPUT_INFO_NAME, HC_FIRST_BLOCK_NAME, HC_TIME_NAME};
    for (int i = 0; i < HC_COUNT(marks); i++)
        if (hc_exists(hc_path_join(folder, marks[i]).text))
            return true;
    return false;
}

// True if the checkpoint directory lies in another run's output, or if another run has printed the
// params that name it.
static bool is_of_another_run(const char *folder, const char *output, const char *params_file) {
    if (!hc_is_folder(folder))
        return false;
    for (hc_path at = hc_path_parent(hc_absolute(folder).text);
         strlen(at.text) > 1 && !hc_is_within(".", at.text) && !hc_is_same_file(at.text, output);
         at = hc_path_parent(at.text))
        if (hc_holds_a_run(at.text))
            return true;
    hc_path home = hc_path_parent(params_file);
    return hc_holds_a_run(home.text) && hc_exists(hc_path_format("%s.lua", params_file).text) &&
           !hc_is_within(home.text, output) && !hc_is_within(home.text, folder) &&
           !hc_is_within(folder, output);
}

bool hc_checkpoint_dir_of(hc_column *column, const char *params_file, hc_checkpoint_dir *dir) {
    hc_checkpoint_settings *settings = &column->checkpoints;
    hc_comm all = column->grid.all;
    const char *param = settings->periodic ? "checkpointWriteDir" : "lastCheckpointDir";
    const char **folder = settings->periodic ? &settings->folder : &settings->last_folder;
    *dir = (hc_checkpoint_dir){.column = column, .is_periodic = settings->periodic};
    if (hc_is_empty(*folder))
        return true;
    dir->folder = hc_path_expand(*folder);
    if (!settings->periodic &&
        hc_any(all, all.rank == 0 && holds_other_things(column, dir->folder.text))) {
        dir->folder = hc_path_join(dir->folder.text, "Last");
        hc_warn_at(&column->object, param,
                   "lastCheckpointDir holds the output or the working directory, so the checkpoint "
                   "goes to %s",
                   dir->folder.text);
    }
    const hc_setting *given = hc_find_setting(column->object.settings, param);
    hc_path output = hc_path_expand(column->output_path);
    if (!given || hc_starts_with(given->where, "--set") ||
        !hc_any(all,
                all.rank == 0 && is_of_another_run(dir->folder.text, output.text, params_file)))
        return true;
    hc_path own = hc_path_join(output.text, settings->periodic ? "Checkpoints" : "Last");
    hc_info("%s = \"%s\" belongs to another run, so this run's checkpoints go to %s", param,
            *folder, own.text);
    if (!hc_any(all, all.rank == 0 && hc_is_folder(own.text)))
        dir->borrowed = dir->folder;
    dir->folder = own;
    *folder = hc_pool_format(&column->pool, "%s", own.text);
    return hc_agree(all, *folder != NULL);
}

hc_path hc_checkpoint_path(const hc_checkpoint_dir *dir, int64_t step) {
    const hc_column *column = dir->column;
    if (!dir->is_periodic)
        return dir->folder;
    int width = column->checkpoints.index_width;
    double length = hc_column_length(column);
    if (width < 0)
        width = length < 1e18 ? snprintf(NULL, 0, "%.0f", length) : 1;
    return hc_path_join(dir->folder.text,
                        hc_path_format(PREFIX "%0*lld", width, (long long)step).text);
}

static int64_t step_in_name(const char *name) {
    int64_t step;
    if (!hc_starts_with(name, PREFIX))
        return -1;
    name += strlen(PREFIX);
    return strspn(name, "0123456789") == strlen(name) && hc_parse_integer(name, 10, &step) ? step
                                                                                           : -1;
}

// Folders are compared by identity, so that it does not matter how a path is spelt.
static bool is_checkpoint_folder(const hc_checkpoint_dir *dir, const char *path) {
    const char *folder = dir->folder.text, *name = hc_path_name(path);
    hc_path parent = hc_path_parent(path);
    if (dir->is_periodic)
        return step_in_name(name) >= 0 && hc_is_same_file(parent.text, folder);
    return strcmp(name, hc_path_name(folder)) == 0 &&
           hc_is_same_file(parent.text, hc_path_parent(folder).text);
}

bool hc_is_among_checkpoints(const hc_checkpoint_dir *dir, const char *path) {
    hc_comm all = dir->column->grid.all;
    if (hc_is_empty(path) || dir->folder.text[0] == '\0')
        return false;
    bool holds = false;
    for (hc_path at = hc_absolute(path); all.rank == 0 && !holds && strlen(at.text) > 1;
         at = hc_path_parent(at.text))
        holds = is_checkpoint_folder(dir, at.text);
    return hc_any(all, holds);
}

static int by_step(const void *a, const void *b) {
    int64_t first = step_in_name(*(char *const *)a), second = step_in_name(*(char *const *)b);
    return (first > second) - (first < second);
}

bool hc_list_numbered_checkpoints(const char *folder, hc_pool *pool, hc_list *found) {
    hc_list names = {0};
    bool ok = hc_folder_list(folder, pool, &names);
    HC_EACH (char, name, names)
        if (step_in_name(name) >= 0)
            ok = ok && hc_list_add(pool, found, name);
    if (found->count > 0)
        qsort(found->items, (size_t)found->count, sizeof(void *), by_step);
    return ok;
}

static bool is_part_of_checkpoint(const char *name) {
    hc_place at;
    return strcmp(name, HC_TIME_NAME) == 0 || strcmp(name, HC_MANIFEST_NAME) == 0 ||
           strcmp(name, HC_TEMPORARY_NAME) == 0 || hc_parse_block_name(name, &at);
}

// The names of the checkpoints that this rank sees, oldest first; "" for lastCheckpointDir itself.
static bool list_checkpoints(const hc_checkpoint_dir *dir, hc_pool *pool, hc_list *found) {
    static char itself[] = "";
    hc_list names = {0};
    if (dir->folder.text[0] == '\0' || !hc_is_block_root(&dir->column->grid))
        return true;
    if (dir->is_periodic)
        return hc_list_numbered_checkpoints(dir->folder.text, pool, found);
    bool ok = hc_folder_list(dir->folder.text, pool, &names);
    HC_EACH (char, name, names)
        if (is_part_of_checkpoint(name))
            return hc_list_add(pool, found, itself);
    return ok;
}

static hc_path sibling(const hc_checkpoint_dir *dir, const char *name) {
    return hc_path_format("%s%s%s", dir->folder.text, dir->is_periodic ? "/" : ".", name);
}

hc_path hc_path_passed_by(const hc_checkpoint_dir *dir, const char *reason) {
    return hc_unused_path(&dir->column->grid, sibling(dir, reason).text);
}

void hc_log_passed_by(const hc_checkpoint_dir *dir) {
    static const char *const folders[][2] = {
        {"rescued-1", "A run whose output failed has left its state"},
        {"blown-up-1", "A run that blew up has left its state"},
        {"earlier-run-1", "A later start has set checkpoints aside"}};
    for (int i = 0; dir->column->grid.all.rank == 0 && i < HC_COUNT(folders); i++) {
        hc_path path = sibling(dir, folders[i][0]);
        if (hc_exists(path.text))
            hc_info("%s in %s, which -c takes.", folders[i][1], path.text);
    }
}

// Roots that share a disk all make the same moves, and whichever is first does the work. The newest
// checkpoint goes last, so that until then the earlier run can be resumed as if nothing had begun.
static bool move_aside(const hc_checkpoint_dir *dir, hc_list names, const char *aside) {
    const char *folder = dir->folder.text;
    if (names.count == 0)
        return true;
    if (!dir->is_periodic)
        return hc_move(folder, aside) && hc_sync(hc_path_parent(folder).text);
    bool ok = hc_folder_create(aside);
    HC_EACH (const char, name, names)
        ok = ok && hc_move(hc_path_join(folder, name).text, hc_path_join(aside, name).text);
    return ok && hc_sync(aside) && hc_sync(folder);
}

// Sets aside all but the checkpoints before `first_step`, and the one at `kept`.
static bool set_aside(const hc_checkpoint_dir *dir, int64_t first_step, const char *kept,
                      const char *what) {
    hc_comm all = dir->column->grid.all;
    HC_SCOPED(hc_pool) pool = {0};
    hc_list names = {0}, moved = {0};
    bool ok = list_checkpoints(dir, &pool, &names);
    HC_EACH (char, name, names)
        if ((!dir->is_periodic || step_in_name(name) >= first_step) &&
            !hc_is_within(kept, hc_path_join(dir->folder.text, name).text))
            ok = ok && hc_list_add(&pool, &moved, name);
    ok = hc_agree(all, ok);
    if (!ok || !hc_any(all, moved.count > 0))
        return ok;
    hc_path aside = hc_unused_path(&dir->column->grid, sibling(dir, "earlier-run").text);
    if (!hc_agree(all, move_aside(dir, moved, aside.text)))
        return false;
    hc_info("%s in %s were set aside in %s", what, dir->folder.text, aside.text);
    return true;
}

bool hc_set_checkpoints_aside(const hc_checkpoint_dir *dir) {
    return set_aside(dir, 0, "", "This is a fresh run, so an earlier run's checkpoints");
}

bool hc_set_branch_aside(const hc_checkpoint_dir *dir, const hc_checkpoint *source) {
    return set_aside(dir, source->step, source->path.text,
                     "The run branches off here, so the other branch's checkpoints");
}

bool hc_checkpoint_dir_create(const hc_checkpoint_dir *dir) {
    const hc_grid *grid = &dir->column->grid;
    const char *folder = dir->folder.text;
    return hc_agree(grid->all, folder[0] == '\0' || !hc_is_block_root(grid) ||
                                   (hc_folder_create(folder) && hc_check_writable(folder)));
}

bool hc_remove_checkpoint(const hc_checkpoint_dir *dir, int64_t step) {
    const hc_grid *grid = &dir->column->grid;
    hc_path path = hc_checkpoint_path(dir, step);
    return hc_agree(grid->all, !hc_is_block_root(grid) ||
                                   (hc_remove_block(hc_own_block_folder(grid, path.text).text) &&
                                    hc_remove(path.text)));
}

// Rank 0's list, newest first, each name ended by a zero: all ranks then make the same choice.
static bool share_candidates(const hc_checkpoint_dir *dir, hc_buffer *candidates) {
    hc_comm all = dir->column->grid.all;
    HC_SCOPED(hc_pool) pool = {0};
    hc_list names = {0};
    bool ok = all.rank > 0 || list_checkpoints(dir, &pool, &names);
    for (int i = names.count - 1; ok && i >= 0; i--)
        ok = hc_buffer_append(candidates, names.items[i], strlen(names.items[i]) + 1);
    return hc_agree(all, ok) && hc_broadcast_buffer(all, candidates);
}

// A listing that fails counts too, so that its error is met again by whoever loads.
static bool has_installed_files(const hc_checkpoint_dir *dir, const char *path) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_list names = {0};
    bool found = hc_is_block_root(&dir->column->grid) && !hc_folder_list_files(path, &pool, &names);
    HC_EACH (const char, name, names)
        found |= !strstr(name, HC_TEMPORARY_NAME "/") && strcmp(name, HC_LOCK_NAME) != 0;
    return hc_any(dir->column->grid.all, found);
}

bool hc_directory_has_checkpoints(const hc_checkpoint_dir *dir) {
    HC_SCOPED(hc_buffer) candidates = {0};
    hc_checkpoint checkpoint;
    bool found = !share_candidates(dir, &candidates);
    for (size_t at = 0; !found && at < candidates.size; at += strlen(candidates.data + at) + 1) {
        hc_path path = hc_path_join(dir->folder.text, candidates.data + at);
        found = has_installed_files(dir, path.text) ||
                hc_inspect_checkpoint(dir->column, path.text, &checkpoint);
        hc_error_clear();
    }
    return found;
}

bool hc_load_newest_checkpoint(const hc_checkpoint_dir *dir, hc_checkpoint *checkpoint) {
    HC_SCOPED(hc_buffer) candidates = {0};
    if (!share_candidates(dir, &candidates))
        return false;
    for (size_t at = 0; at < candidates.size; at += strlen(candidates.data + at) + 1) {
        hc_path path = hc_path_join(dir->folder.text, candidates.data + at);
        bool is_whole = hc_inspect_checkpoint(dir->column, path.text, checkpoint);
        if (is_whole && hc_load_checkpoint(dir->column, checkpoint))
            return true;
        // One that matches its checksums and does not load is from other params, like the rest.
        if (is_whole && checkpoint->is_verified)
            return hc_fail_in("the checkpoint %s does not fit these params: ", path.text);
        hc_warn_and_keep("passing over the checkpoint %s: %s", path.text, hc_error_message());
        hc_error_clear();
    }
    return hc_fail(
        "-r finds no sound checkpoint in %s; name one elsewhere with -c DIR. A run without either "
        "starts at time 0 and empties the output in %s, so give that one another folder (-o DIR)",
        dir->folder.text[0] ? dir->folder.text : "lastCheckpointDir, which is empty",
        dir->column->output_path);
}
