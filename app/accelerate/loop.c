#include "app/accelerate/loop.h"

#include "app/accelerate/dependence.h"
#include "connections/weighted.h"
#include "layers/transfer.h"

// The most layers between a code and its error. It also ends the search in a circle of layers.
enum { LONGEST_PATH = 6 };

bool hc_is_lca_layer(const hc_layer *layer) {
    return hc_is_one_of(&layer->object, "HyPerLCALayer MomentumLCALayer ISTALayer");
}

static bool is_unbounded(hc_threshold rule) {
    return rule.high >= 0.999F * HC_INFINITY; // printed params round infinity
}

static bool read_threshold(const hc_transfer_layer *code, hc_loop *loop) {
    const hc_object *object = &code->layer.object;
    hc_threshold rule = hc_transfer_rule(&code->layer);
    loop->threshold = rule.threshold;
    if (!(rule.threshold > 0))
        return hc_fail_at(object, "VThresh", "its code is not sparse unless VThresh is above 0");
    if (rule.shift != rule.threshold)
        return hc_fail_at(object, "AShift",
                          "its threshold is %s, with AShift = %g and VThresh = %g; only a soft "
                          "one, where the two are equal, minimises the L1 norm",
                          rule.width > 0    ? "firm"
                          : rule.shift == 0 ? "hard"
                                            : "not soft",
                          rule.shift, rule.threshold);
    if (rule.low != 0)
        return hc_fail_at(object, "AMin", "AMin is %g, but a soft threshold has AMin = 0",
                          rule.low);
    return is_unbounded(rule) ||
           hc_fail_at(object, "AMax", "AMax = %g limits the code, as the solver does not",
                      rule.high);
}

// The vertices draw a soft threshold if all lie on one, and its corners are among them.
static bool read_vertices(const hc_transfer_layer *code, hc_loop *loop) {
    const double *v = code->vertices_v.values, *a = code->vertices_a.values;
    int count = code->vertices_v.count;
    double threshold = loop->threshold = v[count - 1] - a[count - 1], slack = 1e-6 * threshold;
    loop->is_signed = code->slope_below == 1;
    bool fits = threshold > 0 && code->slope_above == 1;
    bool has_upper_corner = false, has_lower_corner = code->slope_below == 0;
    for (int i = 0; i < count; i++) {
        double soft = fmax(0, v[i] - threshold) + (loop->is_signed ? fmin(0, v[i] + threshold) : 0);
        fits &= fabs(a[i] - soft) <= slack;
        has_upper_corner |= fabs(v[i] - threshold) <= slack;
        has_lower_corner |= loop->is_signed && fabs(v[i] + threshold) <= slack;
    }
    return (fits && has_upper_corner && has_lower_corner) ||
           hc_fail_at(&code->layer.object, "verticesV",
                      "its vertices draw no soft threshold, such as verticesV = [-0.5, 0.5] with "
                      "verticesA = [0, 0]");
}

static bool updates_every_step(const hc_layer *layer) {
    return !layer->trigger.layer || layer->trigger_behavior != HC_UPDATE_ON_TRIGGER ||
           hc_fail_at(&layer->object, "triggerLayerName",
                      "it is part of an LCA loop, but updates only on a trigger");
}

// With momentum m, V settles at (1 + m) times its input, which takes m a^2 / 2 off the energy.
static bool check_dynamics(const hc_layer *code) {
    const hc_object *object = &code->object;
    if (hc_number_of(object, "selfInteract", true) == 0)
        return hc_fail_at(object, "selfInteract",
                          "selfInteract = false adds the squares of the code to its energy, and "
                          "the solver has no such term");
    if (hc_number_of(object, "LCAMomentumRate", 0) != 0)
        return hc_fail_at(object, "LCAMomentumRate",
                          "LCAMomentumRate moves the point where the code settles away from the "
                          "energy's minimum; to solve for that minimum, add --set "
                          "%s.LCAMomentumRate=0",
                          object->name);
    return updates_every_step(code);
}

// A solved code has an empty border for all that read it, and an error only for the solver.
static bool check_border(const hc_conn *conn, const hc_layer *code) {
    const hc_layer *pre = conn->pre;
    hc_point halo = pre == code ? code->halo : hc_geometry_halo(&conn->weights->geometry);
    return (halo.x == 0 && halo.y == 0 && halo.z == 0) || !hc_border_param(pre) ||
           hc_fail_at(
               &pre->object, hc_border_param(pre),
               "patches take values from beyond its edge, where the solver has none; to solve "
               "without them, add --set %s.%s",
               pre->object.name,
               pre->mirror     ? "mirrorBCflag=false"
               : pre->periodic ? "periodicBCflag=false"
                               : "valueBC=0");
}

static bool has_atoms(const hc_conn *conn) {
    return hc_conn_type_of(conn)->deliver == hc_weighted_deliver &&
           !hc_conn_type_of(conn)->backpropagate;
}

static bool check_atoms(const hc_conn *conn, const hc_layer *code) {
    const hc_object *object = &conn->object;
    if (conn->weights->per_neuron && !code->domain.replicated)
        return hc_fail_at(object, "sharedWeights",
                          "its weights are not shared, and the solver needs sharedWeights = true");
    if (conn->arbors > 1)
        return hc_fail_at(object, "numAxonalArbors", "it has %d arbors, and the solver takes one",
                          conn->arbors);
    if (((const hc_weighted_conn *)conn)->accumulation == HC_STOCHASTIC)
        return hc_fail_at(object, "pvpatchAccumulateType", "it delivers at random");
    return check_border(conn, code);
}

static bool is_linear(const hc_layer *layer) {
    if (!hc_is_one_of(&layer->object, "ANNLayer ANNErrorLayer MaskLayer"))
        return hc_is_one_of(&layer->object, "HyPerLayer");
    const hc_transfer_layer *transfer = (const hc_transfer_layer *)layer;
    hc_threshold rule = hc_transfer_rule(&transfer->layer);
    return !transfer->segments && isinf(rule.threshold) && is_unbounded(rule);
}

// The search from an error layer back to the code.
typedef struct {
    hc_pool *pool;
    const hc_layer *code;
    hc_error_term *term;
    double reconstruction; // the factor of D a in the error
} search;

// How a layer enters the error.
typedef struct {
    double scale;
    int length;
    bool is_whole_error; // nothing else is added on the way
} path;

static bool expand_layer(search *s, const hc_layer *layer, path way);

static bool add_reconstruction(search *s, const hc_conn *conn, double scale) {
    const hc_conn *drive = s->term->drive;
    if (!has_atoms(conn) || (conn->weights->transpose_of != drive->weights &&
                             drive->weights->transpose_of != conn->weights))
        return hc_fail_at(&conn->object, NULL,
                          "it leads from %s to its error, but is not the transpose of %s",
                          s->code->object.name, drive->object.name);
    s->term->dictionary = conn;
    s->reconstruction += scale;
    return check_atoms(conn, s->code);
}

static bool expand_conn(search *s, const hc_conn *conn, path way) {
    way.scale *= conn->post->channel_scale[conn->channel] * hc_number_of(&conn->object, "scale", 1);
    if (conn->pre == s->code)
        return add_reconstruction(s, conn, way.scale);
    bool is_in_loop = hc_depends_on(conn->pre, s->code);
    if (is_in_loop && hc_is_lca_layer(conn->pre))
        return hc_fail_at(&conn->object, NULL,
                          "it couples %s with %s, and the solver finds one code at a time",
                          conn->pre->object.name, s->code->object.name);
    if (!hc_is_one_of(&conn->object, "IdentConn RescaleConn"))
        return hc_fail_at(&conn->object, NULL,
                          "it adds to the error of %s, where only the dictionary, an IdentConn or "
                          "a RescaleConn can; let it deliver to a layer of its own",
                          s->code->object.name);
    if (is_in_loop)
        return expand_layer(s, conn->pre, way);
    hc_summand *summand = hc_list_new(s->pool, &s->term->summands, sizeof *summand);
    if (summand)
        *summand = (hc_summand){conn, way.scale};
    return summand != NULL;
}

static bool expand_layer(search *s, const hc_layer *layer, path way) {
    const hc_object *object = &layer->object;
    if (++way.length > LONGEST_PATH)
        return hc_fail_at(object, NULL, "the loop of %s goes round it, or through over %d layers",
                          s->code->object.name, LONGEST_PATH);
    if (!updates_every_step(layer))
        return false;
    if (hc_is_one_of(object, "CloneVLayer") && !hc_is_one_of(&layer->original->object, "MaskLayer"))
        return expand_layer(s, layer->original, way);
    if (!is_linear(layer))
        return hc_fail_at(object, NULL,
                          "it is in the loop of %s, but this %s does more than add up its inputs "
                          "or mask them as a MaskLayer does",
                          s->code->object.name, object->type->keyword);
    if (hc_is_one_of(object, "MaskLayer")) {
        if (!way.is_whole_error || s->term->masker)
            return hc_fail_at(object, NULL, "the solver takes one mask, over the whole error of %s",
                              s->code->object.name);
        s->term->masker = layer;
    }
    way.scale *= hc_number_of(object, "errScale", 1);
    way.is_whole_error &= layer->inputs.count == 1;
    HC_EACH (const hc_conn, conn, layer->inputs)
        if (!expand_conn(s, conn, way))
            return false;
    return true;
}

// The drive D'(s x - k D a) descends k |(s / k) x - D a|^2 / 2.
static bool add_term(hc_loop *loop, const hc_conn *drive, hc_pool *pool) {
    const hc_layer *code = loop->code;
    if (!has_atoms(drive) || drive->pre == code || !hc_depends_on(drive->pre, code))
        return hc_fail_at(&drive->object, NULL,
                          "it is an extra drive of %s, beside the error through the dictionary",
                          code->object.name);
    search s = {pool, code, hc_list_new(pool, &loop->terms, sizeof(hc_error_term))};
    if (!s.term)
        return false;
    s.term->drive = drive;
    if (!check_atoms(drive, code) ||
        !expand_layer(&s, drive->pre, (path){code->channel_scale[drive->channel], 0, true}))
        return false;
    s.term->weight = -s.reconstruction;
    if (!(s.term->weight > 0) || s.term->summands.count == 0)
        return hc_fail_at(&drive->object, NULL,
                          "what it gives %s is not an input less the reconstruction",
                          code->object.name);
    HC_EACH (hc_summand, summand, s.term->summands)
        summand->scale /= s.term->weight;
    return true;
}

bool hc_recognise_loop(const hc_layer *code, hc_pool *pool, hc_loop *loop) {
    const hc_transfer_layer *transfer = (const hc_transfer_layer *)code;
    *loop = (hc_loop){code};
    if (!(transfer->segments ? read_vertices : read_threshold)(transfer, loop) ||
        !check_dynamics(code))
        return false;
    HC_EACH (const hc_conn, drive, code->inputs)
        if (!add_term(loop, drive, pool))
            return false;
    return loop->terms.count > 0 || hc_fail_at(&code->object, NULL, "no error drives it");
}
