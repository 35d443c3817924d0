// What the stages of a conversion share. Each reads the old column, and edits the new document,
// which starts as a copy of the old column's settings.
#ifndef HC_APP_ACCELERATE_CONVERSION_H
#define HC_APP_ACCELERATE_CONVERSION_H

#include "app/accelerate/loop.h"
#include "params/document.h"

typedef struct {
    const hc_column *old;
    hc_document *document;
    hc_buffer *notes; // lines that tell the user what has changed
    hc_list loops;
    double period; // the old time that becomes one step
    int *phases;   // the new ones, by a layer's index among the groups
} hc_conversion;

// These edit the new group that has an old object's name. A failure stays pending.
static inline hc_group *hc_new_group(const hc_conversion *c, const hc_object *object) {
    return hc_find_group(c->document, object->name);
}

static inline void hc_change_number(const hc_conversion *c, const hc_object *object,
                                    const char *param, double value) {
    hc_group_set_number(c->document->pool, hc_new_group(c, object), param, object->where, value);
}

// A connection's delay in new steps: the end of a period sees so many periods back.
static inline double hc_new_delay(const hc_conversion *c, double delay) {
    return floor((delay + c->old->dt / 2) / c->period);
}

// Whether the solver can take a term's input as it is, with no layer that scales or sums it.
static inline bool hc_has_plain_input(const hc_conversion *c, const hc_error_term *term) {
    const hc_summand *first = term->summands.items[0];
    return term->summands.count == 1 && first->scale == 1 &&
           hc_new_delay(c, first->conn->delay.values[0]) == 0;
}

// Whether the terms differ in weight, or one has a mask. Each then gets a mask layer.
static inline bool hc_needs_masks(const hc_loop *loop) {
    HC_EACH (const hc_error_term, term, loop->terms)
        if (term->masker || term->weight != ((const hc_error_term *)loop->terms.items[0])->weight)
            return true;
    return false;
}

// The stages, in order. One that fails leaves the reason why the file cannot be converted.
bool hc_find_period(hc_conversion *c);
bool hc_convert_times(hc_conversion *c, const hc_object *object);
bool hc_order_phases(hc_conversion *c);
bool hc_rewrite_loop(hc_conversion *c, const hc_loop *loop);
bool hc_rewrite_probe(hc_conversion *c, const hc_probe *probe);

#endif
