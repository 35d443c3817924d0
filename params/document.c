#include "params/document.h"

#include <string.h>

hc_group *hc_add_group(hc_document *document, hc_group group) {
    hc_group *added = hc_list_new(document->pool, &document->groups, sizeof *added);
    if (!added)
        return NULL;
    *added = group;
    return hc_index_add(document->pool, &document->groups_by_name, group.name, added) ? added
                                                                                      : NULL;
}

void hc_remove_group(hc_document *document, const hc_group *group) {
    hc_list *list = &document->groups;
    int kept = 0;
    HC_EACH (hc_group, other, *list)
        if (other != group)
            list->items[kept++] = other;
    while (list->count > kept)
        list->items[--list->count] = NULL;
}

static bool copy_group(const hc_group *from, hc_document *to) {
    hc_group *group = hc_add_group(to, (hc_group){from->keyword, from->name, from->where});
    if (!group)
        return false;
    HC_EACH (const hc_setting, setting, from->settings) {
        hc_setting *copy = hc_list_new(to->pool, &group->settings, sizeof *copy);
        if (!copy)
            return false;
        *copy = *setting;
    }
    return true;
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
