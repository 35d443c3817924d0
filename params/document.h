// A parsed params file: groups of settings, with includes resolved, and sweeps.
#ifndef HC_PARAMS_DOCUMENT_H
#define HC_PARAMS_DOCUMENT_H

#include "base/index.h"
#include "column/interface/object.h"

// `Keyword "name" = { ... };`. Here and below, `where` is a place for messages, such as
// "a.params:3".
typedef struct {
    const char *keyword, *name, *where;
    hc_list settings; // of hc_setting
} hc_group;

// A ParameterSweep: one value of a group's parameter for each run.
typedef struct {
    const char *group, *param, *where;
    hc_list values; // of hc_setting
} hc_sweep;

typedef struct {
    hc_pool *pool; // holds all that the document points to
    const char *file;
    hc_list groups, sweeps; // of hc_group and hc_sweep, in the file's order
    hc_index groups_by_name;
    hc_list idle; // the settings that change nothing; see idle.h
} hc_document;

// Parses the text of a params file into a document whose `pool` and `file` are set.
bool hc_parse_params(hc_document *document, const char *text);
// Parses a number, a string or an array. Any other text is taken as a string without quotes.
bool hc_parse_value(hc_pool *pool, const char *text, hc_setting *setting);

// Copies a document into one whose `pool` and `file` are set. The copy has groups and settings of
// its own, which may be changed, but shares the original's strings, numbers and sweeps.
bool hc_copy_document(const hc_document *from, hc_document *to);

// Appends a group whose name is not yet taken. NULL means no memory.
hc_group *hc_add_group(hc_document *document, hc_group group);
// Takes it off the list. Its name stays taken, so hc_find_group still gives it.
void hc_remove_group(hc_document *document, const hc_group *group);
// The group of that name, or NULL.
hc_group *hc_find_group(const hc_document *document, const char *name);
// The sweep of that parameter, or NULL.
const hc_sweep *hc_find_sweep(const hc_document *document, const char *group, const char *param);
// These three add a setting to the group, or replace the one of that name. NULL means no memory.
hc_setting *hc_group_set(hc_pool *pool, hc_group *group, hc_setting setting);
hc_setting *hc_group_set_number(hc_pool *pool, hc_group *group, const char *name, const char *where,
                                double number);
hc_setting *hc_group_set_text(hc_pool *pool, hc_group *group, const char *name, const char *where,
                              const char *text);
void hc_group_remove(hc_group *group, const char *name);

// The string that the group gives a parameter. Empty if it gives none.
static inline const char *hc_group_text(const hc_group *group, const char *name) {
    const hc_setting *setting = hc_find_setting(group->settings, name);
    return setting && setting->text ? setting->text : "";
}

// The setting's first number. 0 if it has none, or is NULL.
static inline double hc_setting_number(const hc_setting *setting) {
    return setting && setting->numbers.count > 0 ? setting->numbers.values[0] : 0;
}

#endif
