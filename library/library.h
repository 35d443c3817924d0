// What the functions of include/hypercol.h share.
#ifndef HC_LIBRARY_LIBRARY_H
#define HC_LIBRARY_LIBRARY_H

#include "column/interface/weights.h"
#include "column/step/watch.h"
#include "include/hypercol.h"
#include "io/source/source.h"
#include "library/driver/driver.h"

#include <locale.h>

// A caller's function, which a column's watch calls.
typedef struct {
    hc_watch watch;
    hypercol_watcher *function;
    void *context;
    const int64_t *done; // counts the work, and stood at `start` when the present call began
    int64_t start;
} hc_caller_watch;

// At the start of a long call. Returns the watch for its column, or NULL if there is no function.
hc_watch *hc_begin_watching(hc_caller_watch *caller, const int64_t *done);

struct hypercol_column {
    hc_comm comm;
    hc_launch launch;
    hc_driver driver;
    hc_caller_watch watch;
};

// A public function does its work between these two, which see to the log, the locale and the
// error. The second returns 0 or -1.
locale_t hc_enter_library(hc_comm comm);
int hc_leave_library(locale_t callers, bool ok);

// If the caller has passed no column, says so in hypercol_error.
bool hc_is_null(const hypercol_column *column);

// The group of that name, whatever its family. Otherwise NULL, with an error.
hc_object *hc_find_object(const hypercol_column *column, const char *name);
// Whether the caller's array has `size` values. Not collective.
bool hc_check_count(const char *name, int64_t size, const void *values, int64_t count);

// Copies the bytes if they fit, and returns their number.
int64_t hc_give_bytes(const hc_buffer *bytes, char *to, int64_t capacity);
// Reads (count, nz, ny, nx, nf), unless an axis is empty or too long. `what` names the array.
bool hc_take_shape(const int64_t *given, const char *what, hc_shape *shape);
// For a struct that starts with its own size.
bool hc_check_struct(const void *given, size_t size, const char *name);

// Before and after a caller overwrites weights.
bool hc_may_set_weights(const hc_object *owner, const hc_weights *weights);
void hc_note_weights_set(hc_column *column, const hc_weights *weights);

// Checks a caller's array, and describes it as a data source takes it.
bool hc_borrow_array(const hypercol_array *array, hc_lent_samples *lent);
// Before the params are read, the first sets the paths that the samples stand in for. The second
// gives them to the layers, before the driver opens.
bool hc_name_samples(hypercol_column *column, const hypercol_setup *setup);
bool hc_lend_samples(hypercol_column *column, const hypercol_setup *setup);

// The built-in types and the caller's, which can no longer be changed afterwards.
hc_registry hc_freeze_types(hc_pool *home);

#endif
