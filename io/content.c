#include "io/content.h"

#include "base/error.h"
#include "io/crc.h"
#include "io/inflate.h"

#include <string.h>

// A mark takes 40 kB.
enum { MARKS = 512, LEAST_SPACING = 1 << 17, PIECE = 1 << 16 };

typedef struct {
    hc_inflater inflater;
    int64_t offset;
    uint32_t crc;
} place;

// Marks are set only once a read has gone backwards, so a single pass pays nothing for them.
typedef struct {
    place now, marks[MARKS];
    int64_t spacing;
} places;

bool hc_content_open(hc_content *content, const char *path) {
    *content = (hc_content){0};
    bool ok = hc_file_open(&content->file, path, HC_FILE_READ);
    content->size = content->file.size;
    return ok;
}

void hc_content_close(hc_content *content) {
    places *all = (places *)content->places.data;
    for (int i = 0; all && i < MARKS; i++)
        hc_inflater_end(&all->marks[i].inflater);
    if (all)
        hc_inflater_end(&all->now.inflater);
    hc_buffer_free(&content->places);
    hc_file_close(&content->file);
}

static bool copy_place(place *to, place *from) {
    to->offset = from->offset;
    to->crc = from->crc;
    return hc_inflater_copy(&to->inflater, &from->inflater);
}

// Goes to the last known place that is not beyond the offset.
static bool approach(const hc_content *content, places *all, int64_t offset) {
    place *now = &all->now;
    bool may_stay = now->inflater.is_started && now->offset <= offset;
    if (now->offset > offset && all->spacing == 0)
        all->spacing = hc_max64(LEAST_SPACING, content->size / MARKS + 1);
    for (int64_t i = all->spacing ? offset / all->spacing : 0;
         i > 0 && !(may_stay && i * all->spacing <= now->offset); i--)
        if (all->marks[i].inflater.is_started)
            return copy_place(now, &all->marks[i]);
    if (may_stay)
        return true;
    now->offset = now->crc = 0;
    return content->packing == HC_GZIP ? hc_inflater_start(&now->inflater)
                                       : hc_inflater_start_bare(&now->inflater, content->start);
}

// Without `bytes`, it skips.
static bool advance(const hc_content *content, places *all, int64_t end, char *bytes) {
    char skipped[PIECE];
    for (place *now = &all->now; now->offset < end;) {
        int64_t size = hc_min64(end - now->offset, bytes ? INT32_MAX : PIECE), got;
        if (all->spacing > 0) {
            place *mark = &all->marks[now->offset / all->spacing];
            int64_t beyond = now->offset % all->spacing;
            if (beyond == 0 && !mark->inflater.is_started && !copy_place(mark, now))
                return false;
            size = hc_min64(size, all->spacing - beyond);
        }
        char *piece = bytes ? bytes : skipped;
        if (!hc_inflate(&now->inflater, &content->file, piece, size, &got))
            return false;
        if (got < size)
            return hc_fail("the file has been cut short: it holds less than its header promises");
        if (content->packing == HC_DEFLATED)
            now->crc = hc_crc(now->crc, piece, (size_t)size);
        now->offset += size;
        bytes = bytes ? bytes + size : NULL;
    }
    return true;
}

static bool check_end(const hc_content *content, place *now) {
    int64_t rest;
    if (content->packing == HC_GZIP)
        return hc_inflate(&now->inflater, &content->file, NULL, INT64_MAX, &rest);
    return now->crc == content->crc || hc_fail("the file is damaged: its checksum is wrong");
}

bool hc_content_read(hc_content *content, int64_t offset, void *bytes, size_t size) {
    int64_t end = offset + (int64_t)size;
    if (end > content->size)
        return hc_fail("%s ends too early: it has been cut short", content->file.path.text);
    if (content->memory) {
        memcpy(bytes, content->memory + offset, size);
        return true;
    }
    if (content->packing == HC_PLAIN)
        return hc_file_read(&content->file, content->start + offset, bytes, size);
    if (size == 0)
        return true;
    if (!content->places.data) {
        if (!hc_buffer_resize(&content->places, 1, sizeof(places)))
            return false;
        memset(content->places.data, 0, sizeof(places));
    }
    places *all = (places *)content->places.data;
    if (approach(content, all, offset) && advance(content, all, offset, NULL) &&
        advance(content, all, end, bytes) && (end < content->size || check_end(content, &all->now)))
        return true;
    hc_inflater_end(&all->now.inflater);
    return hc_fail_in("%s: ", content->file.path.text);
}
