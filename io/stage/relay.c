#include "io/stage/relay.h"

#include "base/error.h"
#include "io/checkpoint/signals.h"
#include "io/crc.h"

// A file travels as its chunks and then its checksum. An empty message says that it is given up.
typedef struct {
    hc_relay *relay;
    const hc_staged_file *file;
    const int *nodes;
    int count, place;
    hc_file source, temporary;
    uint32_t crc; // of what the first node has read
} passage;

static bool is_sound(void) {
    return !hc_error_pending() && (!hc_stop_signal() || hc_fail("a signal has stopped staging"));
}

static bool read_chunk(passage *p, int64_t at, size_t size) {
    if (!is_sound() || !hc_file_read(&p->source, at, p->relay->chunk, size))
        return false;
    p->crc = hc_crc(p->crc, p->relay->chunk, size);
    p->relay->bytes_read += (int64_t)size;
    return true;
}

static bool source_is_unchanged(const passage *p) {
    hc_file_stamp now, listed = p->file->stamp;
    return !hc_error_pending() &&
           ((hc_stamp_of(p->source.path.text, &now) && now.size == listed.size &&
             now.modified == listed.modified) ||
            hc_fail("%s has changed while it was being staged", p->source.path.text));
}

// The first node says whether it has the bytes; the others learn that from their parent.
static bool pass_on(const passage *p, void *bytes, size_t size, bool has_them) {
    hc_comm leaders = p->relay->leaders;
    if (p->place > 0)
        has_them = hc_receive(leaders, p->nodes[(p->place - 1) / 2], bytes, size) == size;
    for (int child = 2 * p->place + 1; child <= 2 * p->place + 2 && child < p->count; child++)
        hc_send(leaders, p->nodes[child], bytes, has_them ? size : 0);
    return has_them;
}

static size_t chunk_at(const passage *p, int64_t at) {
    return (size_t)hc_min64(HC_STAGE_CHUNK, p->file->stamp.size - at);
}

static bool fill_temporary(passage *p) {
    hc_relay *relay = p->relay;
    for (int64_t at = 0; at < p->file->stamp.size; at += HC_STAGE_CHUNK) {
        size_t size = chunk_at(p, at);
        if (!pass_on(p, relay->chunk, size, p->place == 0 && read_chunk(p, at, size)))
            return false;
        if (is_sound() && hc_file_write(&p->temporary, at, relay->chunk, size))
            hc_file_start_sync(&p->temporary, at, size);
        relay->bytes_written += (int64_t)size;
        relay->on_chunk(relay->context);
    }
    return pass_on(p, &p->crc, sizeof p->crc, p->place == 0 && source_is_unchanged(p)) &&
           !hc_error_pending();
}

static bool verify_temporary(const passage *p) {
    uint32_t crc = 0;
    for (int64_t at = 0; at < p->file->stamp.size; at += HC_STAGE_CHUNK) {
        if (!hc_file_read(&p->temporary, at, p->relay->chunk, chunk_at(p, at)))
            return false;
        crc = hc_crc(crc, p->relay->chunk, chunk_at(p, at));
    }
    return crc == p->crc || hc_fail("the copy of %s in %s does not match its checksum",
                                    p->file->name, p->relay->folder);
}

static bool install_temporary(passage *p) {
    const char *temporary = p->relay->temporary.text;
    hc_path copy = hc_staged_path(p->relay->folder, p->file->name);
    return hc_file_set_modified(&p->temporary, p->file->stamp.modified) &&
           hc_file_close(&p->temporary) && hc_sync(temporary) &&
           hc_folder_create(hc_path_parent(copy.text).text) && hc_move(temporary, copy.text);
}

void hc_relay_file(hc_relay *relay, const hc_staged_file *file, const int *nodes, int count) {
    passage p = {relay, file, nodes, count};
    while (nodes[p.place] != relay->leaders.rank)
        p.place++;
    if (is_sound() && hc_file_open(&p.temporary, relay->temporary.text, HC_FILE_CREATE) &&
        p.place == 0)
        hc_file_open(&p.source, hc_path_join(relay->root, file->name).text, HC_FILE_READ);
    bool is_installed = fill_temporary(&p) && verify_temporary(&p) && install_temporary(&p);
    hc_file_close(&p.source);
    hc_file_close(&p.temporary);
    if (!is_installed)
        hc_remove(relay->temporary.text);
}
