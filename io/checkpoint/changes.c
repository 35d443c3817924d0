#include "io/checkpoint/changes.h"

#include "base/file.h"
#include "base/limits.h"
#include "base/log.h"
#include "base/text.h"
#include "io/output/printed.h"
#include "params/document.h"
#include "params/print.h"

#include <string.h>

// Leaves the document without groups if the folder has no printed params that can be parsed.
static bool read_printed(const char *folder, hc_document *document) {
    hc_path path = hc_find_printed_params(folder);
    HC_SCOPED(hc_buffer) text = {0};
    if (hc_error_pending() ||
        (path.text[0] != '\0' && !hc_file_read_up_to(path.text, HC_LARGEST_PARAMS_FILE, &text)))
        return false;
    if (hc_parse_params(document, hc_buffer_text(&text)))
        return true;
    document->groups = (hc_list){0};
    if (strstr(hc_error_message(), "out of memory"))
        return false;
    hc_error_clear();
    return true;
}

static hc_path value_of(const hc_setting *setting) {
    if (setting->kind == HC_GIVEN_TEXT)
        return setting->text ? hc_path_format("\"%s\"", setting->text) : hc_path_format("NULL");
    hc_path list = {""};
    for (int i = 0; i < setting->numbers.count; i++)
        list = hc_path_format("%s%s%s", list.text, i ? "," : "",
                              hc_format_double(setting->numbers.values[i]).text);
    return list;
}

// A setting that only one side has follows from another that has changed, or from the release.
static void compare_groups(const hc_column *column, const hc_group *old, const hc_group *new) {
    if (strcmp(old->keyword, new->keyword) != 0)
        hc_info("Changed since the checkpoint: %s was of type %s, and is of type %s", new->name,
                old->keyword, new->keyword);
    HC_EACH (const hc_setting, setting, new->settings) {
        const hc_setting *before = hc_find_setting(old->settings, setting->name);
        bool is_drawn =
            strcmp(setting->name, "randomSeed") == 0 && !hc_is_given(&column->object, "randomSeed");
        if (before && !is_drawn && strcmp(value_of(before).text, value_of(setting).text) != 0)
            hc_info("Changed since the checkpoint: %s.%s was %s, and is %s", new->name,
                    setting->name, value_of(before).text, value_of(setting).text);
    }
}

static void compare_documents(const hc_column *column, const hc_document *old,
                              const hc_document *new) {
    HC_EACH (const hc_group, group, new->groups) {
        const hc_group *before = hc_find_group(old, group->name);
        if (before)
            compare_groups(column, before, group);
        else
            hc_info("Changed since the checkpoint: %s \"%s\" is new", group->keyword, group->name);
    }
    HC_EACH (const hc_group, group, old->groups)
        if (!hc_find_group(new, group->name))
            hc_info("Changed since the checkpoint: %s \"%s\" is gone", group->keyword, group->name);
}

bool hc_log_changes(const hc_column *column, const hc_checkpoint *checkpoint) {
    // PetaVision prints other defaults, and fewer digits.
    if (column->grid.all.rank > 0 || !checkpoint->is_verified)
        return true;
    HC_SCOPED(hc_pool) pool = {0};
    HC_SCOPED(hc_buffer) text = {0};
    hc_document old = {.pool = &pool, .file = "pv.params"}, new = old;
    bool ok = read_printed(checkpoint->path.text, &old) &&
              (old.groups.count == 0 ||
               (hc_print_params(column, "", &text) && hc_parse_params(&new, text.data)));
    if (ok)
        compare_documents(column, &old, &new);
    return ok;
}

// The params of a folder that has been copied or moved still name the original's checkpoints.
static bool read_former_dir(const hc_column *column, hc_checkpoint_dir *former) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_document printed = {.pool = &pool, .file = "pv.params"};
    hc_path output = hc_path_expand(column->output_path);
    bool ok = read_printed(output.text, &printed);
    const hc_group *group = printed.groups.count > 0 ? printed.groups.items[0] : NULL;
    if (group &&
        hc_is_same_file(hc_path_expand(hc_group_text(group, "outputPath")).text, output.text)) {
        bool is_periodic = hc_setting_number(hc_find_setting(group->settings, "checkpointWrite"));
        const char *folder =
            hc_group_text(group, is_periodic ? "checkpointWriteDir" : "lastCheckpointDir");
        if (folder[0] != '\0')
            *former =
                (hc_checkpoint_dir){.folder = hc_path_expand(folder), .is_periodic = is_periodic};
    }
    return ok;
}

bool hc_find_directory_to_resume(const hc_checkpoint_dir *present, hc_checkpoint_dir *found) {
    hc_comm all = present->column->grid.all;
    *found = *present;
    if (!hc_agree(all, all.rank > 0 || read_former_dir(present->column, found)))
        return false;
    hc_broadcast(all, found, sizeof *found);
    found->column = present->column;
    bool is_present = found->is_periodic == present->is_periodic &&
                      hc_is_same_file(found->folder.text, present->folder.text);
    if (hc_any(all, all.rank == 0 && is_present) || !hc_directory_has_checkpoints(found))
        *found = *present;
    if (found->borrowed.text[0] != '\0')
        found->folder = found->borrowed;
    return true;
}
