#include "params/build.h"

#include "base/path.h"
#include "base/random.h"
#include "base/text.h"
#include "params/old_files.h"
#include "params/overrides.h"
#include "params/read.h"
#include "params/unused.h"

#include <stdlib.h>

static bool is_group_type(const hc_type *type) {
    return type->family >= HC_LAYER && type->family <= HC_TRAINER;
}

static bool check_type(const hc_group *group, const hc_type *type, hc_registry registry) {
    if (type == &hc_column_type)
        return hc_fail("%s: %s: only the first group may be a HyPerCol", group->where, group->name);
    if (!type || !is_group_type(type)) {
        hc_guess guess = {.word = group->keyword};
        for (hc_registry other = registry; *other; other++)
            if (is_group_type(*other))
                hc_guess_offer(&guess, (*other)->keyword);
        return hc_fail("%s: %s: this version has no layer, connection or probe type \"%s\"%s",
                       group->where, group->name, group->keyword, hc_guess_hint(&guess));
    }
    return true;
}

// A group of an unknown type is there by name, so that those that name it get no second message.
static bool add_group(hc_column *column, const hc_group *group, hc_registry registry) {
    static const hc_param no_params[] = {HC_END};
    static const hc_type unknown = {"", HC_COLUMN, "", sizeof(hc_object), no_params};
    const hc_type *type = hc_find_type(registry, group->keyword);
    bool is_known = check_type(group, type, registry);
    hc_object *object = hc_column_add(column, is_known ? type : &unknown, group->name);
    if (!object)
        return false;
    object->where = group->where;
    object->settings = is_known ? group->settings : (hc_list){0};
    return is_known || hc_note_mistake(object);
}

static bool read_groups(hc_column *column, const hc_document *document, hc_registry registry) {
    const hc_group *first = document->groups.items[0];
    column->object = (hc_object){.type = &hc_column_type,
                                 .column = column,
                                 .name = first->name,
                                 .where = first->where,
                                 .settings = first->settings};
    bool ok = hc_read_params(&column->object, registry);
    HC_EACH (const hc_group, group, document->groups)
        ok = ok && (group == first || add_group(column, group, registry));
    HC_EACH (hc_object, object, column->objects)
        ok = ok && hc_read_params(object, registry);
    return ok;
}

// A column gives its generators seeds in a row, so neighbouring seeds would share most of them.
static uint32_t instance_seed(uint32_t seed, int instance) {
    uint64_t range = (uint64_t)UINT32_MAX + 1 - HC_SMALLEST_SEED;
    return instance == 0
               ? seed
               : (uint32_t)(HC_SMALLEST_SEED + hc_scramble(seed, (uint64_t)instance) % range);
}

static bool enter_subfolder(hc_column *column, const char **folder, const char *name) {
    *folder = hc_pool_format(&column->pool, "%s", hc_path_join(*folder, name).text);
    return *folder != NULL;
}

static bool separate_instance(hc_column *column, int instance) {
    hc_checkpoint_settings *checkpoints = &column->checkpoints;
    hc_path name = hc_path_format(HC_INSTANCE_NAME, instance);
    column->seed = instance_seed(column->seed, instance);
    return (!column->output_path || enter_subfolder(column, &column->output_path, name.text)) &&
           (!checkpoints->folder || enter_subfolder(column, &checkpoints->folder, name.text)) &&
           (hc_is_empty(checkpoints->last_folder) ||
            enter_subfolder(column, &checkpoints->last_folder, name.text));
}

static bool parse(hc_document *document, const char *text) {
    return hc_parse_params(document, text) && hc_check_sweeps(document);
}

bool hc_parse_spec(hc_column_spec *spec, hc_pool *pool) {
    hc_document *document = hc_pool_alloc(pool, 1, sizeof *document);
    if (!document)
        return false;
    *document = (hc_document){.pool = pool, .file = spec->options->params_file};
    spec->parsed = document;
    return parse(document, spec->text);
}

static bool build(hc_column *column, hc_column_spec spec, int *runs) {
    column->mistakes = spec.mistakes;
    hc_document document = {.pool = &column->pool, .file = spec.options->params_file};
    if (!(spec.parsed ? hc_copy_document(spec.parsed, &document) : parse(&document, spec.text)))
        return false;
    int count = hc_count_runs(&document);
    if (runs)
        *runs = count;
    if (!hc_apply_overrides(&document, spec.options, spec.run) ||
        !hc_modernise(&document, spec.registry) || !read_groups(column, &document, spec.registry))
        return false;
    if (!hc_is_given(&column->object, "randomSeed"))
        column->seed = spec.default_seed;
    column->reads_shards = spec.options->shards;
    if (spec.options->instances > 0 && count == 1 && !separate_instance(column, spec.instance))
        return false;
    // A misspelt name often causes the error that resolving would end with, so it is told first.
    bool ok = hc_check_unused(column, &document, spec.registry);
    if (!ok && !spec.mistakes)
        return false;
    if (!ok)
        hc_mistakes_add(spec.mistakes);
    return hc_column_resolve(column) && ok;
}

hc_column *hc_build_column(hc_column_spec spec, int *runs) {
    hc_column *column = calloc(1, sizeof *column);
    if (column && build(column, spec, runs))
        return column;
    if (!column || !spec.mistakes)
        hc_error_set("out of memory");
    if (spec.mistakes)
        hc_mistakes_add(spec.mistakes);
    hc_column_free(column);
    return NULL;
}
