#include "io/checkpoint/origins.h"

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "column/interface/conn.h"
#include "column/interface/state.h"
#include "io/blocks.h"
#include "io/checkpoint/load.h"
#include "io/checkpoint/manifest.h"

static const char *const STATE_PARAMS[] = {"initWeightsFile", "initBiasFile", "Vfilename"};

// NULL unless the parameter names a file in the checkpoint directory.
static char *file_among_checkpoints(const hc_checkpoint_dir *dir, const hc_object *object,
                                    const char *param) {
    const hc_binding *binding = hc_find_binding(object, param);
    char *path = binding ? *(char **)binding->field : NULL;
    return hc_is_among_checkpoints(dir, path) ? path : NULL;
}

bool hc_starts_from_own_checkpoint(const hc_checkpoint_dir *dir) {
    HC_EACH (const hc_object, object, dir->column->objects)
        for (int i = 0; i < HC_COUNT(STATE_PARAMS); i++)
            if (file_among_checkpoints(dir, object, STATE_PARAMS[i]))
                return true;
    return hc_is_among_checkpoints(dir, dir->column->checkpoints.initial_folder);
}

// A resumed run does not read it, but params that could not start afresh are a mistake.
static bool check_initial_folder(const hc_checkpoint_dir *dir) {
    const hc_column *column = dir->column;
    const char *initial = column->checkpoints.initial_folder;
    if (!column->resuming || hc_is_empty(initial) || hc_is_among_checkpoints(dir, initial) ||
        column->grid.all.rank > 0)
        return true;
    hc_path folder = hc_path_expand(initial);
    return hc_exists(hc_path_join(folder.text, HC_TIME_NAME).text) ||
           hc_exists(hc_path_join(folder.text, HC_FIRST_BLOCK_NAME "/" HC_TIME_NAME).text) ||
           hc_fail_at(&column->object, "initializeFromCheckpointDir",
                      "initializeFromCheckpointDir = \"%s\" is no checkpoint any more; a resumed "
                      "run can do with \"\"",
                      initial);
}

bool hc_review_origins(const hc_checkpoint_dir *dir) {
    hc_column *column = dir->column;
    if (column->checkpoints.lean && hc_starts_from_own_checkpoint(dir)) {
        hc_info("suppressNonplasticCheckpoints is turned off: the run starts from a checkpoint in "
                "%s, which will be gone when it resumes.",
                dir->folder.text);
        column->checkpoints.lean = false;
    }
    HC_EACH (const hc_object, object, column->objects) {
        for (int i = 0; column->resuming && i < HC_COUNT(STATE_PARAMS); i++) {
            char *path = file_among_checkpoints(dir, object, STATE_PARAMS[i]);
            if (path)
                hc_list_add(&column->pool, &column->checkpoints.superseded, path);
        }
        if (file_among_checkpoints(dir, object, "inputPath"))
            hc_warn_at(object, "inputPath",
                       "inputPath lies among this run's checkpoints in %s, which a fresh run sets "
                       "aside and then replaces; copy the file to another folder",
                       dir->folder.text);
    }
    return hc_agree(column->grid.all, check_initial_folder(dir));
}

bool hc_is_superseded(const hc_column *column, const char *path) {
    return hc_list_has_text(column->checkpoints.superseded, path);
}

bool hc_load_initial_state(hc_column *column) {
    const char *folder = column->checkpoints.initial_folder;
    hc_checkpoint checkpoint;
    bool was_resuming = column->resuming;
    column->resuming = false;
    bool ok = hc_is_empty(folder) || hc_load_named_checkpoint(column, folder, &checkpoint) ||
              hc_blame(&column->object, "initializeFromCheckpointDir");
    column->resuming = was_resuming;
    return ok;
}

bool hc_remake_fixed_weights(hc_column *column) {
    bool needs_initial_state = false;
    HC_EACH (const hc_state, state, column->states)
        needs_initial_state |= hc_is_left_out(state) && state->owner->initialize_from_checkpoint;
    if (needs_initial_state && !hc_load_initial_state(column))
        return false;
    // Now, while the plastic members of their groups still have their first values too.
    HC_EACH (const hc_state, state, column->states) {
        hc_conn *conn = (hc_conn *)state->owner;
        if (hc_is_left_out(state) && state->owner->type->family == HC_CONNECTION &&
            hc_conn_type_of(conn)->normalize)
            hc_conn_type_of(conn)->normalize(conn);
    }
    return hc_agree(column->grid.all, true);
}
