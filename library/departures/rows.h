// What the rows of departures are written with. They see a type's own fields through its
// parameters.
#ifndef HC_LIBRARY_DEPARTURES_ROWS_H
#define HC_LIBRARY_DEPARTURES_ROWS_H

#include "base/text.h"
#include "column/interface/column.h"
#include "column/interface/conn.h"

static inline void note(const hc_object *object, bool applies, const char *param,
                        const char *reason) {
    if (applies)
        hc_note_departure(object, param, reason);
}

// Here and below, the alternatives are separated by spaces.
static inline bool is_type(const hc_object *object, const char *keywords) {
    return hc_is_among_words(object->type->keyword, keywords);
}

static inline bool is_choice(const hc_object *object, const char *param, const char *words) {
    const hc_binding *binding = hc_find_binding(object, param);
    return binding && hc_bound_text(binding) && hc_is_among_words(hc_bound_text(binding), words);
}

// 0 for a parameter that was not read, and 1 for a name or a string that is set.
static inline double value_of(const hc_object *object, const char *param) {
    const hc_binding *binding = hc_find_binding(object, param);
    return binding ? hc_bound_number(binding) : 0;
}

// Whether ranks divide the layers along x or y.
static inline bool is_split(const hc_column *column) {
    return column->grid.slice.size > 1;
}

static inline bool holds_several_elements(const hc_column *column) {
    return column->shape.nb > column->grid.size.b;
}

void hc_layer_departures_in_params(const hc_layer *layer);
void hc_layer_departures_in_run(const hc_layer *layer);
void hc_conn_departures_in_params(const hc_conn *conn);
void hc_conn_departures_in_run(const hc_conn *conn);
void hc_probe_departures_in_params(const hc_probe *probe);
void hc_probe_departures_in_run(const hc_probe *probe);

#endif
