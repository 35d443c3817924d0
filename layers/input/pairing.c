#include "layers/input/pairing.h"

#include "base/log.h"

static int64_t count_of(const hc_input_layer *input) {
    return hc_sample_count(&input->layer, HC_TRAINING_SET);
}

static bool changes(const hc_input_layer *input) {
    return !input->layer.unchanging && count_of(input) > 1;
}

// A constant input may be a mask, but a constant target is rarely meant.
static bool needs_partner(const hc_input_layer *input) {
    HC_EACH (const hc_object, user, input->layer.object.named_by)
        if (user->type->family == HC_TRAINER)
            return true;
    return changes(input);
}

static const hc_input_layer *partner_of(const hc_input_layer *input) {
    const hc_column *column = input->layer.object.column;
    for (int i = 0; i < input->layer.object.index; i++) {
        const hc_object *object = column->objects.items[i];
        const hc_input_layer *other =
            object->type->family == HC_LAYER ? hc_as_input((const hc_layer *)object) : NULL;
        if (other && needs_partner(other) && (changes(input) || changes(other)) &&
            (column->loss || other->layer.period == input->layer.period))
            return other;
    }
    return NULL;
}

void hc_check_pairing(const hc_input_layer *input) {
    const hc_input_layer *other = needs_partner(input) ? partner_of(input) : NULL;
    if (!other)
        return;
    const char *name = input->layer.object.name, *partner = other->layer.object.name;
    const hc_input_policy *own = hc_input_type_of(input)->policy;
    const hc_input_policy *theirs = hc_input_type_of(other)->policy;
    const char *remedy = own == theirs ? own->pairing_advice
                                       : "give both the same displayPeriod, and shuffle neither";
    if (count_of(input) != count_of(other))
        hc_warn_and_keep("%s has %lld %ss, but %s has %lld. If they belong together, they are "
                         "mismatched once the shorter has started again; give both the same number",
                         name, (long long)count_of(input), own->noun, partner,
                         (long long)count_of(other));
    else if (input->layer.period != other->layer.period ||
             own->order_key(input) != theirs->order_key(other))
        hc_warn_and_keep("%s and %s go through their %ss in different orders or at different "
                         "paces. If they belong together, as samples and labels do, they are "
                         "mismatched; %s",
                         name, partner, own->noun, remedy);
}
