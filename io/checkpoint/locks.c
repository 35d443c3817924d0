#include "io/checkpoint/locks.h"

#include "base/file.h"

static bool take(hc_lock **lock, const char *folder) {
    return *lock || !hc_is_folder(folder) || (*lock = hc_lock_folder(folder)) != NULL;
}

bool hc_lock_run(hc_run_locks *locks, const hc_shelf *shelf) {
    hc_comm all = shelf->column->grid.all;
    hc_path output = hc_path_expand(shelf->column->output_path);
    return hc_agree(all, all.rank > 0 || (take(&locks->output, output.text) &&
                                          (hc_is_same_file(shelf->folder.text, output.text) ||
                                           take(&locks->checkpoints, shelf->folder.text))));
}

bool hc_create_and_lock_run(hc_run_locks *locks, const hc_shelf *shelf) {
    const hc_column *column = shelf->column;
    return hc_agree(column->grid.all,
                    column->grid.all.rank > 0 ||
                        hc_folder_create(hc_path_expand(column->output_path).text)) &&
           hc_shelf_prepare(shelf) && hc_lock_run(locks, shelf);
}

void hc_unlock_run(hc_run_locks *locks) {
    hc_unlock(locks->checkpoints);
    hc_unlock(locks->output);
    *locks = (hc_run_locks){0};
}
