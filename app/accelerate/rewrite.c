// Replaces an LCA layer by a SparseCodeLayer, and the probes that need an LCA by plain ones.
#include "app/accelerate/conversion.h"

#include "app/accelerate/dependence.h"
#include "base/path.h"
#include "base/text.h"
#include "column/interface/probe.h"
#include "layers/transfer.h"

#include <stdlib.h>

#define SIZE_PARAMS "broadcastFlag nxScale nyScale nzScale nf"

// Parameters are floats, and 0.55 should not come out as 0.550000011920929.
static double shortest(double value) {
    return strtod(hc_format_float((float)value).text, NULL);
}

static void set_number(const hc_conversion *c, hc_group *group, const char *param, double value) {
    hc_group_set_number(c->document->pool, group, param, group->where, shortest(value));
}

static void set_text(const hc_conversion *c, hc_group *group, const char *param, const char *text) {
    hc_group_set_text(c->document->pool, group, param, group->where, text);
}

static void copy_settings(const hc_conversion *c, hc_group *to, hc_list from, const char *names) {
    HC_EACH (const hc_setting, setting, from)
        if (hc_is_among_words(setting->name, names))
            hc_group_set(c->document->pool, to, *setting);
}

// The new group is named after `owner`, with a number if that name is taken.
static hc_group *add_group(const hc_conversion *c, const char *keyword, const hc_object *owner,
                           const char *suffix) {
    hc_pool *pool = c->document->pool;
    const char *name = hc_pool_format(pool, "%s%s", owner->name, suffix);
    for (int number = 2; name && hc_find_group(c->document, name); number++)
        name = hc_pool_format(pool, "%s%s%d", owner->name, suffix, number);
    return name ? hc_add_group(c->document, (hc_group){keyword, name, owner->where}) : NULL;
}

// A layer of the error's shape, in the phase before the code's.
static hc_group *add_layer(const hc_conversion *c, const char *keyword, const hc_error_term *term,
                           const char *suffix) {
    const hc_object *code = &term->drive->post->object;
    hc_group *layer = add_group(c, keyword, code, suffix);
    if (!layer)
        return NULL;
    copy_settings(c, layer, term->drive->pre->object.settings, SIZE_PARAMS);
    set_number(c, layer, "phase", c->phases[code->index] - 1);
    set_text(c, layer, "InitVType", "ZeroV");
    set_number(c, layer, "writeStep", -1);
    return layer;
}

// The name of the layer that shows what the term reconstructs, or NULL on a failure.
static const char *input_of(hc_conversion *c, const hc_error_term *term) {
    if (hc_has_plain_input(c, term))
        return ((const hc_summand *)term->summands.items[0])->conn->pre->object.name;
    hc_group *layer = add_layer(c, "HyPerLayer", term, "Input");
    if (!layer)
        return NULL;
    HC_EACH (const hc_summand, summand, term->summands) {
        const hc_object *source = &summand->conn->pre->object;
        hc_group *conn =
            add_group(c, "RescaleConn", source, hc_path_format("To%s", layer->name).text);
        if (!conn)
            return NULL;
        set_text(c, conn, "preLayerName", source->name);
        set_text(c, conn, "postLayerName", layer->name);
        set_number(c, conn, "channelCode", 0);
        set_number(c, conn, "scale", summand->scale);
        copy_settings(c, conn, hc_new_group(c, &summand->conn->object)->settings, "delay");
    }
    hc_buffer_format(c->notes, "%s is added: the input as %s weighs it.\n", layer->name,
                     term->drive->pre->object.name);
    return layer->name;
}

// A MaskLayer asks only whether its mask is 0, while the solver multiplies by it. So the solver's
// mask is a constant that is masked alike: a layer without input, which stays below its threshold.
static const char *mask_of(hc_conversion *c, const hc_error_term *term, double first_weight) {
    hc_group *layer = add_layer(c, term->masker ? "MaskLayer" : "ANNLayer", term, "Mask");
    if (!layer)
        return NULL;
    set_number(c, layer, "VThresh", 1);
    set_number(c, layer, "AMin", sqrt(term->weight / first_weight));
    if (term->masker)
        copy_settings(c, layer, term->masker->object.settings,
                      "maskMethod maskLayerName featureIdxs");
    hc_buffer_format(c->notes, "%s is added: how much each value of %s counts.\n", layer->name,
                     term->drive->pre->object.name);
    return layer->name;
}

static void append_name(const hc_conversion *c, hc_group *group, const char *param,
                        const char *name) {
    const hc_setting *names = hc_find_setting(group->settings, param);
    if (name)
        set_text(c, group, param, names ? hc_path_format("%s, %s", names->text, name).text : name);
}

// The solver takes D'e itself. The connection stays only if it is more than a delivery.
static void retire_drive(hc_conversion *c, const hc_conn *drive) {
    const hc_object *object = &drive->object;
    if (hc_is_one_of(object, "TransposeConn FeedbackConn CloneConn") && drive->output.step < 0 &&
        object->named_by.count == 0)
        hc_remove_group(c->document, hc_new_group(c, object));
    else
        hc_change_number(c, object, "channelCode", -1);
}

bool hc_rewrite_loop(hc_conversion *c, const hc_loop *loop) {
    const hc_object *code = &loop->code->object;
    hc_group *group = hc_new_group(c, code);
    hc_list old = group->settings;
    double first_weight = ((const hc_error_term *)loop->terms.items[0])->weight;
    double lambda = loop->threshold / first_weight;
    hc_buffer_format(c->notes, "%s is a SparseCodeLayer with lambda = %g.\n", code->name, lambda);
    *group = (hc_group){"SparseCodeLayer", group->name, group->where};
    copy_settings(c, group, old, SIZE_PARAMS " phase");
    HC_EACH (const hc_error_term, term, loop->terms) {
        append_name(c, group, "inputLayerName", input_of(c, term));
        append_name(c, group, "dictionaryConnName", term->dictionary->object.name);
        if (hc_needs_masks(loop))
            append_name(c, group, "maskLayerName", mask_of(c, term, first_weight));
    }
    set_number(c, group, "lambda", lambda);
    if (loop->is_signed)
        set_number(c, group, "signed", true);
    set_number(c, group, "sparseLayer", loop->code->sparse);
    copy_settings(c, group, old, "writeStep initialWriteTime");
    if (hc_ends_with(loop->code->init_v->type->type.keyword, "RandomV"))
        hc_buffer_format(c->notes, "%s draws no random V, so later random draws differ.\n",
                         code->name);
    HC_EACH (const hc_conn, conn, loop->code->incoming)
        if (conn->channel >= 0)
            retire_drive(c, conn);
    return !hc_error_pending();
}

static bool remove_time_scales(hc_conversion *c, const hc_object *probe) {
    HC_EACH (const hc_object, reader, probe->named_by)
        if (reader->type->family == HC_PROBE)
            return hc_fail_at(reader, NULL, "it reads %s, but the solver has no time scales",
                              probe->name);
    hc_remove_group(c->document, hc_new_group(c, probe));
    return hc_buffer_format(c->notes, "%s is left out: the solver has no time scales.\n",
                            probe->name);
}

// An LCA probe takes its numbers from its layer's VThresh. Its plain twin is given them.
static void make_plain(const hc_conversion *c, const hc_probe *probe) {
    const hc_object *object = &probe->object;
    hc_group *group = hc_new_group(c, object);
    hc_threshold rule = hc_with_rising_ramp(*hc_threshold_of(probe->target));
    if (hc_is_one_of(object, "L1NormLCAProbe")) {
        group->keyword = "L1NormProbe";
    } else if (hc_is_one_of(object, "L0NormLCAProbe")) {
        group->keyword = "L0NormProbe";
        set_number(c, group, "nnzThreshold", rule.threshold);
    } else {
        group->keyword = "FirmThresholdCostFnProbe";
        set_number(c, group, "VThresh", rule.threshold);
        set_number(c, group, "VWidth", rule.width);
    }
    if (probe->energy)
        set_number(c, group, "coefficient", probe->coefficient);
}

bool hc_rewrite_probe(hc_conversion *c, const hc_probe *probe) {
    const hc_object *object = &probe->object;
    if (hc_probe_type_of(probe)->gives_time_scales)
        return remove_time_scales(c, object);
    if (!probe->target || !hc_is_lca_layer(probe->target))
        return true;
    if (hc_is_one_of(object, "L1NormLCAProbe L0NormLCAProbe FirmThresholdCostFnLCAProbe"))
        make_plain(c, probe);
    const hc_binding *buffer = hc_find_binding(object, "buffer");
    return !buffer || hc_is_among_words(hc_bound_text(buffer), "Activity") ||
           hc_fail_at(object, "buffer", "it measures the V of %s, and a solved code has none",
                      probe->target->object.name);
}
