#include "connections/weighted.h"

enum { CONVOLVE, STOCHASTIC };

// What the choice of kernel assumes of a layer that is marked sparse.
static const double SPARSE_DENSITY = 0.1;

static const hc_choice accumulations[] = {
    {"convolve", CONVOLVE}, {"stochastic", STOCHASTIC}, {NULL, 0}};

#define FIELD(member) HC_FIELD(hc_weighted_conn, member)

const hc_param hc_weighted_params[] = {
    HC_INCLUDE(hc_conn_layer_params),
    {"receiveGpu", HC_FIELD(hc_object, wants_gpu), .help = "accepted; delivery runs on the CPU"},
    {"pvpatchAccumulateType", FIELD(accumulation), .choices = accumulations, .text = "convolve",
     .flags = HC_ANY_CASE, .help = "\"stochastic\" is refused in this version"},
    {"updateGSynFromPostPerspective", FIELD(prefers_gather),
     .help = "a hint that the input is dense; the result is the same"},
    HC_INCLUDE(hc_conn_channel_params),
    HC_END,
};

#define REQUIRED_ON_THE_GRID .derived = "required, but from a broadcast layer the post layer's size"

const hc_param hc_patch_params[] = {
    {"nxp", FIELD(patch.nx), REQUIRED_ON_THE_GRID, HC_BETWEEN(1, UINT16_MAX),
     .help = "the width of a patch, in post neurons"},
    {"nyp", FIELD(patch.ny), REQUIRED_ON_THE_GRID, HC_BETWEEN(1, UINT16_MAX),
     .help = "the height of a patch, in post neurons"},
    {"nzp", FIELD(patch.nz), .number = 1, .flags = HC_PRINTED_IF_GIVEN, HC_BETWEEN(1, UINT16_MAX),
     .help = "the depth of a patch, in post neurons"},
    {"nfp", FIELD(patch.nf), .derived = "the post layer's nf", .help = "must agree if given"},
    HC_END,
};

#define INHERITED                                                                                  \
    .flags = HC_UNPRINTED, .derived = "from the original", .help = "must agree if given"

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

static const char *const patch_sides[] = {[HC_Z] = "nzp", [HC_Y] = "nyp", [HC_X] = "nxp"};
static const char *const sides[] = {[HC_Z] = "nz", [HC_Y] = "ny", [HC_X] = "nx"};

// Each pre neuron reaches the whole post layer, whatever the size of the layer on the grid.
static bool resolve_full_axis(hc_weighted_conn *self, int index, hc_axis *axis) {
    const hc_conn *conn = &self->conn;
    const char *param = patch_sides[index];
    int pre = conn->pre->domain.shape.extent[index], post = conn->post->domain.shape.extent[index];
    if (hc_is_given(&conn->object, param) && self->patch.extent[index] != post)
        return hc_fail_at(&conn->object, param,
                          "%s is %d, but must be %d, the %s of %s, as %s is a broadcast layer",
                          param, self->patch.extent[index], post, sides[index],
                          conn->post->object.name,
                          (conn->pre->domain.replicated ? conn->pre : conn->post)->object.name);
    if (post > UINT16_MAX)
        return hc_fail_at(&conn->object, param, "%s would be %d, the %s of %s; the limit is %d",
                          param, post, sides[index], conn->post->object.name, UINT16_MAX);
    self->patch.extent[index] = post;
    *axis = hc_centred_axis(pre, post, post);
    return true;
}

static bool resolve_axis(hc_weighted_conn *self, int index, hc_axis *axis) {
    const hc_conn *conn = &self->conn;
    if (index != HC_Z && !conn->pre->domain.replicated &&
        !hc_is_given(&conn->object, patch_sides[index]))
        return hc_fail_at(&conn->object, NULL, "%s is required: the %s of a patch, in post neurons",
                          patch_sides[index], index == HC_X ? "width" : "height");
    if (conn->pre->domain.replicated || conn->post->domain.replicated)
        return resolve_full_axis(self, index, axis);
    const char *param = patch_sides[index], *pre_name = conn->pre->object.name,
               *post_name = conn->post->object.name;
    int pre = conn->pre->domain.shape.extent[index], post = conn->post->domain.shape.extent[index];
    int ratio = hc_max(pre, post) / hc_min(pre, post), patch = self->patch.extent[index];
    if (ratio * hc_min(pre, post) != hc_max(pre, post) || (ratio & (ratio - 1)) != 0)
        return hc_fail_at(&conn->object, NULL,
                          "%s is %d in %s and %d in %s, but their ratio must be a power of two",
                          sides[index], pre, pre_name, post, post_name);
    if (pre == post && patch % 2 == 0)
        return hc_fail_at(&conn->object, param,
                          "%s is %d, but must be odd, as %s and %s have the same %s", param, patch,
                          pre_name, post_name, sides[index]);
    if (pre < post && patch % ratio != 0)
        return hc_fail_at(&conn->object, param,
                          "%s is %d, but must be a multiple of %d, the ratio of %s's %s to %s's",
                          param, patch, ratio, post_name, sides[index], pre_name);
    if (pre > post && (int64_t)patch * ratio > UINT16_MAX)
        return hc_fail_at(&conn->object, param, "%s = %d spans more than %d pre neurons", param,
                          patch, UINT16_MAX);
    *axis = pre > post ? hc_centred_axis(ratio, 1, patch) : hc_centred_axis(1, ratio, patch);
    return true;
}

bool hc_weighted_geometry(hc_weighted_conn *self, hc_geometry *geometry) {
    const hc_conn *conn = &self->conn;
    geometry->pre_features = conn->pre->domain.shape.nf;
    geometry->post_features = conn->post->domain.shape.nf;
    if (hc_is_given(&conn->object, "nfp") && self->patch.nf >= 0 &&
        self->patch.nf != geometry->post_features)
        return hc_fail_at(&conn->object, "nfp", "nfp is %d, but the post layer %s has nf = %d",
                          self->patch.nf, conn->post->object.name, geometry->post_features);
    self->patch.nf = geometry->post_features;
    for (int a = HC_X; a >= 0; a--)
        if (!resolve_axis(self, a, &geometry->axis[a]))
            return false;
    return true;
}

static bool check_alike(const hc_weighted_conn *self, hc_layer *own, hc_layer *theirs) {
    hc_shape shape = own->domain.shape, wanted = theirs->domain.shape;
    if (!hc_same_element_shape(shape, wanted))
        return hc_fail_at(&self->conn.object, "originalConnName",
                          "%s is %s, but takes the place of %s in the original %s, which is %s",
                          own->object.name, hc_format_shape(shape).text, theirs->object.name,
                          self->original->object.name, hc_format_shape(wanted).text);
    return true;
}

bool hc_weighted_borrow(hc_weighted_conn *self, hc_layer *pre, hc_layer *post) {
    hc_conn *original = self->original;
    if (!hc_resolve(&original->object))
        return false;
    if (hc_conn_type_of(original)->deliver != hc_weighted_deliver)
        return hc_fail_at(&self->conn.object, "originalConnName",
                          "originalConnName = \"%s\" names a %s, which has no weights to lend",
                          original->object.name, original->object.type->keyword);
    self->is_plastic = ((hc_weighted_conn *)original)->is_plastic;
    return check_alike(self, pre, original->pre) && check_alike(self, post, original->post);
}

static bool check_inherited(const hc_weighted_conn *self, const char *param, int given,
                            int actual) {
    const hc_object *object = &self->conn.object;
    if (!hc_is_given(object, param))
        return true;
    if (given != actual)
        return hc_fail_at(object, param, "%s is %d, but the original %s makes it %d", param, given,
                          self->original->object.name, actual);
    hc_warn_at(object, param, "%s follows from the original, and need not be given", param);
    return true;
}

static bool check_all_inherited(const hc_weighted_conn *self, const hc_weights *weights) {
    hc_shape patch = hc_patch_shape(&weights->geometry);
    return check_inherited(self, "numAxonalArbors", self->conn.arbors, weights->arbors) &&
           check_inherited(self, "nxp", self->patch.nx, patch.nx) &&
           check_inherited(self, "nyp", self->patch.ny, patch.ny) &&
           check_inherited(self, "nzp", self->patch.nz, patch.nz) &&
           check_inherited(self, "nfp", self->patch.nf < 0 ? patch.nf : self->patch.nf, patch.nf) &&
           check_inherited(self, "sharedWeights", self->shared, true);
}

bool hc_weighted_use(hc_weighted_conn *self, hc_weights *weights) {
    hc_conn *conn = &self->conn;
    if (self->accumulation == STOCHASTIC && conn->channel >= 0)
        return hc_fail_at(&conn->object, "pvpatchAccumulateType",
                          "pvpatchAccumulateType = \"stochastic\" is not in this version");
    if (conn->pre->domain.replicated || conn->post->domain.replicated)
        return hc_fail_at(&conn->object, NULL,
                          "weights to or from a layer with broadcastFlag are not in this version");
    if (self->original && !check_all_inherited(self, weights))
        return false;
    conn->weights = weights;
    conn->arbors = weights->arbors;
    hc_layer_claim_halo(conn->pre, hc_geometry_halo(&weights->geometry));
    double density = conn->pre->sparse && !self->prefers_gather ? SPARSE_DENSITY : 1;
    self->gathers = hc_gather_is_faster(conn->object.column->kernels, &weights->geometry, density);
    weights->needs_packing |= self->gathers && conn->channel >= 0;
    return true;
}

void hc_weighted_deliver(const hc_conn *conn, const hc_delivery *order) {
    const hc_kernels *kernels = conn->object.column->kernels;
    const hc_weights *weights = conn->weights;
    if (((const hc_weighted_conn *)conn)->gathers)
        kernels->gather(&weights->geometry, hc_weights_packed(weights, order->arbor), order->pre,
                        order->scale, order->post);
    else
        kernels->scatter(&weights->geometry, hc_weights_read(weights, order->arbor), order->pre,
                         order->scale, order->post);
}

bool hc_declare_weights(hc_conn *conn, const char *suffix, hc_weights *weights, unsigned flags) {
    return hc_declare(&conn->object, suffix,
                      (hc_state){.kind = HC_STATE_WEIGHTS, .flags = flags, .data = weights});
}
