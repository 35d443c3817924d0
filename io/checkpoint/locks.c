#include "io/checkpoint/locks.h"

#include "base/file.h"

static bool take(hc_lock **lock, const char *folder) {
    return *lock || !hc_is_folder(folder) || (*lock = hc_lock_folder(folder)) != NULL;
}

bool hc_lock_run(hc_run_locks *locks, const hc_checkpoint_dir *dir) {
    hc_comm all = dir->column->grid.all;
    hc_path output = hc_path_expand(dir->column->output_path);
    return hc_agree(all, all.rank > 0 || (take(&locks->output, output.text) &&
                                          (hc_is_same_file(dir->folder.text, output.text) ||
                                           take(&locks->checkpoints, dir->folder.text))));
}

bool hc_create_and_lock_run(hc_run_locks *locks, const hc_checkpoint_dir *dir) {
    const hc_column *column = dir->column;
    // lastCheckpointDir is set aside whole, and its lock with it.
    if (!hc_is_folder(dir->folder.text)) {
        hc_unlock(locks->checkpoints);
        locks->checkpoints = NULL;
    }
    return hc_agree(column->grid.all,
                    column->grid.all.rank > 0 ||
                        hc_folder_create(hc_path_expand(column->output_path).text)) &&
           hc_checkpoint_dir_create(dir) && hc_lock_run(locks, dir);
}

void hc_unlock_run(hc_run_locks *locks) {
    hc_unlock(locks->checkpoints);
    hc_unlock(locks->output);
    *locks = (hc_run_locks){0};
}
