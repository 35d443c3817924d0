#include "layers/input/pairing.h"

#include "base/log.h"
#include "base/text.h"
#include "io/source/arrays.h"
#include "io/source/names.h"

static int64_t count_of(const hc_input_layer *input) {
    return hc_sample_count(&input->layer, HC_TRAINING_SET);
}

static bool changes(const hc_input_layer *input) {
    return !input->layer.unchanging && count_of(input) > 1;
}

static bool is_target(const hc_input_layer *input) {
    HC_EACH (const hc_object, user, input->layer.object.named_by)
        if (user->type->family == HC_TRAINER)
            return true;
    return false;
}

// A constant input may be a mask, but a constant target is rarely meant.
static bool needs_partner(const hc_input_layer *input) {
    return is_target(input) || changes(input);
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

static bool check_same_sizes(hc_input_layer *const pair[2], hc_sample_set set) {
    hc_source *own = &pair[0]->sources[set], *theirs = &pair[1]->sources[set];
    for (int64_t i = 0; i < (own->is_listed || theirs->is_listed ? own->count : 1); i++) {
        hc_shape a, b;
        if (!hc_arrays_shape(own, i, &pair[0]->selection, &a) ||
            !hc_arrays_shape(theirs, i, &pair[1]->selection, &b))
            return false;
        if (a.nx != b.nx || a.ny != b.ny || a.nz != b.nz)
            return hc_fail("%s has %d x %d x %d pixels, but %s has %d x %d x %d; randomCrop needs "
                           "the same size for a sample and its target",
                           hc_sample_name(own, i), a.nx, a.ny, a.nz, hc_sample_name(theirs, i),
                           b.nx, b.ny, b.nz);
    }
    return true;
}

static bool check_files(hc_input_layer *const pair[2], hc_sample_set set) {
    const hc_source *own = &pair[0]->sources[set], *theirs = &pair[1]->sources[set];
    if (own->count != theirs->count || own->count == 0)
        return true;
    bool are_cropped = pair[0]->augmentation.moves.crops && pair[1]->augmentation.moves.crops;
    bool is_by_name = !hc_is_empty(pair[0]->selection.table.name_column) ||
                      !hc_is_empty(pair[1]->selection.table.name_column);
    return ((is_by_name || hc_check_order(theirs, own)) &&
            (!are_cropped || check_same_sizes(pair, set))) ||
           hc_blame(&pair[0]->layer.object, hc_path_param(set));
}

static bool check_moves(const hc_input_layer *input, const hc_input_layer *other) {
    return !hc_has_pixels(input->layer.domain.shape) || !hc_has_pixels(other->layer.domain.shape) ||
           !(hc_has_moves(input->augmentation.moves) || hc_has_moves(other->augmentation.moves)) ||
           hc_fail_at(&input->layer.object, "sameSamplesAs",
                      "%s and %s would not be flipped, turned and cropped together; have one name "
                      "the other in sameSamplesAs",
                      input->layer.object.name, other->layer.object.name);
}

static bool check_both_sets(hc_input_layer *input, hc_input_layer *other) {
    hc_comm all = input->layer.object.column->grid.all;
    hc_input_layer *const pair[] = {input, other};
    return hc_agree(all, all.rank > 0 || (check_files(pair, HC_TRAINING_SET) &&
                                          check_files(pair, HC_VALIDATION_SET)));
}

static const hc_input_layer *leader_of(const hc_input_layer *input) {
    return input->followed ? leader_of(input->followed) : input;
}

bool hc_pair_inputs(hc_input_layer *input, hc_input_layer *target) {
    hc_pool *pool = &input->layer.object.column->pool;
    return input->layer.unchanging || target->layer.unchanging ||
           leader_of(input) == leader_of(target) ||
           (check_moves(target, input) && hc_list_add(pool, &input->partners, target) &&
            hc_list_add(pool, &target->partners, input));
}

// Of two partners, the one that opens later does the checking.
bool hc_check_partners(hc_input_layer *input) {
    if (input->followed && !check_both_sets(input->reader, input->followed))
        return false;
    HC_EACH (hc_input_layer, other, input->partners)
        if (count_of(other) > 0 && !check_both_sets(input->reader, other->reader))
            return false;
    return true;
}
