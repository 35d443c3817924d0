// Where connections depart from PetaVision's.
#include "connections/hebbian.h"
#include "connections/normalize/units.h"
#include "connections/pooling/unpool.h"
#include "connections/pooling/windows.h"
#include "layers/spiking/gap_strength.h"
#include "layers/transfer.h"
#include "library/departures/rows.h"

#include <string.h>

void hc_conn_departures_in_params(const hc_conn *conn) {
    const hc_object *o = &conn->object;
    if (is_choice(o, "normalizeMethod", "normalizeSum")) {
        const hc_normalizer *sum = (hc_normalizer *)((const hc_weighted_conn *)conn)->normalizer;
        note(
            o, hc_has_hole(sum) || sum->nonnegative || sum->cutoff > 0, "normalizeMethod",
            "ignores rMinX, rMinY, nonnegativeConstraintFlag and normalize_cutoff in normalizeSum");
    }
    note(o, is_type(o, "RescaleConn") && !hc_is_given(o, "scale") && conn->channel >= 0, NULL,
         "leaves scale undefined unless it is given");
}

static void note_initializer(const hc_conn *conn) {
    const hc_object *o = &conn->object;
    const hc_weights *weights = conn->weights;
    const hc_geometry *geometry = &weights->geometry;
    const char *init = "weightInitType";
    bool draws =
        is_choice(o, init, "UniformRandomWeight GaussianRandomWeight DiscreteUniformRandomWeight");
    int orientations = (int)value_of(o, "numOrientationsPre");
    note(o, is_choice(o, init, "GaussianRandomWeight") && !hc_is_given(o, "wGaussStdev"), NULL,
         "leaves wGaussStdev undefined unless it is given");
    note(o, is_choice(o, init, "OneToOneWeights") && !hc_is_given(o, "weightInit"), NULL,
         "leaves weightInit undefined unless it is given");
    note(o, is_choice(o, init, "OneToOneWeightsWithDelays") && value_of(o, "weightInit") != 1,
         "weightInit", "takes 1 for OneToOneWeightsWithDelays' weightInit");
    note(o, orientations > 0 && geometry->axis[HC_Y].shrink > 1, init,
         "shifts oriented kernels whose post layer is smaller in y");
    note(o,
         orientations > 0 && geometry->filters % orientations != 0 &&
             weights->kernels > geometry->filters,
         "numOrientationsPre", "takes a patch's orientation from its index, not from its feature");
    note(o, draws && weights->per_neuron && o->column->grid.size.b > 1, init,
         "draws other non-shared weights on each rank of the batch");
    note(o, draws && hc_patches_are_cut(weights) && is_split(o->column), init,
         "draws a broadcast layer's patches on each rank by itself");
    note(o,
         value_of(o, "connectOnlySameFeatures") != 0 && weights->per_neuron &&
             !weights->pre.replicated && geometry->filters % geometry->channels != 0,
         "connectOnlySameFeatures",
         "takes the feature of a non-shared patch from its index on the rank");
}

static void note_normalizer(const hc_conn *conn, const hc_normalizer *normalizer) {
    const hc_object *o = &conn->object;
    const char *method = "normalizeMethod";
    if (is_choice(o, method, "normalizeGroup") ||
        (!normalizer->at_start && !normalizer->after_learning))
        return;
    note(o,
         is_choice(o, method, "normalizeContrastZeroMean") &&
             (normalizer->members.count > 1 || (conn->arbors > 1 && !normalizer->each_arbor)),
         method,
         "goes out of bounds in normalizeContrastZeroMean over several arbors or connections");
    note(o, normalizer->cutoff > 0 && conn->weights->per_neuron && is_split(o->column),
         "normalize_cutoff",
         "takes the largest non-shared weight of each rank for normalize_cutoff");
    note(o,
         hc_patches_are_cut(conn->weights) && is_split(o->column) &&
             !is_choice(o, method, "normalizeL2"),
         method, "normalises each rank's part of a broadcast layer's patch by itself");
    note(o, normalizer->partials && !conn->weights->pre.replicated, method,
         "gives a group's smaller non-shared patches to the whole halo as well, and counts those "
         "in the norm");
}

static void note_learning(const hc_conn *conn, const hc_hebbian *rule) {
    const hc_object *o = &conn->object;
    const hc_column *column = o->column;
    bool has_momentum = is_type(o, "MomentumConn");
    note(o, has_momentum && conn->arbors > 1, "numAxonalArbors",
         "applies momentum to the first arbor only");
    note(o, !rule->trigger.layer && rule->first_time - rule->period > column->time + column->dt / 2,
         "initialWeightUpdateTime", "learns before initialWeightUpdateTime too");
    note(o, rule->rate != rule->first_rate, "dWMaxDecayInterval",
         "goes back to the first dWMax when it resumes");
    if (!column->resuming)
        return;
    note(o, has_momentum && conn->output.step > column->dt, "writeStep",
         "writes extra frames of momentum after a resume");
    note(o, hc_has_rim(conn->weights) && hc_is_normalized(conn), "sharedWeights",
         "does not store the weights beyond the layer's edge, although they count in normalisation "
         "after a resume");
    note(o, column->checkpoints.lean && (has_momentum || !rule->immediate), NULL,
         "leaves momentum and waiting changes out of a checkpoint under "
         "suppressNonplasticCheckpoints");
}

static void note_halo(const hc_weighted_conn *self) {
    const hc_conn *conn = &self->conn;
    const hc_object *o = &conn->object;
    hc_place ranks = o->column->grid.size;
    hc_point halo = hc_geometry_halo(&conn->weights->geometry);
    hc_shape subdomain = conn->pre->subdomain.shape;
    bool has_seam = (halo.x > 0 && ranks.x > 1) || (halo.y > 0 && ranks.y > 1);
    bool has_border = (halo.x > 0 || halo.y > 0) && (conn->pre->mirror || conn->pre->fills_border);
    note(o, (halo.x > subdomain.nx && ranks.x > 1) || (halo.y > subdomain.ny && ranks.y > 1), NULL,
         "fills a border that is wider than a rank's part from the next rank only");
    note(o,
         conn->weights->per_neuron && self->prefers_gather &&
             (has_border || (has_seam && !conn->weights->transpose_of)),
         "updateGSynFromPostPerspective",
         "mistreats the border when it delivers weights that are not shared from the post "
         "perspective");
}

static void note_stochastic_release(const hc_weighted_conn *self) {
    const hc_object *o = &self->conn.object;
    const char *param = "pvpatchAccumulateType";
    note(o, !self->prefers_gather && is_split(o->column), param,
         "skips the draws of stochastic release for other ranks' neurons");
    note(o, holds_several_elements(o->column), param,
         "has the batch elements on a rank share the generators of stochastic release");
    note(o, hc_is_gap_junction(&self->conn), param,
         "draws in another order when it measures stochastic gap junctions");
    note(o, self->original && o->column->dt != 1, param,
         "leaves dt out of the chance of release with borrowed weights");
    note(o, o->column->resuming, param,
         "starts the generators of stochastic release afresh when it resumes");
}

static void note_borrower(const hc_weighted_conn *self) {
    const hc_conn *conn = &self->conn, *original = self->original;
    const hc_object *o = &conn->object;
    note(
        o,
        is_type(o, "PlasticCloneConn") && self->is_plastic &&
            conn->pre->history.may_be_stored_shallow,
        "delay",
        "may keep too little of a PlasticCloneConn's pre layer to learn with the original's delay");
    if (!is_type(o, "CopyConn"))
        return;
    note(o, !hc_is_normalized(conn) && hc_is_normalized(original), "normalizeMethod",
         "gives a CopyConn without a normaliser the original's raw weights in step 1, and the "
         "normalised ones after it");
    note(o,
         hc_find_binding(o, "normalizeOnInitialize") && value_of(o, "normalizeOnInitialize") == 0,
         "normalizeOnInitialize",
         "copies again in step 1, and so normalises a CopyConn that has normalizeOnInitialize = "
         "false");
    note(o, self->is_plastic && original->object.index > o->index, "originalConnName",
         "copies a step late if a CopyConn stands before its original");
}

static void note_weighted(const hc_weighted_conn *self) {
    const hc_conn *conn = &self->conn;
    const hc_object *o = &conn->object;
    note(o,
         conn->weights->per_neuron && conn->output.step >= 0 && conn->compress_output &&
             !conn->pre->domain.replicated,
         "writeCompressedWeights", "garbles compressed weights that are not shared");
    note(o,
         o->column->step > 0 && o->column->checkpoints.lean && !self->is_plastic &&
             hc_is_normalized(conn),
         "normalizeMethod",
         "resumes with raw weights where suppressNonplasticCheckpoints has left the normalised "
         "ones out");
    if (self->rule && value_of(o, "initWeightsFile") == 0)
        note_initializer(conn);
    if (self->rule && self->is_plastic)
        note_learning(conn, self->rule);
    if (hc_is_normalized(conn))
        note_normalizer(conn, (hc_normalizer *)self->normalizer);
    if (self->original)
        note_borrower(self);
    if (conn->channel >= 0)
        note_halo(self);
    if (conn->channel >= 0 && is_choice(o, "pvpatchAccumulateType", "stochastic"))
        note_stochastic_release(self);
}

static void note_shared_channel(const hc_conn *conn) {
    HC_EACH (const hc_conn, other, conn->post->inputs)
        note(&conn->object, other != conn && other->channel == conn->channel, "channelCode",
             "does not add a pooling to what other connections put in a channel");
}

static void note_pooling(const hc_pooling *self) {
    const hc_conn *conn = &self->base.conn;
    const hc_object *o = &conn->object;
    if (self->kind == HC_MAX_POOLING || self->base.prefers_gather)
        note_shared_channel(conn);
    note(o, self->kind != HC_SUM_POOLING && conn->post->domain.replicated && is_split(o->column),
         NULL, "adds up each rank's maximum or average in a broadcast layer");
}

static bool is_never_negative(const hc_layer *layer) {
    const hc_threshold *rule = hc_threshold_of(layer);
    return rule && rule->low >= 0 && rule->high >= 0 && rule->shift <= rule->threshold;
}

static bool halos_differ(const hc_layer *a, const hc_layer *b) {
    return memcmp(a->halo.at, b->halo.at, sizeof a->halo.at) != 0;
}

static void note_unpooling(const hc_conn *conn) {
    const hc_object *o = &conn->object;
    const hc_pooling *pooling =
        (hc_pooling *)*(hc_conn **)hc_find_binding(o, "originalConnName")->field;
    const hc_layer *pooled = pooling->base.conn.pre;
    hc_shape patch = hc_patch_shape(&pooling->geometry);
    bool is_maximum = pooling->kind == HC_MAX_POOLING;
    note_shared_channel(conn);
    note(o, !is_maximum && (hc_has_pixels(patch) || !is_never_negative(conn->pre)), NULL,
         "drops negative values and overlaps when it unpools a sum or an average (if there are "
         "any)");
    note(o,
         is_maximum &&
             (halos_differ(pooling->index_layer, conn->pre) || halos_differ(pooled, conn->post)),
         NULL, "misreads the indices of a maximum where the layers' halos differ");
    note(o,
         is_maximum && hc_element_size(hc_shape_with_halo(pooled->domain.shape, pooled->halo)) >
                           HC_EXACT_INDICES,
         "originalConnName", "unpools to the wrong neuron where a float cannot hold its index");
}

static void note_pointwise(const hc_conn *conn) {
    const hc_object *o = &conn->object;
    bool picks_winners = is_type(o, "WTAConn");
    note(o, picks_winners && conn->delay_steps[0] > 0, "delay", "ignores the delay of a WTAConn");
    note(o, picks_winners && conn->pre->domain.shape.nf > 1 && holds_several_elements(o->column),
         NULL, "delivers a WTAConn only to a rank's first batch element");
    note(o, conn->post->domain.replicated && is_split(o->column), NULL,
         "delivers between broadcast layers once for each rank");
}

void hc_conn_departures_in_run(const hc_conn *conn) {
    const hc_object *o = &conn->object;
    if (is_type(o, "HyPerConn MomentumConn TransposeConn FeedbackConn CloneConn PlasticCloneConn "
                   "CopyConn"))
        note_weighted((const hc_weighted_conn *)conn);
    else if (conn->channel >= 0 && is_type(o, "IdentConn RescaleConn WTAConn"))
        note_pointwise(conn);
    else if (conn->channel >= 0 && is_type(o, "PoolingConn"))
        note_pooling((const hc_pooling *)conn);
    else if (conn->channel >= 0 && is_type(o, "TransposePoolingConn"))
        note_unpooling(conn);
}
