#include "io/checkpoint/origins.h"

#include "base/log.h"
#include "base/text.h"
#include "column/interface/conn.h"
#include "column/interface/state.h"
#include "io/checkpoint/load.h"

#include <string.h>

static const char *const STATE_PARAMS[] = {"initWeightsFile", "initBiasFile", "Vfilename"};

// NULL unless the parameter names a file on the shelf.
static char *shelved_file(const hc_shelf *shelf, const hc_object *object, const char *param) {
    const hc_binding *binding = hc_find_binding(object, param);
    char *path = binding ? *(char **)binding->field : NULL;
    return hc_shelf_holds(shelf, path) ? path : NULL;
}

bool hc_starts_from_shelf(const hc_shelf *shelf) {
    HC_EACH (const hc_object, object, shelf->column->objects)
        for (int i = 0; i < HC_COUNT(STATE_PARAMS); i++)
            if (shelved_file(shelf, object, STATE_PARAMS[i]))
                return true;
    return hc_shelf_holds(shelf, shelf->column->checkpoints.initial_folder);
}

bool hc_review_origins(const hc_shelf *shelf) {
    hc_column *column = shelf->column;
    if (column->checkpoints.lean && hc_starts_from_shelf(shelf)) {
        hc_info("suppressNonplasticCheckpoints is turned off: the run starts from a checkpoint in "
                "%s, which will be gone when it resumes.",
                shelf->folder.text);
        column->checkpoints.lean = false;
    }
    HC_EACH (const hc_object, object, column->objects) {
        for (int i = 0; column->resuming && i < HC_COUNT(STATE_PARAMS); i++) {
            char *path = shelved_file(shelf, object, STATE_PARAMS[i]);
            if (path)
                hc_list_add(&column->pool, &column->checkpoints.superseded, path);
        }
        if (shelved_file(shelf, object, "inputPath"))
            hc_warn_at(object, "inputPath",
                       "inputPath lies among this run's checkpoints in %s, which a fresh run sets "
                       "aside and then replaces; copy the file to another folder",
                       shelf->folder.text);
    }
    return hc_agree(column->grid.all, true);
}

bool hc_is_superseded(const hc_column *column, const char *path) {
    HC_EACH (const char, gone, column->checkpoints.superseded)
        if (strcmp(gone, path) == 0)
            return true;
    return false;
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
        if (hc_is_left_out(state) && hc_conn_type_of(conn)->normalize)
            hc_conn_type_of(conn)->normalize(conn);
    }
    return hc_agree(column->grid.all, true);
}
