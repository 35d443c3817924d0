#include "app/encode/outputs.h"

#include "base/error.h"
#include "base/file.h"

#include <string.h>
#include <unistd.h>

// Commands that write to one folder at the same time must not share it.
static hc_path hidden_folder(const char *path) {
    return hc_path_join(hc_path_parent(path).text,
                        hc_path_format(".partial-%ld", (long)getpid()).text);
}

hc_path hc_temporary_output(const char *path) {
    return hc_path_join(hidden_folder(path).text, hc_path_name(path));
}

// Empty if there is no such file.
static hc_path identity_of(const char *path) {
    hc_file_stamp stamp;
    return hc_stamp_of(path, &stamp) ? hc_path_format("%llu:%llu", (unsigned long long)stamp.device,
                                                      (unsigned long long)stamp.inode)
                                     : (hc_path){""};
}

static char *remember(hc_outputs *outputs, hc_index *index, const char *name) {
    char *kept = hc_pool_format(&outputs->pool, "%s", name);
    return kept && hc_index_add(&outputs->pool, index, kept, kept) ? kept : NULL;
}

bool hc_outputs_protect(hc_outputs *outputs, const char *input) {
    hc_path identity = identity_of(hc_path_expand(input).text);
    return identity.text[0] == '\0' || remember(outputs, &outputs->inputs, identity.text);
}

bool hc_outputs_protect_source(hc_outputs *outputs, const hc_source *source) {
    bool ok = !source->path || hc_outputs_protect(outputs, source->path);
    HC_EACH (const char, file, source->files)
        ok = ok && hc_outputs_protect(outputs, file);
    return ok;
}

static bool check_place(const hc_outputs *outputs, const char *path) {
    hc_path identity = identity_of(path);
    if (hc_index_find(&outputs->inputs, identity.text))
        return hc_fail("%s is an input, and cannot be written too; choose another name", path);
    if (hc_exists(path) && identity.text[0] == '\0')
        return hc_fail("%s exists, and is no plain file; choose another name", path);
    return outputs->replaces || !hc_exists(path) ||
           hc_fail("%s exists already; --force replaces it", path);
}

static bool note_new_folders(hc_outputs *outputs, const char *folder) {
    if (hc_exists(folder))
        return true;
    char *kept = hc_pool_format(&outputs->pool, "%s", folder);
    return kept && note_new_folders(outputs, hc_path_parent(folder).text) &&
           hc_list_add(&outputs->pool, &outputs->new_folders, kept);
}

static bool create_hidden_folder(hc_outputs *outputs, const char *path) {
    hc_path folder = hidden_folder(path);
    if (hc_index_find(&outputs->outputs, folder.text))
        return true;
    char *kept = remember(outputs, &outputs->outputs, folder.text);
    return kept && note_new_folders(outputs, hc_path_parent(path).text) && hc_folder_create(kept) &&
           hc_list_add(&outputs->pool, &outputs->hidden_folders, kept);
}

bool hc_outputs_add(hc_outputs *outputs, const char *path) {
    hc_path whole = hc_path_plain(hc_absolute(path).text);
    if (hc_index_find(&outputs->outputs, whole.text))
        return hc_fail("%s is named for two outputs; choose another name for one", path);
    char *kept =
        check_place(outputs, path) ? remember(outputs, &outputs->outputs, whole.text) : NULL;
    return kept && hc_list_add(&outputs->pool, &outputs->paths, kept) &&
           create_hidden_folder(outputs, kept);
}

bool hc_outputs_commit(hc_outputs *outputs, bool ok) {
    HC_EACH (const char, path, outputs->paths)
        ok = ok && hc_sync(hc_temporary_output(path).text);
    HC_EACH (const char, path, outputs->paths)
        ok = ok && hc_move(hc_temporary_output(path).text, path);
    HC_EACH (const char, folder, outputs->hidden_folders)
        ok = hc_remove_tree(folder) && ok;
    for (int i = outputs->new_folders.count - 1; !ok && i >= 0; i--)
        hc_remove(outputs->new_folders.items[i]);
    hc_pool_free(&outputs->pool);
    return ok;
}

void hc_write_name(hc_writer *writer, const char *name) {
    for (;; name++) {
        size_t length = strcspn(name, "\n\r");
        hc_write(writer, name, length);
        name += length;
        if (*name == '\0')
            break;
        hc_write(writer, *name == '\n' ? "\\n" : "\\r", 2);
    }
    hc_write(writer, "\n", 1);
}
