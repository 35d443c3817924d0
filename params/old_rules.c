#include "params/old_rules.h"

#include "base/log.h"
#include "base/text.h"

#include <string.h>

static const hc_setting *find(const hc_group *group, const char *name) {
    return hc_find_setting(group->settings, name);
}

static double number_or(const hc_group *group, const char *name, double otherwise) {
    const hc_setting *setting = find(group, name);
    return setting && setting->kind == HC_GIVEN_NUMBER ? hc_setting_number(setting) : otherwise;
}

// What is not a number is left for the reader to refuse.
static bool multiply(hc_pool *pool, hc_group *group, const char *name, double factor) {
    const hc_setting *given = find(group, name);
    return !given || given->kind != HC_GIVEN_NUMBER ||
           hc_group_set_number(pool, group, name, given->where, hc_setting_number(given) * factor);
}

static bool move(hc_pool *pool, hc_group *from, const char *old, hc_group *to, const char *name) {
    if (!find(from, old))
        return true;
    hc_setting moved = *find(from, old);
    moved.name = name;
    hc_group_remove(from, old);
    return hc_group_set(pool, to, moved);
}

// "alex" was "simple" with a decay that is multiplied by the learning rate.
static bool translate_alex(hc_pool *pool, hc_group *conn) {
    const char *where = find(conn, "momentumMethod")->where;
    const char *decay = find(conn, "weightL2Decay") ? "weightL2Decay" : "momentumDecay";
    double rate = number_or(conn, "dWMax", 1);
    if (number_or(conn, decay, 0) != 0 && number_or(conn, "dWMaxDecayInterval", 0) > 0 &&
        number_or(conn, "dWMaxDecayFactor", 0) > 0)
        return hc_fail("%s: %s: momentumMethod = \"alex\" is obsolete, and its weight decay fell "
                       "with dWMax; use \"simple\", with a constant weightL2Decay",
                       where, conn->name);
    hc_warn("%s: %s: momentumMethod = \"alex\" is obsolete, and is taken as \"simple\" with "
            "weightL2Decay = %g",
            where, conn->name, number_or(conn, decay, 0) * rate);
    bool has_tau = find(conn, "timeConstantTau") || find(conn, "momentumTau");
    return multiply(pool, conn, decay, rate) && move(pool, conn, decay, conn, "weightL2Decay") &&
           hc_group_set_text(pool, conn, "momentumMethod", where, "simple") &&
           (has_tau || hc_group_set_number(pool, conn, "timeConstantTau", where, 0.9));
}

// With momentumTau the momentum was M = q M + D; with timeConstantTau it is M = q M + (1 - q) D.
// The change D is proportional to dWMax, so dividing that by 1 - q gives the old M.
static bool translate_momentum_tau(hc_pool *pool, hc_group *conn) {
    const char *where = find(conn, "momentumTau")->where;
    float tau = (float)number_or(conn, "momentumTau", NAN);
    bool is_simple = strcmp(hc_group_text(conn, "momentumMethod"), "simple") == 0;
    float kept = is_simple || tau == 0 ? tau : expf(-1 / tau); // as the connection rounds it
    if (!(tau >= 0 && kept < 1))
        return hc_fail("%s: %s: momentumTau is obsolete, and has a modern form only if the "
                       "momentum decays; give a number from 0 to below %s",
                       where, conn->name, is_simple ? "1 for \"simple\"" : "1e7");
    if (!multiply(pool, conn, "dWMax", 1 / (double)(1 - kept)))
        return false;
    hc_warn("%s: %s: momentumTau is obsolete, and is taken as timeConstantTau = %g with dWMax = "
            "%g, which learns the same",
            where, conn->name, tau, number_or(conn, "dWMax", 0));
    return move(pool, conn, "momentumTau", conn, "timeConstantTau");
}

bool hc_translate_momentum(hc_document *document, hc_group *conn) {
    if (number_or(conn, "plasticityFlag", 1) == 0)
        return true;
    if (strcmp(hc_group_text(conn, "momentumMethod"), "alex") == 0 &&
        !translate_alex(document->pool, conn))
        return false;
    return !find(conn, "momentumTau") || find(conn, "timeConstantTau") ||
           translate_momentum_tau(document->pool, conn);
}

static bool takes_time_scales(const hc_group *group, hc_registry registry) {
    const hc_type *type = hc_find_type(registry, group->keyword);
    return type && hc_find_param(type->params, "adaptiveTimeScaleProbe");
}

static hc_group *add_probe(hc_document *document, const char *where) {
    const char *name = "TimeScales";
    for (int i = 2; name && hc_find_group(document, name); i++)
        name = hc_pool_format(document->pool, "TimeScales%d", i);
    hc_group *probe = name ? hc_list_new(document->pool, &document->groups, sizeof *probe) : NULL;
    if (!probe)
        return NULL;
    *probe = (hc_group){"AdaptiveTimeScaleProbe", name, where};
    return hc_index_add(document->pool, &document->groups_by_name, name, probe) ? probe : NULL;
}

// An LCA layer's step was scale / tau and is scale * dt / tau, so the bounds are divided by dt.
static bool fill_probe(hc_pool *pool, hc_group *column, hc_group *probe) {
    static const char *const names[][2] = {
        {"dtAdaptController", "targetName"},
        {"dtAdaptTriggerLayerName", "triggerLayerName"},
        {"dtAdaptTriggerOffset", "triggerOffset"},
        {"dtScaleMax", "baseMax"},
        {"dtScaleMin", "baseMin"},
        {"dtChangeMax", "tauFactor"},
        {"dtChangeMin", "growthFactor"},
        {"writeTimescales", "textOutputFlag"},
        {"writeTimeScaleFieldnames", "writeTimeScaleFieldnames"}};
    const char *where = probe->where;
    bool ok = hc_group_set_number(pool, probe, "baseMax", where, 1) &&
              hc_group_set_number(pool, probe, "baseMin", where, 1) &&
              hc_group_set_number(pool, probe, "growthFactor", where, 0) &&
              hc_group_set_text(pool, probe, "probeOutputFile", where, "HyPerCol_timescales.txt");
    for (int i = 0; i < HC_COUNT(names); i++)
        ok = ok && move(pool, column, names[i][0], probe, names[i][1]);
    HC_EACH (hc_setting, setting, probe->settings)
        setting->used = true;
    double dt = number_or(column, "dt", 1);
    return ok && multiply(pool, probe, "baseMax", 1 / dt) &&
           multiply(pool, probe, "baseMin", 1 / dt);
}

static bool translate_controller(hc_document *document, hc_group *column, const hc_setting *cause,
                                 hc_registry registry) {
    // The rule before this one followed the ratio of a layer's input to its error, not an energy.
    if (hc_is_empty(hc_group_text(column, "dtAdaptController")) ||
        number_or(column, "useAdaptMethodExp1stOrder", 0) == 0)
        return hc_fail("%s: %s: %s is obsolete, and only the rule of useAdaptMethodExp1stOrder = "
                       "true has a modern form, the AdaptiveTimeScaleProbe. Set that, with a "
                       "ColumnEnergyProbe as dtAdaptController; or for fixed steps set dtAdaptFlag "
                       "= false, and divide each LCA layer's timeConstantTau by dtScaleMin",
                       cause->where, column->name, cause->name);
    hc_group *probe = add_probe(document, cause->where);
    if (!probe || !fill_probe(document->pool, column, probe))
        return false;
    hc_warn("%s: %s: %s and its companions are obsolete, and are taken as the %s \"%s\", whose "
            "step may also fall below dtScaleMin",
            cause->where, column->name, cause->name, probe->keyword, probe->name);
    hc_group_remove(column, "dtAdaptFlag");
    hc_group_remove(column, "useAdaptMethodExp1stOrder");
    HC_EACH (hc_group, group, document->groups)
        if (takes_time_scales(group, registry) && !find(group, "adaptiveTimeScaleProbe") &&
            !hc_group_set_text(document->pool, group, "adaptiveTimeScaleProbe", probe->where,
                               probe->name))
            return false;
    return true;
}

// Without a controller, only an ANNNormalizedErrorLayer proposed another step than dtScaleMin.
static bool has_fixed_step(const hc_document *document, const hc_group *column) {
    HC_EACH (const hc_group, group, document->groups)
        if (strcmp(group->keyword, "ANNNormalizedErrorLayer") == 0)
            return false;
    double scale = number_or(column, "dtScaleMin", 1);
    return hc_is_empty(hc_group_text(column, "dtAdaptController")) && scale > 0 &&
           scale <= number_or(column, "dtScaleMax", 1);
}

// An LCA layer's step was dtScaleMin / tau, and without a probe it is dt * dt / tau.
static bool translate_fixed_step(hc_document *document, hc_group *column, const hc_setting *cause,
                                 hc_registry registry) {
    const char *tau = "timeConstantTau";
    double dt = number_or(column, "dt", 1), factor = dt * dt / number_or(column, "dtScaleMin", 1);
    hc_warn("%s: %s: %s is obsolete. Nothing here changed the step from dtScaleMin, so each LCA "
            "layer's %s is multiplied by %g, which gives the same steps",
            cause->where, column->name, cause->name, tau, factor);
    hc_group_remove(column, "dtAdaptFlag");
    hc_group_remove(column, "dtScaleMin");
    HC_EACH (hc_group, group, document->groups) {
        if (!takes_time_scales(group, registry) || find(group, "adaptiveTimeScaleProbe"))
            continue;
        if (find(group, tau)
                ? !multiply(document->pool, group, tau, factor)
                : !hc_group_set_number(document->pool, group, tau, group->where, factor))
            return false;
    }
    return true;
}

// Beyond an ANNErrorLayer's work, it only proposed time steps.
static void rename_error_layers(hc_document *document) {
    int count = 0;
    HC_EACH (hc_group, group, document->groups) {
        if (strcmp(group->keyword, "ANNNormalizedErrorLayer") != 0)
            continue;
        if (count++ == 0)
            hc_warn("%s: %s: no %s sets the time step here, so each is taken as an ANNErrorLayer",
                    group->where, group->name, group->keyword);
        group->keyword = "ANNErrorLayer";
    }
}

bool hc_translate_time_steps(hc_document *document, hc_registry registry) {
    hc_group *column = document->groups.items[0];
    const hc_setting *flag = find(column, "dtAdaptFlag");
    const hc_setting *cause = flag ? flag : find(column, "dtAdaptController");
    bool has_lca = false; // no other layer ever took the adapted step
    HC_EACH (const hc_group, group, document->groups)
        has_lca |= takes_time_scales(group, registry);
    bool adapts = flag ? number_or(column, "dtAdaptFlag", 1) != 0
                       : !hc_is_empty(hc_group_text(column, "dtAdaptController"));
    if (has_lca && adapts &&
        !(has_fixed_step(document, column)
              ? translate_fixed_step(document, column, cause, registry)
              : translate_controller(document, column, cause, registry)))
        return false;
    // A file that says nothing may be from before 2015, when dtAdaptFlag was true by default.
    if (cause || !has_lca)
        rename_error_layers(document);
    return true;
}
