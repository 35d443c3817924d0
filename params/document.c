#include "params/document.h"

#include <string.h>

static bool copy_group(const hc_group *from, hc_document *to) {
    hc_group *group = hc_list_new(to->pool, &to->groups, sizeof *group);
    if (!group)
        return false;
    *group = (hc_group){from->keyword, from->name, from->where};
    HC_EACH (const hc_setting, setting, from->settings) {
        hc_setting *copy = hc_list_new(to->pool, &group->settings, sizeof *copy);
        if (!copy)
            return false;
        *copy = *setting;
    }
    return hc_index_add(to->pool, &to->groups_by_name, group->name, group);
}

bool hc_copy_document(const hc_document *from, hc_document *to) {
    to->sweeps = from->sweeps;
    HC_EACH (const hc_group, group, from->groups)
        if (!copy_group(group, to))
            return false;
    return true;
}

hc_group *hc_find_group(const hc_document *document, const char *name) {
    return hc_index_find(&document->groups_by_name, name);
}

const hc_sweep *hc_find_sweep(const hc_document *document, const char *group, const char *param) {
    HC_EACH (const hc_sweep, sweep, document->sweeps)
        if (strcmp(sweep->group, group) == 0 && strcmp(sweep->param, param) == 0)
            return sweep;
    return NULL;
}

hc_setting *hc_group_set(hc_pool *pool, hc_group *group, hc_setting setting) {
    hc_setting *place = hc_find_setting(group->settings, setting.name);
    if (!place)
        place = hc_list_new(pool, &group->settings, sizeof *place);
    if (place)
        *place = setting;
    return place;
}

hc_setting *hc_group_set_number(hc_pool *pool, hc_group *group, const char *name, const char *where,
                                double number) {
    double *value = hc_pool_alloc(pool, 1, sizeof *value);
    if (!value)
        return NULL;
    *value = number;
    return hc_group_set(
        pool, group,
        (hc_setting){.name = name, .where = where, .kind = HC_GIVEN_NUMBER, .numbers = {value, 1}});
}

hc_setting *hc_group_set_text(hc_pool *pool, hc_group *group, const char *name, const char *where,
                              const char *text) {
    const char *copy = hc_pool_format(pool, "%s", text);
    hc_setting setting = {.name = name, .where = where, .kind = HC_GIVEN_TEXT, .text = copy};
    return copy ? hc_group_set(pool, group, setting) : NULL;
}

void hc_group_remove(hc_group *group, const char *name) {
    hc_list *list = &group->settings;
    int kept = 0;
    HC_EACH (hc_setting, setting, *list)
        if (strcmp(setting->name, name) != 0)
            list->items[kept++] = setting;
    while (list->count > kept)
        list->items[--list->count] = NULL;
}
