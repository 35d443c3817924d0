// DictionaryConn: online dictionary learning, after Mairal, Bach, Ponce and Sapiro (2010).
//
// Hebb's sum of code * residual is the energy's downhill gradient for an atom, and the sum of the
// atom's squared activities is the curvature. Their quotient is a step in the atom's own units.
#include "base/random.h"
#include "connections/dictionary/redraw.h"
#include "connections/dictionary/usage.h"
#include "connections/hyper_conn.h"
#include "connections/normalize/group.h"

// Atoms that were drawn from the same place would be twins, so a small batch gives few at a time.
enum { PLACES_FOR_EACH_DRAW = 8 };

typedef struct dictionary_conn {
    hc_hyper hyper;
    float dead_share;

    // With several inputs, an atom has a part in the connection to each. The first of these leads,
    // and only it has the members below.
    struct dictionary_conn *leader;
    hc_list parts;
    hc_normalizer unit_norm;
    hc_usage usage;
    uint32_t seed;
} dictionary_conn;

extern const hc_normalizer_type hc_normalize_l2;

#define FIELD(member) HC_FIELD(dictionary_conn, member)

static const hc_param params[] = {
    HC_INCLUDE(hc_weighted_params),
    HC_INCLUDE(hc_patch_params),
    HC_INCLUDE(hc_conn_output_params),
    {"weightInitType", FIELD(hyper.initializer), .family = HC_INIT_WEIGHTS,
     .text = "HeNormalWeight", .help = "how the atoms start, before they are given unit norm"},
    {"plasticityFlag", FIELD(hyper.base.is_plastic), .number = true,
     .help = "the atoms learn from each new code"},
    {"redrawBelow", FIELD(dead_share), .number = 0.1, HC_BELOW_ONE,
     .when = {"plasticityFlag", HC_SET},
     .help = "an atom that is active less than this share of the mean is drawn anew; 0 for never"},
    HC_END,
};

static void apply(const hc_conn *conn, int64_t first, int64_t end, const float *change,
                  float *weights) {
    const hc_usage *usage = &((const dictionary_conn *)conn)->leader->usage;
    int64_t size = conn->weights->patch_size;
    for (int64_t at = first, count; at < end; at += count) {
        count = hc_min64(end - at, size - at % size);
        conn->object.column->kernels->add_scaled(count, hc_step_size(&usage->atoms[at / size]),
                                                 change + at, weights + at);
    }
}

static bool check_residual(const hc_conn *conn) {
    const char *code = conn->pre->object.name, *residual = conn->post->object.name;
    if (conn->channel == 0)
        return hc_fail_at(&conn->object, "channelCode",
                          "it learns from %s, which must hold the input minus the reconstruction; "
                          "give that layer the input through an IdentConn, and set channelCode = 1",
                          residual);
    return conn->post->phase > conn->pre->phase ||
           hc_fail_at(&conn->object, "postLayerName",
                      "it learns from the residual of each new code, so %s needs a later phase "
                      "than %s; for an LCA, use a MomentumConn",
                      residual, code);
}

static bool holds_same_atoms(const hc_weighted_conn *a, const hc_weighted_conn *b) {
    return a->conn.pre == b->conn.pre && a->is_plastic == b->is_plastic &&
           hc_same_element_shape(hc_cell_shape(&a->conn.weights->geometry),
                                 hc_cell_shape(&b->conn.weights->geometry));
}

static bool join_leader(dictionary_conn *self) {
    hc_weighted_conn *base = &self->hyper.base;
    hc_object *object = &base->conn.object;
    dictionary_conn *leader = self;
    HC_EACH (hc_object, other, object->column->objects) {
        if (other->type != object->type || other->index >= object->index || leader != self)
            continue;
        if (!hc_resolve(other))
            return false;
        if (holds_same_atoms(base, (hc_weighted_conn *)other))
            leader = (dictionary_conn *)other;
    }
    if (self->dead_share != leader->dead_share)
        return hc_fail_at(object, "redrawBelow",
                          "redrawBelow must be %g, as in %s, which holds the same atoms",
                          leader->dead_share, leader->hyper.base.conn.object.name);
    self->leader = leader;
    base->normalizer = &leader->unit_norm.method;
    return hc_list_add(&object->column->pool, &leader->parts, self) &&
           hc_normalizer_add(&leader->unit_norm, &base->conn);
}

static bool resolve(hc_object *object) {
    dictionary_conn *self = (dictionary_conn *)object;
    hc_weighted_conn *base = &self->hyper.base;
    object->column->has_no_counterpart = true;
    base->conn.arbors = 1;
    base->shared = true;
    self->hyper.learning = (hc_hebbian){
        .trigger = {base->conn.pre}, .immediate = true, .first_rate = 1, .apply = apply};
    self->unit_norm = (hc_normalizer){
        {&hc_normalize_l2.method}, .strength = 1, .at_start = true, .after_learning = true};
    if ((base->is_plastic && !check_residual(&base->conn)) || !hc_hyper_resolve(object))
        return false;
    base->rule = NULL; // the step sizes know nothing of a PlasticCloneConn's layers
    return join_leader(self);
}

static bool allocate(hc_object *object) {
    dictionary_conn *self = (dictionary_conn *)object;
    self->seed = object->column->seed;
    return hc_hyper_allocate(object) &&
           (!self->hyper.base.is_plastic || self->leader != self ||
            (hc_usage_allocate(&self->usage, (hc_conn *)object) &&
             hc_declare_number(object, "_RedrawSeed", HC_UINT32, &self->seed, HC_STATE_OURS)));
}

// A new atom has no usage, and so takes no step in this update.
static void redraw_dead_atoms(dictionary_conn *self) {
    const hc_conn *conn = &self->hyper.base.conn;
    hc_shape code = conn->pre->domain.shape;
    int64_t draws = hc_max64(1, hc_shape_size(code) / code.nf / PLACES_FOR_EACH_DRAW);
    uint64_t key = hc_scramble(self->seed, (uint64_t)conn->object.column->step);
    for (int64_t k = 0; k < self->usage.count && draws > 0; k++) {
        if (self->usage.atoms[k].is_dead == 0)
            continue;
        draws--;
        if (hc_redraw_atom(self->parts, k, hc_scramble(key, (uint64_t)k)))
            self->usage.atoms[k] = (hc_atom_usage){0};
    }
}

// Connections learn in the order of the file, so the leader comes first.
static bool learn(hc_conn *conn) {
    dictionary_conn *self = (dictionary_conn *)conn;
    if (self->hyper.base.is_plastic && self->leader == self &&
        hc_trigger_fires(self->hyper.learning.trigger, conn->object.column->time)) {
        hc_usage_add_code(&self->usage);
        hc_usage_review(&self->usage, self->dead_share);
        redraw_dead_atoms(self);
    }
    return hc_hyper_learn(conn);
}

const hc_conn_type hc_dictionary_conn = {
    .type = {"DictionaryConn", HC_CONNECTION,
             "Unit atoms, from a sparse code to its residual, that learn with no rate to tune.",
             sizeof(dictionary_conn), params, resolve, allocate, hc_hyper_initialize,
             .restore = hc_hyper_restore},
    HC_WEIGHTED_DELIVERY,
    .learn = learn,
    .normalize = hc_weighted_normalize,
};
