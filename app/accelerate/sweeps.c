#include "app/accelerate/sweeps.h"

#include <string.h>

bool hc_single_out_run(const hc_document *swept, int run, hc_document *single) {
    bool ok = hc_copy_document(swept, single);
    single->sweeps = (hc_list){0};
    HC_EACH (const hc_sweep, sweep, swept->sweeps)
        ok = ok && hc_group_set(single->pool, hc_find_group(single, sweep->group),
                                *(const hc_setting *)sweep->values.items[run]);
    return ok;
}

static bool are_equal(const hc_setting *a, const hc_setting *b) {
    if (a->kind == HC_GIVEN_TEXT || b->kind == HC_GIVEN_TEXT)
        return a->text && b->text ? strcmp(a->text, b->text) == 0 : a->text == b->text;
    bool equal = a->numbers.count == b->numbers.count;
    for (int i = 0; equal && i < a->numbers.count; i++)
        equal = a->numbers.values[i] == b->numbers.values[i];
    return equal;
}

static bool has_same_names(const hc_document *a, const hc_document *b) {
    HC_EACH (const hc_group, group, a->groups) {
        const hc_group *other = hc_find_group(b, group->name);
        if (!other || other->settings.count != group->settings.count)
            return false;
        HC_EACH (const hc_setting, setting, group->settings)
            if (!hc_find_setting(other->settings, setting->name))
                return false;
    }
    return a->groups.count == b->groups.count;
}

static hc_setting *setting_in(const hc_document *run, const hc_sweep *sweep) {
    return hc_find_setting(hc_find_group(run, sweep->group)->settings, sweep->param);
}

static bool sweep_if_varied(hc_document *runs, int count, hc_sweep candidate) {
    bool varies = false;
    for (int run = 1; run < count; run++)
        varies |= !are_equal(setting_in(runs, &candidate), setting_in(&runs[run], &candidate));
    if (!varies)
        return true;
    hc_sweep *sweep = hc_list_new(runs->pool, &runs->sweeps, sizeof *sweep);
    bool ok = sweep != NULL;
    for (int run = 0; ok && run < count; run++)
        ok = hc_list_add(runs->pool, &candidate.values, setting_in(&runs[run], &candidate));
    if (ok)
        *sweep = candidate;
    return ok;
}

bool hc_join_runs(hc_document *runs, int count) {
    for (int run = 1; run < count; run++)
        if (!has_same_names(runs, &runs[run]))
            return hc_fail("%s: run %d of the sweep needs other groups or parameters than run 0; "
                           "give it a file of its own",
                           runs->file, run);
    bool ok = true;
    HC_EACH (const hc_group, group, runs->groups)
        HC_EACH (const hc_setting, setting, group->settings)
            ok = ok && sweep_if_varied(runs, count, (hc_sweep){group->name, setting->name});
    return ok &&
           (count == 1 || runs->sweeps.count > 0 ||
            hc_fail("%s: its sweeps change nothing that the solver has; remove them", runs->file));
}
