#include "io/checkpoint/commit.h"

#include "base/file.h"
#include "io/blocks.h"

#include <string.h>

hc_path hc_temporary_folder(const char *folder) {
    return hc_path_join(folder, HC_TEMPORARY_NAME);
}

// The manifest goes first and for good, or what is left of the temporary folder could pass for a
// whole one.
static bool remove_temporary(const char *folder) {
    hc_path temporary = hc_temporary_folder(folder);
    return !hc_exists(temporary.text) ||
           (hc_remove(hc_path_join(temporary.text, HC_MANIFEST_NAME).text) &&
            hc_sync(temporary.text) && hc_remove_tree(temporary.text));
}

bool hc_temporary_begin(const char *folder) {
    return remove_temporary(folder) && hc_folder_create(hc_temporary_folder(folder).text);
}

// An entry lies in a subfolder if the output file that it describes does.
static bool sync_names(const char *folder, const hc_manifest *manifest) {
    HC_EACH (const hc_manifest_entry, entry, manifest->entries)
        if (strchr(entry->name, '/') &&
            !hc_sync(hc_path_parent(hc_path_join(folder, entry->name).text).text))
            return false;
    return hc_sync(folder);
}

bool hc_temporary_commit(const char *folder, const hc_manifest *manifest, bool verify) {
    hc_path temporary = hc_temporary_folder(folder);
    HC_EACH (const hc_manifest_entry, entry, manifest->entries)
        if (!hc_sync(hc_path_join(temporary.text, entry->name).text))
            return false;
    return sync_names(temporary.text, manifest) &&
           (!verify || hc_manifest_verify(manifest, temporary.text)) &&
           hc_manifest_write(manifest, temporary.text);
}

void hc_temporary_discard(const char *checkpoint, const char *folder) {
    if (remove_temporary(folder) && !hc_is_link(folder) && hc_remove(folder) &&
        !hc_is_link(checkpoint))
        hc_remove(checkpoint);
}

static bool remove_entry(const char *folder, const char *name) {
    hc_path below = hc_path_format("%s", name);
    for (; strcmp(below.text, ".") != 0; below = hc_path_parent(below.text))
        if (!hc_remove(hc_path_join(folder, below.text).text))
            return false;
    return true;
}

// Removes the files of the checkpoint that is in the folder, but for those that `kept` lists.
static bool remove_listed(const char *folder, const hc_manifest *kept) {
    HC_SCOPED(hc_manifest) old;
    bool ok = hc_manifest_read_if_sound(&old, folder);
    HC_EACH (const hc_manifest_entry, entry, old.entries)
        if (!kept || !hc_manifest_lists(kept, entry->name))
            ok = ok && remove_entry(folder, entry->name);
    return ok && hc_remove(hc_path_join(folder, HC_MANIFEST_NAME).text);
}

static bool mark_incomplete(const char *folder) {
    hc_path path = hc_path_join(folder, HC_TIME_NAME);
    return !hc_exists(path.text) || (hc_remove(path.text) && hc_sync(folder));
}

bool hc_remove_block(const char *folder) {
    return mark_incomplete(folder) && remove_listed(folder, NULL) && hc_remove(folder);
}

// PetaVision's files have no manifest, but have the names of their successors.
static bool remove_single_block(const char *checkpoint, const hc_manifest *manifest,
                                hc_list names) {
    bool ok = mark_incomplete(checkpoint) && remove_listed(checkpoint, NULL);
    HC_EACH (const char, name, names)
        if (hc_manifest_lists(manifest, name) || strstr(name, "_FileStream"))
            ok = ok && hc_remove(hc_path_join(checkpoint, name).text);
    return ok && remove_temporary(checkpoint);
}

static bool remove_other_arrangements(const char *checkpoint, const hc_manifest *manifest) {
    hc_place blocks = manifest->blocks, at;
    bool is_single = hc_place_count(blocks) == 1;
    HC_SCOPED(hc_pool) pool = {0};
    hc_list names = {0};
    bool ok = hc_folder_list(checkpoint, &pool, &names) &&
              (is_single || remove_single_block(checkpoint, manifest, names));
    HC_EACH (const char, name, names)
        if (hc_parse_block_name(name, &at) && (is_single || !hc_is_among(blocks, at)))
            ok = ok && hc_remove_tree(hc_path_join(checkpoint, name).text);
    return ok && hc_sync(checkpoint);
}

static bool move_in(const char *folder, const char *name) {
    hc_path to = hc_path_join(folder, name);
    return hc_folder_create(hc_path_parent(to.text).text) &&
           hc_move(hc_path_join(hc_temporary_folder(folder).text, name).text, to.text);
}

// All but the manifest. While timeinfo.bin is away, PetaVision too sees that files are changing.
static bool replace_files(const char *folder, const hc_manifest *manifest) {
    if (!hc_exists(hc_path_join(hc_temporary_folder(folder).text, HC_TIME_NAME).text))
        return true;
    bool ok = mark_incomplete(folder) && remove_listed(folder, manifest);
    HC_EACH (const hc_manifest_entry, entry, manifest->entries)
        if (strcmp(entry->name, HC_TIME_NAME) != 0)
            ok = ok && move_in(folder, entry->name);
    return ok && sync_names(folder, manifest) && move_in(folder, HC_TIME_NAME);
}

bool hc_temporary_install(const char *checkpoint, const hc_manifest *manifest) {
    hc_path folder = hc_block_folder(checkpoint, manifest->blocks,
                                     hc_place_at(manifest->blocks, (int)manifest->block));
    return (manifest->block > 0 || remove_other_arrangements(checkpoint, manifest)) &&
           replace_files(folder.text, manifest) && hc_sync(folder.text) &&
           move_in(folder.text, HC_MANIFEST_NAME) && hc_sync(folder.text) &&
           hc_remove_tree(hc_temporary_folder(folder.text).text);
}
