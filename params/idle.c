#include "params/idle.h"

#include "base/log.h"
#include "base/text.h"

#include <string.h>

enum { MOST_GROUPS_NAMED = 3 };

// The settings that are idle for one reason. A group's settings are noted one after the other.
typedef struct {
    const char *reason, *where;
    hc_list names, groups;
} idle_set;

static idle_set *find_set(hc_document *document, const char *reason, const char *where) {
    HC_EACH (idle_set, set, document->idle)
        if (strcmp(set->reason, reason) == 0)
            return set;
    const char *copy = hc_pool_format(document->pool, "%s", reason);
    idle_set *set = copy ? hc_list_new(document->pool, &document->idle, sizeof *set) : NULL;
    if (set)
        *set = (idle_set){.reason = copy, .where = where};
    return set;
}

static void warn_of_one(const char *where, const char *group, const char *name, const char *why) {
    hc_warn_and_keep("%s: %s: %s is not used: it is %s", where, group, name, why);
}

bool hc_note_idle(hc_document *document, const char *group, const hc_setting *setting,
                  const char *reason) {
    if (hc_starts_with(setting->where, "--set ") || hc_find_sweep(document, group, setting->name)) {
        warn_of_one(setting->where, group, setting->name, reason);
        return true;
    }
    idle_set *set = find_set(document, reason, setting->where);
    if (!set)
        return false;
    bool has_group = set->groups.count > 0 && set->groups.items[set->groups.count - 1] == group;
    return (has_group || hc_list_add(document->pool, &set->groups, (void *)group)) &&
           (hc_list_has_text(set->names, setting->name) ||
            hc_list_add(document->pool, &set->names, (void *)setting->name));
}

static void join(hc_list words, int most, hc_buffer *text) {
    for (int i = 0; i < words.count && i < most; i++)
        hc_buffer_format(text, "%s%s", i > 0 ? ", " : "", (const char *)words.items[i]);
    if (words.count > most)
        hc_buffer_format(text, " and %d more", words.count - most);
}

void hc_warn_of_idle(const hc_document *document) {
    if (document->idle.count == 0)
        return;
    const idle_set *first = document->idle.items[0];
    if (document->idle.count == 1 && first->names.count == 1 && first->groups.count == 1) {
        warn_of_one(first->where, first->groups.items[0], first->names.items[0], first->reason);
        return;
    }
    HC_SCOPED(hc_buffer) text = {0};
    HC_EACH (const idle_set, set, document->idle) {
        hc_buffer_format(&text, "%s", set == first ? "" : "; ");
        join(set->names, set->names.count, &text);
        hc_buffer_format(&text, " in ");
        join(set->groups, MOST_GROUPS_NAMED, &text);
        hc_buffer_format(&text, " (%s)", set->reason);
    }
    hc_warn_and_keep("%s: known, but not used: %s", document->file, hc_buffer_text(&text));
}
