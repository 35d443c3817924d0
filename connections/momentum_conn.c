#include "base/text.h"
#include "connections/hyper_conn.h"
#include "connections/init/init.h"
#include "connections/normalize/group.h"

enum { VISCOSITY, SIMPLE };

typedef struct {
    hc_hyper hyper;
    int method;
    float tau;
    const char *initial_file;
    int initial_frame;
    hc_momentum rule;
    hc_weights momentum;
} momentum_conn;

static const hc_choice methods[] = {{"viscosity", VISCOSITY}, {"simple", SIMPLE}, {NULL, 0}};

#define FIELD(member) HC_FIELD(momentum_conn, member), .when = {"plasticityFlag", HC_SET}

static const hc_param params[] = {
    HC_INCLUDE(hc_hyper_params),
    {"momentumMethod", FIELD(method), .choices = methods, .flags = HC_REQUIRED,
     .help = "an update keeps exp(-1 / timeConstantTau) of the momentum, or timeConstantTau of it"},
    {"timeConstantTau", FIELD(tau), HC_AT_LEAST(0), .derived = "100, or 0.25 for \"simple\"",
     .help = "see momentumMethod"},
    {"weightL1Decay", FIELD(rule.l1_decay), HC_AT_LEAST(0),
     .help = "pulls each weight this far to 0"},
    {"weightL2Decay", FIELD(rule.l2_decay), HC_BETWEEN(0, 1),
     .help = "takes this share of each weight"},
    {"initPrev_dWFile", FIELD(initial_file), .text = "",
     .help = "a PVP or .npy file of initial momentum"},
    {"prev_dWFrameNumber", HC_FIELD(momentum_conn, initial_frame),
     .when = {"initPrev_dWFile", HC_SET}, .help = "its frame; -1 is the last"},
    HC_END,
};

static void apply(const hc_conn *conn, int64_t first, int64_t end, const float *change,
                  float *weights) {
    const momentum_conn *self = (const momentum_conn *)conn;
    hc_tensor stored = self->momentum.values;
    conn->object.column->kernels->optimizer.apply_momentum(
        end - first, self->rule, change + first, hc_tensor_write(&stored) + first, weights + first);
}

static bool resolve(hc_object *object) {
    momentum_conn *self = (momentum_conn *)object;
    if (!hc_is_given(object, "timeConstantTau"))
        self->tau = self->method == SIMPLE ? 0.25F : 100;
    if (self->method == SIMPLE && self->tau >= 1)
        return hc_fail_at(
            object, "timeConstantTau",
            "timeConstantTau is %g, but must be below 1 with momentumMethod \"simple\"", self->tau);
    self->rule.kept = self->method == SIMPLE || self->tau == 0 ? self->tau : expf(-1 / self->tau);
    self->hyper.learning.apply = apply;
    return hc_hyper_resolve(object);
}

static bool allocate(hc_object *object) {
    momentum_conn *self = (momentum_conn *)object;
    hc_conn *conn = (hc_conn *)object;
    if (!hc_hyper_allocate(object))
        return false;
    if (!self->hyper.base.is_plastic)
        return true;
    unsigned storage = hc_weighted_storage(&self->hyper.base, self->hyper.compress_checkpoints);
    self->momentum = hc_weights_like(conn->weights);
    return hc_weights_allocate(&self->momentum, &object->column->pool) &&
           hc_declare_weights(&conn->object, "_prev_dW", &self->momentum,
                              storage | HC_STATE_ZERO_IF_LEAN) &&
           hc_conn_add_output(conn, ".prevDelta", &self->momentum);
}

static bool initialize(hc_object *object) {
    momentum_conn *self = (momentum_conn *)object;
    return hc_hyper_initialize(object) &&
           (hc_is_empty(self->initial_file) ||
            hc_read_weight_file((hc_conn *)object, &self->momentum, "initPrev_dWFile",
                                "prev_dWFrameNumber"));
}

const hc_conn_type hc_momentum_conn = {
    .type = {"MomentumConn", HC_CONNECTION,
             "A HyPerConn that learns with momentum and weight decay.", sizeof(momentum_conn),
             params, resolve, allocate, initialize, .restore = hc_hyper_restore},
    HC_WEIGHTED_DELIVERY,
    .learn = hc_hyper_learn,
    .normalize = hc_weighted_normalize,
};
