#include "connections/normalize/group.h"

typedef struct {
    hc_method method;
    float strength;
    hc_conn *head;
    bool has_joined;
} membership;

static const hc_param params[] = {
    {"strength", HC_FIELD(membership, strength), .number = 1, .flags = HC_PRINTED_EARLY,
     .help = "only the head's counts"},
    {"normalizeGroupName", HC_FIELD(membership, head), .flags = HC_REQUIRED,
     .help = "the head: the connection whose normalizeMethod acts on the whole group"},
    HC_END,
};

extern const hc_method_type hc_normalize_group;

static hc_method *method_of(const hc_conn *conn) {
    const hc_binding *binding = hc_find_binding(&conn->object, "normalizeMethod");
    return binding ? *(hc_method **)binding->field : NULL;
}

static membership *membership_of(const hc_conn *conn) {
    hc_method *method = method_of(conn);
    return method && method->type == &hc_normalize_group ? (membership *)method : NULL;
}

// NULL unless the connection has a method of its own that changes weights.
static hc_normalizer *normalizer_of(const hc_conn *conn) {
    hc_method *method = method_of(conn);
    return method && method->type->apply && !membership_of(conn) ? (hc_normalizer *)method : NULL;
}

static bool refuse(const hc_conn *member, const hc_conn *head, const char *difference) {
    return hc_fail_at(&member->object, "normalizeGroupName",
                      "it differs from %s, the head of its group (normalizeGroupName), in %s",
                      head->object.name, difference);
}

static bool check_alike(const hc_conn *member, const hc_conn *head) {
    const hc_weights *own = member->weights, *theirs = head->weights;
    if (own->per_neuron != theirs->per_neuron)
        return refuse(member, head, "sharedWeights");
    if (own->arbors != theirs->arbors)
        return refuse(member, head, "numAxonalArbors");
    if (own->pre.replicated != theirs->pre.replicated)
        return refuse(member, head, "its pre layer's broadcastFlag");
    if (own->per_neuron && !hc_same_element_shape(own->pre.shape, theirs->pre.shape))
        return refuse(member, head, "the number of patches: its pre layer has another shape");
    if (!own->per_neuron && hc_element_size(hc_cell_shape(&own->geometry)) !=
                                hc_element_size(hc_cell_shape(&theirs->geometry)))
        return refuse(member, head,
                      "the number of kernels, which is the pre layer's nf times the pre pixels for "
                      "each post pixel");
    return true;
}

bool hc_normalizer_add(hc_normalizer *self, hc_conn *conn) {
    hc_pool *pool = &conn->object.column->pool;
    hc_group_member *member = hc_list_new(pool, &self->members, sizeof *member);
    if (!member)
        return false;
    member->conn = conn;
    self->has_plastic_member |= ((hc_weighted_conn *)conn)->is_plastic;
    if (!conn->weights->per_neuron)
        return true;
    hc_box own = hc_weights_held_by(conn->weights, HC_ONE_PART, (hc_place){0});
    if (self->members.count == 1)
        self->area = own;
    // With halos of several widths, a rank holds some neurons' patches of only some members.
    if (!self->partials && !hc_patches_are_cut(conn->weights) &&
        hc_same_element_shape(own.shape, self->area.shape))
        return true;
    for (int a = 0; a < HC_AXES; a++) {
        self->area.origin.at[a] = hc_min(self->area.origin.at[a], own.origin.at[a]);
        self->area.shape.extent[a] = hc_max(self->area.shape.extent[a], own.shape.extent[a]);
    }
    int sets = self->each_arbor ? conn->weights->arbors : 1;
    self->partials = hc_pool_alloc(pool, hc_product(hc_element_size(self->area.shape), sets),
                                   sizeof *self->partials);
    return self->partials != NULL;
}

static bool join(hc_conn *member, hc_conn *head) {
    hc_normalizer *normalizer = normalizer_of(head);
    if (membership_of(head))
        hc_warn_at(&member->object, "normalizeGroupName",
                   "it is not normalised: %s has no method of its own, but \"normalizeGroup\"",
                   head->object.name);
    return check_alike(member, head) && (!normalizer || hc_normalizer_add(normalizer, member));
}

static bool join_if_ready(hc_object *member, const hc_object *owner) {
    hc_conn *conn = member->type->family == HC_CONNECTION ? (hc_conn *)member : NULL;
    membership *self = conn ? membership_of(conn) : NULL;
    if (!self || self->has_joined || !conn->weights || !self->head->weights ||
        (member != owner && &self->head->object != owner))
        return true;
    self->has_joined = true;
    return join(conn, self->head);
}

// Neither resolves the other, since a head may well be a copy of its member.
bool hc_join_group(hc_object *owner) {
    bool ok = join_if_ready(owner, owner);
    HC_EACH (hc_object, other, owner->named_by)
        ok = ok && join_if_ready(other, owner);
    return ok;
}

// The normaliser that acts on a connection, its own or its head's, or NULL if there is none.
static hc_normalizer *normalizer_of_group(const hc_conn *conn) {
    const membership *self = membership_of(conn);
    return normalizer_of(self ? self->head : conn);
}

static bool check_member(hc_method *method, hc_object *owner) {
    const hc_conn *head = ((membership *)method)->head;
    if (!method_of(head))
        return hc_fail_at(owner, "normalizeGroupName",
                          "normalizeGroupName = \"%s\" names a %s, which has no normalizeMethod",
                          head->object.name, head->object.type->keyword);
    return hc_join_group(owner);
}

static bool apply(hc_method *method, hc_object *owner) {
    (void)owner;
    hc_conn *head = ((membership *)method)->head;
    hc_normalizer *normalizer = normalizer_of(head);
    return !normalizer || normalizer->method.type->apply(&normalizer->method, &head->object);
}

static bool check_none(hc_method *method, hc_object *owner) {
    (void)method;
    return hc_join_group(owner);
}

const hc_method_type hc_normalize_group = {
    .type = {"normalizeGroup", HC_NORMALIZER,
             "Each kernel is normalised together with that of another connection.",
             sizeof(membership), .params = params},
    .check = check_member,
    .apply = apply,
};

const hc_method_type hc_no_normalizer = {
    .type = {"none", HC_NORMALIZER, "Leaves the weights as they are.", .size = sizeof(hc_method)},
    .check = check_none,
};

// Weights that do not learn still change if they are normalised together with some that do.
unsigned hc_weighted_storage(const hc_weighted_conn *self, bool compressed) {
    hc_normalizer *group = normalizer_of_group(&self->conn);
    bool changes =
        self->is_plastic || (group && group->after_learning && group->has_plastic_member);
    return HC_STATE_INITIAL | (compressed ? HC_STATE_COMPRESSED : 0) |
           (changes ? 0 : HC_STATE_UNCHANGING);
}
