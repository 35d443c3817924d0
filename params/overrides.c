#include "params/overrides.h"

#include "base/log.h"
#include "base/path.h"
#include "base/random.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

static hc_group *require_group(const hc_document *document, const char *where, const char *name) {
    hc_group *group = hc_find_group(document, name);
    hc_guess guess = {.word = name};
    if (!group) {
        HC_EACH (const hc_group, other, document->groups)
            hc_guess_offer(&guess, other->name);
        hc_error_set("%s: there is no group \"%s\"%s", where, name, hc_guess_hint(&guess));
    }
    return group;
}

static bool check_sweep(const hc_document *document, const hc_sweep *sweep) {
    const hc_sweep *first = document->sweeps.items[0];
    const char *where = sweep->where, *group = sweep->group, *param = sweep->param;
    if (!require_group(document, where, group))
        return false;
    if (hc_find_sweep(document, group, param) != sweep)
        return hc_fail("%s: %s: %s has two sweeps", where, group, param);
    if (sweep->values.count == 0)
        return hc_fail("%s: %s: the sweep of %s has no values", where, group, param);
    if (sweep->values.count != first->values.count)
        return hc_fail("%s: %s: the sweep of %s has %d values, but that of %s has %d; all sweeps "
                       "advance together",
                       where, group, param, sweep->values.count, first->param, first->values.count);
    HC_EACH (const hc_setting, value, sweep->values)
        if (value->kind != ((const hc_setting *)sweep->values.items[0])->kind)
            return hc_fail("%s: %s: the sweep of %s mixes kinds of values", value->where, group,
                           param);
    return true;
}

bool hc_check_sweeps(const hc_document *document) {
    HC_EACH (const hc_sweep, sweep, document->sweeps)
        if (!check_sweep(document, sweep))
            return false;
    return true;
}

int hc_count_runs(const hc_document *document) {
    const hc_sweep *first = document->sweeps.count > 0 ? document->sweeps.items[0] : NULL;
    return first ? first->values.count : 1;
}

static void warn_if_replacing(const hc_group *group, const char *param, const char *where) {
    const hc_setting *earlier = hc_find_setting(group->settings, param);
    if (earlier && hc_starts_with(earlier->where, "--set ") && strcmp(earlier->where, where) != 0)
        hc_warn_and_keep("%s is not used: %s replaces it", earlier->where, where);
}

static bool apply_assignment(hc_document *document, const char *assignment) {
    hc_pool *pool = document->pool;
    const char *equals = strchr(assignment, '='), *dot = strchr(assignment, '.');
    if (!equals || !dot || dot > equals)
        return hc_fail("--set %s: expected the form Group.parameter=value", assignment);
    char *name = hc_pool_format(pool, "%.*s", (int)(dot - assignment), assignment);
    char *param = hc_pool_format(pool, "%.*s", (int)(equals - dot - 1), dot + 1);
    hc_setting setting = {.where = hc_pool_format(pool, "--set %s", assignment)};
    if (!name || !param || !setting.where)
        return false;
    setting.name = hc_trim(param);
    hc_group *group = require_group(document, setting.where, hc_trim(name));
    if (!group)
        return false;
    if (hc_find_sweep(document, group->name, setting.name))
        return hc_fail("%s: a ParameterSweep sets that parameter", setting.where);
    warn_if_replacing(group, setting.name, setting.where);
    return hc_parse_value(pool, equals + 1, &setting) && hc_group_set(pool, group, setting);
}

// Each run of a sweep gets a folder of its own below the one that is given.
static bool separate_folder(hc_document *document, hc_group *column, const char *param, int run) {
    const hc_sweep *first = document->sweeps.items[0];
    const hc_setting *given = hc_find_setting(column->settings, param);
    bool is_off = given && hc_is_empty(given->text) && strcmp(param, "lastCheckpointDir") == 0;
    if (!given || !given->text || is_off)
        return true;
    int width = snprintf(NULL, 0, "%d", first->values.count - 1);
    hc_path folder = hc_path_join(given->text, hc_path_format("paramsweep_%0*d", width, run).text);
    return hc_group_set_text(document->pool, column, param, given->where, folder.text);
}

static bool separate_runs(hc_document *document, const hc_options *options, int run) {
    static const char *const folders[] = {"outputPath", "checkpointWriteDir", "lastCheckpointDir"};
    hc_group *column = document->groups.items[0];
    if (!hc_find_setting(column->settings, "outputPath"))
        return hc_fail("%s: %s: outputPath is required with a ParameterSweep", column->where,
                       column->name);
    for (int i = 0; i < HC_COUNT(folders); i++) {
        bool replaced = i == 0 && options->output_path;
        if ((replaced || !hc_find_sweep(document, column->name, folders[i])) &&
            !separate_folder(document, column, folders[i], run))
            return false;
    }
    return true;
}

static void shuffle_groups(hc_document *document, uint32_t seed) {
    hc_taus generator = hc_taus_seeded(seed);
    void **groups = document->groups.items + 1;
    for (int i = document->groups.count - 2; i > 0; i--) {
        uint32_t other = hc_taus_next(&generator) % (uint32_t)(i + 1);
        void *held = groups[i];
        groups[i] = groups[other];
        groups[other] = held;
    }
}

bool hc_apply_overrides(hc_document *document, const hc_options *options, int run) {
    hc_pool *pool = document->pool;
    hc_group *column = document->groups.count > 0 ? document->groups.items[0] : NULL;
    if (!column || strcmp(column->keyword, "HyPerCol") != 0)
        return hc_fail("%s: the first group must be a HyPerCol",
                       column ? column->where : document->file);
    bool ok = true;
    HC_EACH (const hc_sweep, sweep, document->sweeps)
        ok = ok && hc_group_set(pool, hc_find_group(document, sweep->group),
                                *(const hc_setting *)sweep->values.items[run]);
    HC_EACH (const char, assignment, options->assignments)
        ok = ok && apply_assignment(document, assignment);
    if (options->output_path) {
        warn_if_replacing(column, "outputPath", "-o");
        ok = ok && hc_group_set_text(pool, column, "outputPath", "-o", options->output_path);
    }
    if (options->seed != 0) {
        warn_if_replacing(column, "randomSeed", "-s");
        if (hc_find_sweep(document, column->name, "randomSeed"))
            hc_warn_and_keep("the sweep of randomSeed is not used: -s replaces it in every run");
        ok = ok && hc_group_set_number(pool, column, "randomSeed", "-s", options->seed);
    }
    if (options->shuffle != 0)
        shuffle_groups(document, options->shuffle);
    return ok && (document->sweeps.count == 0 || separate_runs(document, options, run));
}
