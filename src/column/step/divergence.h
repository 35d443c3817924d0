// Ends a run whose values have stopped being finite, and says where that began and what to change.
//
// A step does not read all values to find out. Arithmetic on finite numbers cannot give an infinity
// or a NaN without raising one of the CPU's sticky exception flags, so an object is scanned only if
// a flag went up during its update, or if its values came from outside. Everything is scanned at
// the start, at the end, and before each checkpoint.
#ifndef HC_COLUMN_STEP_DIVERGENCE_H
#define HC_COLUMN_STEP_DIVERGENCE_H

#include "column/interface/column.h"

// Scans this rank's values of the objects that are under suspicion, and remembers the first that
// is not finite. Not collective.
void hc_scan_suspects(hc_column *column);
// Like hc_agree, but also fails if a scan on any rank has found something. Collective.
bool hc_agree_on_scans(hc_column *column);
// Scans all objects. The error gives `cause`, or if that is NULL the likely one. Collective.
bool hc_check_finite(hc_column *column, const char *cause);

// A run has blown up if its values are finite, but beyond hope. It goes on, with a warning, and
// what it saves replaces nothing.
//
// Watches a quantity that should be falling, such as "the energy". `first` starts at 0, and is
// kept.
void hc_watch_for_runaway(const hc_object *object, const char *what, double value, double *first,
                          const char *remedy);
// Whether a watched quantity has run away, or a sparse code, which is scanned here. Collective.
bool hc_has_blown_up(hc_column *column);

// For a caller of the library who has overwritten an object's values between steps.
static inline void hc_note_values_set(hc_object *object) {
    object->suspicion = HC_SET_BY_CALLER;
    object->column->input_step = object->column->step + 1;
}

#endif
