#include "params/unused.h"

#include "base/log.h"
#include "base/text.h"
#include "column/interface/probe.h"
#include "params/idle.h"
#include "params/read.h"

// Settings that are read, and printed as PetaVision prints them, but that act only if one of the
// conditions holds. A row concerns the groups whose type has the parameter of its first condition.
static const struct {
    const char *names; // separated by spaces
    hc_condition needs[4];
} dependencies[] = {
    {"dWMaxDecayFactor", {{"dWMaxDecayInterval", HC_POSITIVE}}},
    {"dWMaxDecayInterval", {{"dWMaxDecayFactor", HC_POSITIVE}}},
    {"normalizeDw", {{"sharedWeights", HC_SET}}},
    {"rMinX", {{"rMinY", HC_POSITIVE}}},
    {"rMinY", {{"rMinX", HC_POSITIVE}}},
    {"normalizeMethod", {{"normalizeOnInitialize", HC_SET}, {"normalizeOnWeightUpdate", HC_SET}}},
    {"weightInit wMinInit wMaxInit sparseFraction minNNZ wGaussMean wGaussStdev",
     {{"initWeightsFile", HC_UNSET}}},
    {"xFlipToggle", {{"xFlipEnabled", HC_SET}}},
    {"yFlipToggle", {{"yFlipEnabled", HC_SET}}},
    {"jitterChangeInterval",
     {{"maxShiftX", HC_POSITIVE},
      {"maxShiftY", HC_POSITIVE},
      {"xFlipEnabled", HC_SET},
      {"yFlipEnabled", HC_SET}}},
    {"noiseFreqE", {{"noiseAmpE", HC_SET}}},
    {"noiseFreqI", {{"noiseAmpI", HC_SET}}},
    {"noiseFreqIB", {{"noiseAmpIB", HC_SET}}},
    {"warmupFrom", {{"warmupSteps", HC_POSITIVE}, {"warmupEpochs", HC_POSITIVE}}},
};

typedef struct {
    const hc_column *column;
    hc_document *document;
    hc_registry registry;
    bool has_trainer, has_initial_folder, has_initial_flag;
    hc_list unknown; // messages, which are printed after the summary of idle settings
    hc_buffer refusal;
} audit;

static const hc_type *method_of(const hc_binding *binding) {
    return binding->param->kind == HC_METHOD ? &(*(hc_method **)binding->field)->type->type : NULL;
}

static bool offer(const hc_param *param, size_t offset, void *guess) {
    (void)offset;
    hc_guess_offer(guess, param->name);
    return true;
}

static const char *hint_for(const hc_object *object, hc_guess *guess) {
    hc_visit_params(object->type->params, offer, guess);
    HC_EACH (const hc_binding, binding, object->bindings)
        if (method_of(binding))
            hc_visit_params(method_of(binding)->params, offer, guess);
    return hc_guess_hint(guess);
}

// Looks through the tables of the object's type and of the methods that it uses.
static const hc_param *find_own_param(const hc_object *object, const char *name) {
    const hc_param *param = hc_find_param(object->type->params, name);
    HC_EACH (const hc_binding, binding, object->bindings)
        if (!param && method_of(binding))
            param = hc_find_param(method_of(binding)->params, name);
    return param;
}

static bool family_has_param(hc_registry registry, hc_family family, const char *name) {
    for (; *registry; registry++)
        if ((*registry)->family == family && hc_find_param((*registry)->params, name))
            return true;
    return false;
}

// The first family of methods, or else of groups, with a parameter of that name. HC_FAMILIES if
// there is none.
static hc_family find_family(hc_registry registry, const char *name) {
    for (int family = HC_FAMILIES - 1; family >= 0; family--)
        if (family_has_param(registry, family, name))
            return family;
    return HC_FAMILIES;
}

// Why a setting was not read, in words that continue "it is ...". Empty for an unknown name.
static void explain_unread(const audit *a, const hc_object *object, const char *name,
                           hc_buffer *reason) {
    const hc_param *own = find_own_param(object, name);
    if (own) {
        // The condition at fault is the first in the chain whose own parameter was read.
        hc_condition condition = own->when;
        while (!hc_find_binding(object, condition.name))
            condition = find_own_param(object, condition.name)->when;
        hc_buffer_format(reason, "read only if ");
        hc_describe_condition(condition, reason);
        return;
    }
    for (int i = object->bindings.count - 1; i >= 0 && reason->size == 0; i--) {
        const hc_binding *binding = object->bindings.items[i];
        const hc_type *method = method_of(binding);
        if (method && family_has_param(a->registry, method->family, name))
            hc_buffer_format(reason, "not read if %s is \"%s\"", binding->param->name,
                             method->keyword);
    }
    if (reason->size == 0 && find_family(a->registry, name) != HC_FAMILIES)
        hc_buffer_format(reason, "no parameter of %s", object->type->keyword);
}

static bool report_unread(audit *a, const hc_object *object, const hc_setting *setting,
                          const hc_buffer *reason) {
    if (reason->size > 0 && !a->column->refuse_unused)
        return hc_note_idle(a->document, object->name, setting, reason->data);
    hc_pool *pool = a->document->pool;
    hc_guess guess = {.word = setting->name};
    char *line = reason->size > 0
                     ? hc_pool_format(pool, "%s: %s: %s is not used: it is %s", setting->where,
                                      object->name, setting->name, reason->data)
                     : hc_pool_format(pool, "%s: %s: unknown parameter \"%s\"%s", setting->where,
                                      object->name, setting->name, hint_for(object, &guess));
    return line && (a->column->refuse_unused ? hc_buffer_format(&a->refusal, "\n%s", line)
                                             : hc_list_add(pool, &a->unknown, line));
}

static void explain_dependency(const hc_object *object, const char *name, hc_buffer *reason) {
    for (int row = 0; row < HC_COUNT(dependencies); row++) {
        const hc_condition *needs = dependencies[row].needs;
        if (!hc_is_among_words(name, dependencies[row].names) ||
            !hc_find_binding(object, needs[0].name))
            continue;
        int count = 0;
        for (; count < HC_COUNT(dependencies[row].needs) && needs[count].name; count++)
            if (hc_condition_holds(object, needs[count]))
                return;
        for (int i = 0; i < count; i++) {
            hc_buffer_format(reason, "%s", i == 0 ? "without effect unless " : " or ");
            hc_describe_condition(needs[i], reason);
        }
    }
}

// For a setting that depends on other groups: what it lacks, or NULL.
static const char *missing_partner(const audit *a, const char *name) {
    if (hc_is_among_words(name, "validationPath validationShare dropoutRate") && !a->has_trainer)
        return "a BackpropTrainer";
    if (hc_is_among_words(name, "initializeFromCheckpointFlag") && !a->has_initial_folder)
        return "the column's initializeFromCheckpointDir";
    if (hc_is_among_words(name, "initializeFromCheckpointDir") && !a->has_initial_flag)
        return "a group's initializeFromCheckpointFlag";
    return NULL;
}

static bool has_default_value(const hc_binding *binding) {
    const hc_param *param = binding->param;
    double usual = param->kind == HC_FLOAT ? (float)param->number : param->number;
    return hc_bound_number(binding) == usual;
}

// Why a setting that was read has no effect; empty if it has one. Defaults pass, since printed
// params give them all.
static void explain_ineffective(const audit *a, const hc_object *object, const char *name,
                                hc_buffer *reason) {
    const hc_binding *binding = hc_find_binding(object, name);
    if (!binding || object->is_broken)
        return;
    if (binding->param->flags & (HC_FIXED | HC_INHERITED)) {
        hc_buffer_format(reason, binding->param->flags & HC_FIXED ? "always that value here"
                                                                  : "taken from the original");
        return;
    }
    if (has_default_value(binding))
        return;
    const char *partner = missing_partner(a, name);
    if (partner)
        hc_buffer_format(reason, "of use only with %s", partner);
    else if (hc_is_among_words(name, "valueBC") && hc_find_binding(object, "padValue"))
        hc_buffer_format(reason, "replaced by padValue in an input layer");
    else
        explain_dependency(object, name, reason);
}

// In a group with a mistake, that mistake may have kept the setting from being read.
static bool may_be_meant(const audit *a, const hc_object *object, const char *name) {
    hc_family family = find_family(a->registry, name);
    return hc_find_param(object->type->params, name) ||
           (family > HC_TRAINER && family != HC_FAMILIES);
}

static bool audit_setting(audit *a, const hc_object *object, const hc_setting *setting) {
    HC_SCOPED(hc_buffer) reason = {0};
    bool ok = true;
    if (setting->used) {
        explain_ineffective(a, object, setting->name, &reason);
        ok = reason.size == 0 || hc_note_idle(a->document, object->name, setting, reason.data);
    } else if (!object->is_broken || !may_be_meant(a, object, setting->name)) {
        explain_unread(a, object, setting->name, &reason);
        ok = report_unread(a, object, setting, &reason);
    }
    return ok;
}

static bool audit_group(audit *a, const hc_object *object) {
    HC_EACH (const hc_setting, setting, object->settings)
        if (!audit_setting(a, object, setting))
            return false;
    if (object->type->family == HC_PROBE && object->named_by.count == 0 &&
        hc_probe_type_of((const hc_probe *)object)->gives_time_scales)
        hc_warn_and_keep("%s: %s: no layer takes its steps from this probe; give an LCA layer "
                         "adaptiveTimeScaleProbe = \"%s\"",
                         object->where, object->name, object->name);
    return true;
}

bool hc_check_unused(const hc_column *column, hc_document *document, hc_registry registry) {
    audit a = {column, document, registry,
               .has_initial_folder = !hc_is_empty(column->checkpoints.initial_folder)};
    HC_EACH (const hc_object, object, column->objects) {
        a.has_trainer |= object->type->family == HC_TRAINER;
        a.has_initial_flag |= object->initialize_from_checkpoint;
    }
    bool ok = audit_group(&a, &column->object);
    HC_EACH (const hc_object, object, column->objects)
        ok = ok && audit_group(&a, object);
    hc_warn_of_idle(document);
    HC_EACH (const char, line, a.unknown)
        hc_warn_and_keep("%s", line);
    if (ok && a.refusal.size > 0)
        ok = hc_fail("errorOnUnusedParam is set, and these settings are not used:%s",
                     a.refusal.data);
    hc_buffer_free(&a.refusal);
    return ok;
}
