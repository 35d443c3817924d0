#include "params/old_files.h"

#include "base/log.h"
#include "base/text.h"
#include "params/idle.h"
#include "params/old_rules.h"

#include <string.h>

typedef enum {
    // For parameters. `replacement` is the current name, or advice.
    IGNORE,
    IGNORE_IF,    // it equals `value`; any other value is refused
    RENAME,       // the current name wins
    SUPERSEDE,    // the old name wins
    TIMES_DT,     // steps become time
    TRIGGER_FLAG, // false switches the trigger off
    STOCHASTIC,
    DEFAULT_FOR_ALL,
    // For keywords. `implies` is a parameter that gets `value`.
    NEW_KEYWORD,  // unless the file gives another
    SPECIAL_CASE, // whatever the file gives
    REMOVED_KEYWORD,
} action;

typedef struct {
    const char *names; // separated by spaces
    action action;
    const char *replacement;
    double value;
    const char *implies;
} rule;

static const rule rules[] = {
    {"numSteps", TIMES_DT, .replacement = "stopTime"},
    {"progressStep", TIMES_DT, .replacement = "progressInterval"},
    {"startTime", IGNORE_IF, .replacement = "time always starts at 0"},
    {"checkpointRead", IGNORE_IF, .replacement = "resume with -c DIR or -r"},
    {"defaultInitializeFromCheckpointFlag", DEFAULT_FOR_ALL,
     .replacement = "initializeFromCheckpointFlag"},
    // What old_rules.c has left of the adaptive time step has no effect.
    {"checkpointReadDir checkpointReadDirIndex dtAdaptFlag dtAdaptController "
     "dtAdaptTriggerLayerName "
     "dtAdaptTriggerOffset dtScaleMax dtScaleMax2 dtScaleMin dtChangeMax dtChangeMin "
     "dtMinToleratedTimeScale useAdaptMethodExp1stOrder writeTimescales printTimescales "
     "filenamesContainLayerNames filenamesContainConnectionNames outputNamesOfLayersAndConns "
     "suppressLastOutput writeTimeScaleFieldnames",
     .action = IGNORE},

    {"triggerFlag", .action = TRIGGER_FLAG},
    {"VMax", RENAME, .replacement = "AMax"},
    {"VMin", RENAME, .replacement = "AMin"},
    {"VShift", RENAME, .replacement = "AShift"},
    {"writeSparseActivity", RENAME, .replacement = "sparseLayer"},
    {"imageListPath imagePath", RENAME, .replacement = "inputPath"},
    {"useImageBCflag", RENAME, .replacement = "useInputBCflag"},
    {"movieLayerName", RENAME, .replacement = "inputLayerName"},
    {"pvpFrameIdx", RENAME, .replacement = "start_frame_index"},
    {"stochasticReleaseFlag", STOCHASTIC, .replacement = "pvpatchAccumulateType"},
    {"nxpShrunken", SUPERSEDE, .replacement = "nxp"},
    {"nypShrunken", SUPERSEDE, .replacement = "nyp"},
    {"normalizeTotalToPost", RENAME, .replacement = "normalizeFromPostPerspective"},
    {"normalize_arbors_individually", RENAME, .replacement = "normalizeArborsIndividually"},
    {"momentumDecay", RENAME, .replacement = "weightL2Decay"},
    {"targetName", RENAME, .replacement = "targetLayer"},
    {"valueDescription", RENAME, .replacement = "message"},
    {"writeTimeScales", RENAME, .replacement = "textOutputFlag"},
    {"useListOfArborFiles combineWeightFiles", IGNORE_IF,
     .replacement = "put all weights in one initWeightsFile"},
    {"jitterFlag", IGNORE_IF, .replacement = "use jitterChangeInterval"},
    {"initFromLastFlag restart", IGNORE_IF,
     .replacement = "use initializeFromCheckpointFlag, or -r"},
    {"useMask writeImages preActivityIsNotRate symmetrizeWeights readPvpFile randomMovie "
     "clearGSynInterval",
     IGNORE_IF, .replacement = "remove it"},
    {"batchPeriod", IGNORE_IF, .replacement = "use nbatch", .value = 1},
    {"convertRateToSpikeCount selfFlag shrinkPatches shrinkPatchesThresh keepKernelsSynchronized "
     "gpuGroupIdx shmget_flag useWindowPost preDataLocal numXLocal numYLocal numFLocal "
     "numWeightFiles weightSparsity marginWidth numChannels numWindowX numWindowY "
     "writeSparseValues dataType echoFramePathnameFlag movieOutputPath flipOnTimescaleError "
     "reductionInterval momentumTau randomMovieProb slopeErrorStd timeConstantTauMinimum "
     "cocircWeights sigmaChord postGroupXSize postGroupYSize writeNonspikingActivity threadBatch",
     .action = IGNORE},

    {"KernelConn", SPECIAL_CASE, "HyPerConn", .implies = "sharedWeights", .value = 1},
    {"CloneKernelConn", NEW_KEYWORD, .replacement = "CloneConn"},
    {"Image", SPECIAL_CASE, "ImageLayer", .implies = "displayPeriod"},
    {"ImagePvp", SPECIAL_CASE, "PvpLayer", .implies = "displayPeriod"},
    {"Movie", NEW_KEYWORD, "ImageLayer", .implies = "displayPeriod", .value = 1},
    {"MoviePvp", NEW_KEYWORD, "PvpLayer", .implies = "displayPeriod", .value = 1},
    {"PtwiseLinearTransferLayer", NEW_KEYWORD, .replacement = "ANNLayer"},
    {"FilenameParsingGroundTruthLayer", NEW_KEYWORD, .replacement = "FilenameParsingLayer"},
    {"QuotientColProbe", NEW_KEYWORD, .replacement = "QuotientProbe"},
    {"WTALayer", REMOVED_KEYWORD, .replacement = "use a WTAConn"},
    {"ANNTriggerUpdateOnNewImageLayer", REMOVED_KEYWORD,
     .replacement = "use an ANNLayer, with triggerLayerName for its movieLayerName"},
    {"GapConn", REMOVED_KEYWORD, .replacement = "use a HyPerConn with channelCode = 3"},
    {"ANNNormalizedErrorLayer", REMOVED_KEYWORD,
     .replacement = "use an ANNErrorLayer and an AdaptiveTimeScaleProbe, or for fixed steps give "
                    "the column dtAdaptFlag = false"},
    {"ANNWhitenedLayer ImageFromMemoryBuffer ImprintConn KmeansLayer LabelErrorLayer LabelLayer "
     "LCALIFLayer Patterns RunningAverageLayer ShuffleLayer",
     REMOVED_KEYWORD, .replacement = "it has no equivalent"},
};

static const rule *find_rule(const char *name, bool is_keyword) {
    for (const rule *r = rules; r < rules + HC_COUNT(rules); r++)
        if ((r->action >= NEW_KEYWORD) == is_keyword && hc_is_among_words(name, r->names))
            return r;
    return NULL;
}

typedef struct {
    hc_document *document;
    hc_group *group;
    const hc_type *type;
    bool is_noted[HC_COUNT(rules)];
} context;

// A translation is told once, however many groups need it.
static bool is_first_use(context *c, const rule *r) {
    bool is_first = !c->is_noted[r - rules];
    c->is_noted[r - rules] = true;
    return is_first;
}

static bool has(const hc_group *group, const char *name) {
    return hc_find_setting(group->settings, name) != NULL;
}

static bool imply(hc_document *document, hc_group *group, const rule *r) {
    const hc_setting *given = hc_find_setting(group->settings, r->implies);
    if (given && (r->action == NEW_KEYWORD || hc_setting_number(given) == r->value))
        return true;
    if (given)
        hc_warn("%s: %s: %s is always %g for the keyword %s", given->where, group->name, r->implies,
                r->value, r->names);
    return hc_group_set_number(document->pool, group, r->implies, group->where, r->value);
}

static bool modernise_keyword(context *c) {
    hc_group *group = c->group;
    if (strcmp(group->keyword, "Movie") == 0 &&
        hc_setting_number(hc_find_setting(group->settings, "readPvpFile")) != 0)
        group->keyword = "MoviePvp";
    const rule *r = find_rule(group->keyword, true);
    if (!r)
        return true;
    if (r->action == REMOVED_KEYWORD)
        return hc_fail("%s: %s: %s has been removed; %s", group->where, group->name, group->keyword,
                       r->replacement);
    if (is_first_use(c, r))
        hc_warn("%s: %s: %s is now called %s", group->where, group->name, group->keyword,
                r->replacement);
    group->keyword = r->replacement;
    if (strcmp(group->keyword, "PvpLayer") == 0)
        hc_group_remove(group, "readPvpFile");
    return !r->implies || imply(c->document, group, r);
}

static bool ignore(context *c, const hc_setting *old) {
    return hc_note_idle(c->document, c->group->name, old, "obsolete");
}

static bool refuse(const context *c, const hc_setting *old, const rule *r) {
    const char *value = old->text ? old->text : "NULL";
    hc_number_text number = hc_format_double(hc_setting_number(old));
    return hc_fail("%s: %s: %s = %s is obsolete; %s", old->where, c->group->name, old->name,
                   old->kind == HC_GIVEN_TEXT ? value : number.text, r->replacement);
}

// Gives `value` the current name, unless the file has that too. It never counts as unused.
static bool translate(context *c, const hc_setting *old, const rule *r, hc_setting value) {
    // A method's parameters are not in its owner's table.
    bool has_place =
        hc_find_param(c->type->params, r->replacement) ||
        (hc_starts_with(r->replacement, "normalize") && has(c->group, "normalizeMethod"));
    if (!has_place)
        return ignore(c, old);
    const hc_setting *current = hc_find_setting(c->group->settings, r->replacement);
    if (current && r->action != SUPERSEDE)
        return hc_note_idle(c->document, c->group->name, old, "obsolete beside its current name");
    if (current && !hc_note_idle(c->document, c->group->name, current, "replaced by an old name"))
        return false;
    if (is_first_use(c, r))
        hc_warn("%s: %s: %s is obsolete, and is taken as %s", old->where, c->group->name, old->name,
                r->replacement);
    value.name = r->replacement;
    value.used = true;
    return hc_group_set(c->document->pool, c->group, value);
}

static bool translate_steps(context *c, const hc_setting *old, const rule *r) {
    const hc_setting *dt = hc_find_setting(c->group->settings, "dt");
    hc_setting time = *old;
    if (old->kind == HC_GIVEN_NUMBER) {
        time.numbers.values = hc_pool_alloc(c->document->pool, 1, sizeof(double));
        if (!time.numbers.values)
            return false;
        time.numbers.values[0] = hc_setting_number(old) * (dt ? hc_setting_number(dt) : 1);
    }
    return translate(c, old, r, time);
}

static bool translate_trigger_flag(context *c, const hc_setting *old) {
    static const char *const trigger[] = {"triggerLayerName", "triggerOffset", "triggerBehavior",
                                          "triggerResetLayerName"};
    const hc_setting *name = hc_find_setting(c->group->settings, trigger[0]);
    bool is_on = hc_setting_number(old) != 0, is_named = name && !hc_is_empty(name->text);
    if (is_on && !is_named)
        return hc_fail("%s: %s: triggerFlag is true, so triggerLayerName is required", old->where,
                       c->group->name);
    if (!is_on && is_named &&
        !hc_note_idle(c->document, c->group->name, name, "switched off by triggerFlag"))
        return false;
    for (int i = 0; !is_on && i < HC_COUNT(trigger); i++)
        hc_group_remove(c->group, trigger[i]);
    return ignore(c, old);
}

static bool give_to_all(context *c, const hc_setting *old, const rule *r) {
    hc_warn("%s: %s: %s is obsolete, and is taken as the default of every %s", old->where,
            c->group->name, old->name, r->replacement);
    hc_setting value = *old;
    value.name = r->replacement;
    value.used = true;
    HC_EACH (hc_group, group, c->document->groups)
        if (!has(group, value.name) && !hc_group_set(c->document->pool, group, value))
            return false;
    return true;
}

static bool apply(context *c, const hc_setting *old, const rule *r) {
    switch (r->action) {
    case IGNORE_IF:
        return old->kind == HC_GIVEN_NUMBER && hc_setting_number(old) == r->value
                   ? ignore(c, old)
                   : refuse(c, old, r);
    case RENAME:
    case SUPERSEDE:
        return translate(c, old, r, *old);
    case TIMES_DT:
        return translate_steps(c, old, r);
    case TRIGGER_FLAG:
        return translate_trigger_flag(c, old);
    case STOCHASTIC: {
        hc_setting word = {.where = old->where, .kind = HC_GIVEN_TEXT, .text = "stochastic"};
        return hc_setting_number(old) == 0 ? ignore(c, old) : translate(c, old, r, word);
    }
    case DEFAULT_FOR_ALL:
        return give_to_all(c, old, r);
    default:
        return ignore(c, old);
    }
}

static const rule *rule_for(const context *c, const hc_setting *setting) {
    const rule *r = find_rule(setting->name, false);
    // A name that is old for one type may be current for another.
    return r && !hc_find_param(c->type->params, setting->name) ? r : NULL;
}

static bool modernise_settings(context *c) {
    hc_list *settings = &c->group->settings;
    for (int i = 0; i < settings->count; i++) {
        const hc_setting *old = settings->items[i];
        const rule *r = rule_for(c, old);
        if (!r)
            continue;
        if (!apply(c, old, r))
            return false;
        hc_group_remove(c->group, old->name);
        i = -1; // a rule may remove other settings too
    }
    return true;
}

// PetaVision keeps the low 32 bits of a seed, such as a date and time written as one number.
static bool wrap_seed(context *c) {
    const hc_setting *seed = hc_find_setting(c->group->settings, "randomSeed");
    if (hc_setting_number(seed) < 0x1p32 || seed->kind != HC_GIVEN_NUMBER)
        return true;
    double wrapped = fmod(hc_setting_number(seed), 0x1p32);
    hc_info("%s: %s: randomSeed has more than 32 bits, and acts as %.0f", seed->where,
            c->group->name, wrapped);
    return hc_group_set_number(c->document->pool, c->group, seed->name, seed->where, wrapped);
}

static bool modernise_group(context *c, hc_registry registry) {
    if (!modernise_keyword(c))
        return false;
    c->type = hc_find_type(registry, c->group->keyword);
    if (!c->type)
        return true;
    bool has_momentum = hc_find_param(c->type->params, "momentumMethod");
    return (!has_momentum || hc_translate_momentum(c->document, c->group)) && wrap_seed(c) &&
           modernise_settings(c);
}

bool hc_modernise(hc_document *document, hc_registry registry) {
    context c = {document};
    if (document->groups.count > 0 && !hc_translate_time_steps(document, registry))
        return false;
    HC_EACH (hc_group, group, document->groups) {
        c.group = group;
        if (!modernise_group(&c, registry))
            return false;
    }
    return true;
}
