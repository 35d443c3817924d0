#include "connections/weighted.h"

#include "connections/normalize/group.h"
#include "layers/spiking/gap_strength.h"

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

static bool check_alike(const hc_weighted_conn *self, hc_layer *own, hc_layer *theirs) {
    hc_shape shape = own->domain.shape, wanted = theirs->domain.shape;
    if (!hc_same_element_shape(shape, wanted))
        return hc_fail_at(&self->conn.object, "originalConnName",
                          "%s is %s, but takes the place of %s in the original %s, which is %s",
                          own->object.name, hc_format_shape_against(shape, wanted).text,
                          theirs->object.name, self->original->object.name,
                          hc_format_shape_against(wanted, shape).text);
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
           check_inherited(self, "sharedWeights", self->shared, !weights->per_neuron);
}

bool hc_weighted_use(hc_weighted_conn *self, hc_weights *weights) {
    hc_conn *conn = &self->conn;
    if (self->original && !check_all_inherited(self, weights))
        return false;
    conn->weights = weights;
    conn->arbors = weights->arbors;
    hc_layer_claim_halo(conn->pre, hc_geometry_halo(&weights->geometry));
    return true;
}

static void note_halo_departures(const hc_weighted_conn *self) {
    const hc_conn *conn = &self->conn;
    const hc_grid *grid = &conn->object.column->grid;
    hc_point halo = hc_geometry_halo(&conn->weights->geometry);
    hc_shape subdomain = hc_subdomain_of(grid, conn->pre->domain).shape;
    bool has_seam = (halo.x > 0 && grid->size.x > 1) || (halo.y > 0 && grid->size.y > 1);
    bool has_border = (halo.x > 0 || halo.y > 0) && (conn->pre->mirror || conn->pre->fills_border);
    if ((halo.x > subdomain.nx && grid->size.x > 1) || (halo.y > subdomain.ny && grid->size.y > 1))
        hc_note_departure(
            &conn->object, NULL,
            "fills a border that is wider than a rank's part from the next rank only");
    if (conn->weights->per_neuron && self->prefers_gather &&
        (has_border || (has_seam && !conn->weights->transpose_of)))
        hc_note_departure(&conn->object, "updateGSynFromPostPerspective",
                          "mistreats the border when it delivers weights that are not shared from "
                          "the post perspective");
}

static void note_release_departures(const hc_weighted_conn *self) {
    const hc_object *object = &self->conn.object;
    const hc_column *column = object->column;
    if (!self->prefers_gather && column->grid.slice.size > 1)
        hc_note_departure(object, "pvpatchAccumulateType",
                          "skips the draws of stochastic release for other ranks' neurons");
    if (column->shape.nb > column->grid.size.b)
        hc_note_departure(object, "pvpatchAccumulateType",
                          "has the batch elements on a rank share the generators of stochastic "
                          "release");
    if (hc_is_gap_junction(&self->conn))
        hc_note_departure(object, "pvpatchAccumulateType",
                          "draws in another order when it measures stochastic gap junctions");
}

static bool create_generators(hc_weighted_conn *self) {
    hc_conn *conn = &self->conn;
    const hc_layer *layer = self->prefers_gather ? conn->post : conn->pre;
    hc_point halo = self->prefers_gather ? (hc_point){.x = 0} : layer->halo;
    note_release_departures(self);
    return hc_generators_create(&self->inbox.generators, &conn->object, layer->domain, halo) &&
           hc_generators_declare(&self->inbox.generators, HC_STATE_OURS);
}

bool hc_weighted_allocate(hc_object *object) {
    hc_weighted_conn *self = (hc_weighted_conn *)object;
    const hc_conn *conn = &self->conn;
    if (conn->weights->per_neuron && conn->output.step >= 0 && conn->compress_output &&
        !conn->pre->domain.replicated)
        hc_note_departure(object, "writeCompressedWeights",
                          "garbles compressed weights that are not shared");
    if (conn->channel < 0)
        return true;
    note_halo_departures(self);
    return hc_allocate_delivery(self) &&
           (self->accumulation != HC_STOCHASTIC || create_generators(self));
}

bool hc_weighted_restore(hc_object *object) {
    const hc_weighted_conn *self = (hc_weighted_conn *)object;
    const hc_column *column = object->column;
    if (column->step > 0 && column->checkpoints.lean && !self->is_plastic &&
        hc_is_normalized(&self->conn))
        hc_note_departure(object, "normalizeMethod",
                          "resumes with raw weights where suppressNonplasticCheckpoints has left "
                          "the normalised ones out");
    if (self->original && self->inbox.generators.owner && column->dt != 1)
        hc_note_departure(object, "pvpatchAccumulateType",
                          "leaves dt out of the chance of release with borrowed weights");
    if (column->resuming && self->inbox.generators.owner)
        hc_note_departure(object, "pvpatchAccumulateType",
                          "starts the generators of stochastic release afresh when it resumes");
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

static bool has_plastic_member(hc_normalizer *self) {
    if (self->learning == HC_NOT_YET_ASKED) {
        self->learning = HC_NONE_LEARNS;
        HC_EACH (const hc_group_member, member, self->members)
            if (((const hc_weighted_conn *)member->conn)->is_plastic)
                self->learning = HC_SOME_LEARN;
    }
    return self->learning == HC_SOME_LEARN;
}

// Weights that do not learn still change if they are normalised together with some that do.
unsigned hc_weighted_storage(const hc_weighted_conn *self, bool compressed) {
    hc_normalizer *group = hc_normalizer_of_group(&self->conn);
    bool changes =
        self->is_plastic || (group && group->after_learning && has_plastic_member(group));
    return HC_STATE_INITIAL | (compressed ? HC_STATE_COMPRESSED : 0) |
           (changes ? 0 : HC_STATE_UNCHANGING);
}
