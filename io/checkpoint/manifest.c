#include "io/checkpoint/manifest.h"

#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "io/crc.h"
#include "io/record.h"

#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1, LAST_LINE_SIZE = sizeof "end 01234567\n" - 1 };

bool hc_manifest_add(hc_manifest *manifest, const char *name, int64_t size, uint32_t crc) {
    const char *copy = hc_pool_format(&manifest->pool, "%s", name);
    hc_manifest_entry *entry =
        copy ? hc_list_new(&manifest->pool, &manifest->entries, sizeof *entry) : NULL;
    if (entry)
        *entry = (hc_manifest_entry){copy, size, crc};
    return entry && hc_index_add(&manifest->pool, &manifest->entries_by_name, copy, entry);
}

void hc_manifest_free(hc_manifest *manifest) {
    hc_pool_free(&manifest->pool);
    *manifest = (hc_manifest){0};
}

bool hc_manifest_lists(const hc_manifest *manifest, const char *name) {
    return hc_index_find(&manifest->entries_by_name, name) != NULL;
}

bool hc_manifest_write(const hc_manifest *manifest, const char *folder) {
    HC_SCOPED(hc_buffer) text = {0};
    bool ok = hc_buffer_format(&text, "hypercol-checkpoint %d\nid %016llx\n", FORMAT_VERSION,
                               (long long)manifest->id) &&
              hc_put_place(&text, "ranks", manifest->ranks) &&
              hc_put_place(&text, "blocks", manifest->blocks) &&
              hc_buffer_format(&text, "block %lld\n", (long long)manifest->block);
    HC_EACH (const hc_manifest_entry, entry, manifest->entries)
        ok = ok && hc_buffer_format(&text, "%08x %lld %s\n", entry->crc, (long long)entry->size,
                                    entry->name);
    hc_path path = hc_path_join(folder, HC_MANIFEST_NAME);
    return ok && hc_buffer_format(&text, "end %08x\n", hc_crc(0, text.data, text.size)) &&
           hc_file_write_all(path.text, text.data, text.size) && hc_sync(path.text) &&
           hc_sync(folder);
}

// Listed files get moved and removed, so no name may lead out of the folder.
static bool parse_entries(hc_manifest *manifest, char *cursor) {
    for (char *end; (end = strchr(cursor, '\n')); cursor = end + 1) {
        *end = '\0';
        uint32_t crc = (uint32_t)strtoul(cursor, &cursor, 16);
        int64_t size = strtoll(cursor, &cursor, 10);
        if (*cursor != ' ' || !hc_path_stays_inside(cursor + 1) ||
            !hc_manifest_add(manifest, cursor + 1, size, crc))
            return false;
    }
    return true;
}

// The first and the last line keep their form in every version.
static bool parse(hc_manifest *manifest, const char *path, hc_buffer *text) {
    size_t size = text->size < LAST_LINE_SIZE ? 0 : text->size - LAST_LINE_SIZE;
    char *cursor = text->data, *last_line = text->data + size;
    int64_t crc, version;
    if (!hc_take_record(&last_line, "end", 16, 1, &crc) || crc != hc_crc(0, text->data, size) ||
        !hc_take_record(&cursor, "hypercol-checkpoint", 10, 1, &version))
        return hc_fail("%s is damaged: it does not match its own checksum", path);
    if (version != FORMAT_VERSION)
        return hc_fail("%s has format version %lld; use a newer hypercol", path,
                       (long long)version);
    text->data[size] = '\0';
    return (hc_take_record(&cursor, "id", 16, 1, &manifest->id) && manifest->id > 0 &&
            hc_take_place(&cursor, "ranks", &manifest->ranks) &&
            hc_take_place(&cursor, "blocks", &manifest->blocks) &&
            hc_take_record(&cursor, "block", 10, 1, &manifest->block) &&
            parse_entries(manifest, cursor)) ||
           hc_fail("%s is damaged: a line is malformed", path);
}

static bool read_manifest(hc_manifest *manifest, const char *folder, bool must_be_sound) {
    *manifest = (hc_manifest){0};
    hc_path path = hc_path_join(folder, HC_MANIFEST_NAME);
    if (!hc_exists(path.text))
        return true;
    HC_SCOPED(hc_buffer) text = {0};
    if (hc_error_pending() || !hc_file_read_up_to(path.text, HC_LARGEST_TEXT_FILE, &text))
        return false;
    if (parse(manifest, path.text, &text))
        return true;
    hc_manifest_free(manifest);
    if (!must_be_sound)
        hc_error_clear();
    return !must_be_sound;
}

bool hc_manifest_read(hc_manifest *manifest, const char *folder) {
    return read_manifest(manifest, folder, true);
}

bool hc_manifest_read_if_sound(hc_manifest *manifest, const char *folder) {
    return read_manifest(manifest, folder, false);
}

static bool verify_content(const hc_file *file, const hc_manifest_entry *entry) {
    if (file->size != entry->size)
        return hc_fail("%s is damaged: it has %lld bytes, but was written with %lld",
                       file->path.text, (long long)file->size, (long long)entry->size);
    char chunk[1 << 17];
    uint32_t crc = 0;
    for (int64_t at = 0; at < file->size; at += (int64_t)sizeof chunk) {
        size_t size = (size_t)hc_min64(sizeof chunk, file->size - at);
        if (!hc_file_read(file, at, chunk, size))
            return false;
        crc = hc_crc(crc, chunk, size);
    }
    return crc == entry->crc ||
           hc_fail("%s is damaged: its checksum is not the one that was written", file->path.text);
}

bool hc_manifest_verify(const hc_manifest *manifest, const char *folder) {
    HC_EACH (const hc_manifest_entry, entry, manifest->entries) {
        hc_file file;
        bool ok = hc_file_open(&file, hc_path_join(folder, entry->name).text, HC_FILE_READ) &&
                  verify_content(&file, entry);
        if (!hc_file_close(&file) || !ok)
            return false;
    }
    return true;
}
