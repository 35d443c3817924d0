#include "io/output/claims.h"

#include "base/text.h"
#include "io/blocks.h"
#include "io/lines.h"
#include "io/mllog.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

// The prefixes keep the kinds of key apart in one index.
static hc_path key_of_file(const char *kind, const char *path) {
    hc_file_stamp file;
    return hc_stamp_of(path, &file)
               ? hc_path_format("%s %llx %llx", kind, (unsigned long long)file.device,
                                (unsigned long long)file.inode)
               : hc_path_format("%s", "");
}

static hc_path key_of_extension(const char *path) {
    const char *dot = strrchr(hc_path_name(path), '.');
    return hc_path_format("extension %s", dot ? dot : "");
}

static bool add_key(hc_column *column, hc_path key, const void *value) {
    const char *kept = hc_pool_format(&column->pool, "%s", key.text);
    return kept && value && hc_index_add(&column->pool, &column->claims, kept, (void *)value);
}

static bool claim(const hc_object *owner, const char *name, hc_path key) {
    hc_column *column = owner->column;
    const char *other = hc_index_find(&column->claims, key.text);
    return other
               ? hc_fail_at(owner, NULL, "its file %s clashes with %s; rename one", name, other)
               : add_key(column, key, hc_pool_format(&column->pool, "%s of %s", name, owner->name));
}

bool hc_claim_old_file(hc_column *column, const char *path, const char *role) {
    hc_path file = key_of_file("old", path);
    if (file.text[0] == '\0')
        return true;
    column->claims_old_files = true;
    bool has_other_names = hc_is_link(path) || hc_has_hard_links(path);
    return add_key(column, file, hc_pool_format(&column->pool, "%s", role)) &&
           add_key(column, has_other_names ? hc_path_format("links") : key_of_extension(path),
                   role);
}

static bool claim_old_output(const hc_object *owner, const char *path) {
    return hc_claim_old_file(owner->column, path,
                             hc_path_format("the output of %s, and would be overwritten; choose "
                                            "another outputPath, or copy the file elsewhere",
                                            owner->name)
                                 .text);
}

static bool is_the_columns_own(const hc_column *column, const char *name) {
    hc_path params = hc_path_plain(column->params_name);
    return strcmp(name, params.text) == 0 ||
           strcmp(name, hc_path_format("%s.lua", params.text).text) == 0 ||
           strcmp(name, HC_OUTPUT_INFO_NAME) == 0 || strcmp(name, HC_MLLOG_NAME) == 0;
}

// A link that only puts a large file on another disk is followed.
static bool links_to_another_run(const char *path) {
    char target[PATH_MAX];
    if (!hc_is_link(path) || !realpath(path, target))
        return false;
    hc_path home = hc_path_parent(target);
    return hc_exists(hc_path_join(home.text, HC_OUTPUT_INFO_NAME).text) &&
           !hc_is_same_file(hc_path_parent(path).text, home.text);
}

bool hc_claim_output(const hc_object *owner, const char *name, const char *entry,
                     const char *path) {
    hc_path plain = hc_path_plain(name), file = key_of_file("file", path);
    if (is_the_columns_own(owner->column, plain.text))
        return hc_fail_at(owner, NULL,
                          "its file %s clashes with one that the column writes; rename it", name);
    if (links_to_another_run(path))
        return hc_fail_at(owner, NULL,
                          "%s is a link into another run's output, which this run would change; "
                          "replace the link by a copy, or choose another outputPath",
                          path);
    return claim(owner, name, hc_path_format("name %s", plain.text)) &&
           claim(owner, name, hc_path_format("entry %s", hc_path_plain(entry).text)) &&
           (file.text[0] == '\0' || (claim(owner, name, file) && claim_old_output(owner, path)));
}

// Exported weights are named after their owner: CONN_W.npy and the like.
static bool claim_exports(const hc_object *trainer, const char *folder) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_list names = {0};
    bool ok = hc_folder_list(folder, &pool, &names);
    HC_EACH (const char, name, names) {
        const char *suffix = strrchr(name, '_');
        hc_path owner = hc_path_format("%.*s", suffix ? (int)(suffix - name) : 0, name);
        const hc_object *named = hc_index_find(&trainer->column->objects_by_name, owner.text);
        if (named && named->parameters.count > 0 && hc_ends_with(name, ".npy"))
            ok = ok && claim_old_output(trainer, hc_path_join(folder, name).text);
    }
    return ok;
}

bool hc_claim_other_output(hc_column *column) {
    static const char *const folders[] = {"exportWeightsDir", "bestWeightsDir"};
    hc_path top = hc_path_expand(column->output_path),
            own = hc_own_block_folder(&column->grid, top.text);
    bool ok = claim_old_output(&column->object, hc_path_join(top.text, HC_MLLOG_NAME).text);
    HC_EACH (const hc_object, object, column->objects) {
        for (int i = 0; i < HC_COUNT(folders); i++) {
            const hc_binding *exports = hc_find_binding(object, folders[i]);
            if (exports && !hc_is_empty(hc_bound_text(exports)))
                ok = ok &&
                     claim_exports(object, hc_path_join(own.text, hc_bound_text(exports)).text);
        }
    }
    return ok;
}

bool hc_check_unclaimed(const hc_column *column, const char *path) {
    if (!column->claims_old_files) // spares a shared disk a question for each file of a list
        return true;
    const char *role = hc_index_find(&column->claims, key_of_file("old", path).text);
    return !role || hc_fail("%s is also %s", path, role);
}

// A list may name millions of files, so the disk is asked only about those that could be claimed.
static bool check_member(const hc_column *column, const char *path) {
    return (!hc_index_find(&column->claims, "links") &&
            !hc_index_find(&column->claims, key_of_extension(path).text)) ||
           hc_check_unclaimed(column, hc_path_expand(path).text);
}

static bool check_list(const hc_column *column, const char *path) {
    hc_lines lines;
    bool ok = hc_lines_open(&lines, path);
    for (const char *line; ok && (line = hc_lines_next(&lines));)
        ok = check_member(column, line);
    return hc_file_close(&lines.file) && ok && !hc_error_pending();
}

static bool check_input(const hc_column *column, const char *path) {
    hc_file_stamp stamp;
    return hc_check_unclaimed(column, path) &&
           (!hc_has_extension(path, ".txt") || !hc_stamp_of(path, &stamp) ||
            check_list(column, path));
}

static bool names_an_input(const hc_binding *binding) {
    const char *name = binding->param->name;
    return binding->param->kind == HC_STRING && !(binding->param->flags & HC_IN_OUTPUT) &&
           (hc_ends_with(name, "Path") || strcasestr(name, "file")) &&
           !hc_is_empty(hc_bound_text(binding));
}

bool hc_check_inputs_unclaimed(const hc_column *column) {
    HC_EACH (const hc_object, object, column->objects)
        HC_EACH (const hc_binding, binding, object->bindings)
            if (column->claims_old_files && names_an_input(binding) &&
                !check_input(column, hc_path_expand(hc_bound_text(binding)).text))
                return hc_blame(object, binding->param->name);
    return true;
}
