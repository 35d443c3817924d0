#include "connections/weighted.h"

static const hc_choice accumulations[] = {
    {"convolve", HC_CONVOLVE}, {"stochastic", HC_STOCHASTIC}, {NULL, 0}};

#define FIELD(member) HC_FIELD(hc_weighted_conn, member)

const hc_param hc_delivery_params[] = {
    {"receiveGpu", HC_FIELD(hc_object, wants_gpu), .help = "accepted; delivery runs on the CPU"},
    {"pvpatchAccumulateType", FIELD(accumulation), .choices = accumulations, .text = "convolve",
     .flags = HC_ANY_CASE,
     .help = "\"stochastic\" adds a whole weight with a chance of activity * dt"},
    {"updateGSynFromPostPerspective", FIELD(prefers_gather),
     .help = "a hint that the input is dense; it changes only the draws of stochastic release"},
    HC_INCLUDE(hc_conn_channel_params),
    HC_END,
};

const hc_param hc_weighted_params[] = {
    HC_INCLUDE(hc_conn_layer_params),
    HC_INCLUDE(hc_delivery_params),
    HC_END,
};

#define INHERITED                                                                                  \
    .flags = HC_UNPRINTED | HC_INHERITED, .derived = "from the original",                          \
    .help = "must agree if given"

const hc_param hc_borrower_params[] = {
    {"numAxonalArbors", FIELD(conn.arbors), INHERITED},
    {"nxp", FIELD(patch.nx), INHERITED},
    {"nyp", FIELD(patch.ny), INHERITED},
    {"nzp", FIELD(patch.nz), INHERITED},
    {"nfp", FIELD(patch.nf), INHERITED},
    {"sharedWeights", FIELD(shared), INHERITED},
    {"originalConnName", FIELD(original), .flags = HC_REQUIRED,
     .help = "the connection whose weights it uses"},
    HC_END,
};

static bool check_alike(const hc_weighted_conn *self, hc_layer *own, hc_layer *theirs) {
    hc_shape shape = own->domain.shape, wanted = theirs->domain.shape;
    if (!hc_same_element_shape(shape, wanted))
        return hc_fail_at(&self->conn.object, "originalConnName",
                          "%s is %s, but takes the place of %s in the original %s, which is %s",
                          own->object.name, hc_format_shape_against(shape, wanted).text,
                          theirs->object.name, self->original->object.name,
                          hc_format_shape_against(wanted, shape).text);
    hc_layer_read_beside(own, theirs);
    hc_layer_read_beside(theirs, own);
    return true;
}

bool hc_weighted_borrow(hc_weighted_conn *self, hc_layer *pre, hc_layer *post) {
    hc_conn *original = self->original;
    if (!hc_resolve(&original->object))
        return false;
    if (hc_conn_type_of(original)->deliver != hc_weighted_deliver ||
        hc_conn_type_of(original)->backpropagate)
        return hc_fail_at(&self->conn.object, "originalConnName",
                          "originalConnName = \"%s\" names a %s, which has no weights to lend",
                          original->object.name, original->object.type->keyword);
    hc_weighted_conn *lender = (hc_weighted_conn *)original;
    self->is_plastic = lender->is_plastic;
    return check_alike(self, pre, original->pre) && check_alike(self, post, original->post) &&
           hc_list_add(&original->object.column->pool, &lender->borrowers, self);
}

static bool check_inherited(const hc_weighted_conn *self, const char *param, int given,
                            int actual) {
    const hc_object *object = &self->conn.object;
    return !hc_is_given(object, param) || given == actual ||
           hc_fail_at(object, param, "%s is %d, but the original %s makes it %d", param, given,
                      self->original->object.name, actual);
}

static bool check_all_inherited(const hc_weighted_conn *self, const hc_weights *weights) {
    hc_shape patch = hc_patch_shape(&weights->geometry);
    return check_inherited(self, "numAxonalArbors", self->conn.arbors, weights->arbors) &&
           check_inherited(self, "nxp", self->patch.nx, patch.nx) &&
           check_inherited(self, "nyp", self->patch.ny, patch.ny) &&
           check_inherited(self, "nzp", self->patch.nz, patch.nz) &&
           check_inherited(self, "nfp", self->patch.nf < 0 ? patch.nf : self->patch.nf, patch.nf) &&
           check_inherited(self, "sharedWeights", self->shared, !weights->per_neuron);
}

bool hc_weighted_use(hc_weighted_conn *self, hc_weights *weights) {
    hc_conn *conn = &self->conn;
    if (self->original && !check_all_inherited(self, weights))
        return false;
    conn->weights = weights;
    conn->arbors = weights->arbors;
    if (!weights->per_neuron && self->accumulation == HC_CONVOLVE)
        conn->joint = HC_SHIFTED;
    hc_layer_claim_halo(conn->pre, hc_geometry_halo(&weights->geometry));
    return true;
}

void hc_weighted_lend(const hc_weighted_conn *self) {
    HC_EACH (hc_weighted_conn, borrower, self->borrowers) {
        if (borrower->follow)
            borrower->follow(borrower);
        hc_weighted_lend(borrower);
    }
}

bool hc_is_normalized(const hc_conn *conn) {
    const hc_method *normalizer = ((const hc_weighted_conn *)conn)->normalizer;
    return normalizer && normalizer->type->apply;
}

void hc_weighted_normalize(hc_conn *conn) {
    hc_method *normalizer = ((hc_weighted_conn *)conn)->normalizer;
    if (hc_is_normalized(conn))
        normalizer->type->apply(normalizer, &conn->object);
}
