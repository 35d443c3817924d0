#include "io/arrays/zip.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

#include <string.h>

// The sizes of the records, without the names and comments that follow them.
enum { LOCAL_SIZE = 30, CENTRAL_SIZE = 46, END_SIZE = 22, LOCATOR_SIZE = 20, END64_SIZE = 56 };
enum { LONGEST_COMMENT = 0xFFFF, LARGEST_DIRECTORY = 100 * 1000 * 1000 };
enum { STORED = 0, DEFLATED = 8, ENCRYPTED = 1 };

typedef struct {
    int64_t flags, method, crc, size, packed_size, offset;
} member;

// Little-endian. No sound field comes near the cap, which keeps sums of fields from overflowing.
static int64_t field(const char *at, int bytes) {
    uint64_t value = 0;
    memcpy(&value, at, (size_t)bytes);
    return value > INT64_MAX / 4 ? INT64_MAX / 4 : (int64_t)value;
}

static bool damaged(const hc_file *file) {
    return hc_fail("%s is a damaged .npz file, or has been cut short", file->path.text);
}

static bool read_record(const hc_file *file, int64_t offset, int signature, char *record,
                        int size) {
    return (offset + size <= file->size || damaged(file)) &&
           hc_file_read(file, offset, record, (size_t)size) &&
           (field(record, 4) == signature || damaged(file));
}

static bool read_directory(const hc_file *file, hc_buffer *bytes) {
    int64_t tail = hc_min64(file->size, LOCATOR_SIZE + END_SIZE + LONGEST_COMMENT);
    if (!hc_buffer_resize(bytes, tail, 1) ||
        !hc_file_read(file, file->size - tail, bytes->data, bytes->size))
        return false;
    int64_t at = tail - END_SIZE;
    while (at >= 0 && field(bytes->data + at, 4) != HC_ZIP_END)
        at--;
    if (at < 0)
        return damaged(file);
    const char *end = bytes->data + at;
    int64_t size = field(end + 12, 4), start = field(end + 16, 4);
    if (at >= LOCATOR_SIZE && field(end - LOCATOR_SIZE, 4) == HC_ZIP64_LOCATOR) {
        char end64[END64_SIZE];
        if (!read_record(file, field(end - LOCATOR_SIZE + 8, 8), HC_ZIP64_END, end64, END64_SIZE))
            return false;
        size = field(end64 + 40, 8);
        start = field(end64 + 48, 8);
    }
    if (start + size > file->size)
        return damaged(file);
    if (size > LARGEST_DIRECTORY)
        return hc_fail("%s has too many arrays: the limit for its directory is %s", file->path.text,
                       hc_format_bytes(LARGEST_DIRECTORY).text);
    return hc_buffer_resize(bytes, size, 1) && hc_file_read(file, start, bytes->data, bytes->size);
}

// Each field that is all ones has its value in the ZIP64 extra field, in this order.
static member parse_entry(const char *entry) {
    member found = {field(entry + 8, 2),  field(entry + 10, 2), field(entry + 16, 4),
                    field(entry + 24, 4), field(entry + 20, 4), field(entry + 42, 4)};
    int64_t *const wide[] = {&found.size, &found.packed_size, &found.offset};
    int64_t at = CENTRAL_SIZE + field(entry + 28, 2), end = at + field(entry + 30, 2);
    while (at + 4 <= end && field(entry + at, 2) != HC_ZIP64_FIELD)
        at += 4 + field(entry + at + 2, 2);
    at += 4;
    for (int i = 0; i < HC_COUNT(wide); i++)
        if (*wide[i] == UINT32_MAX && at + 8 <= end) {
            *wide[i] = field(entry + at, 8);
            at += 8;
        }
    return found;
}

static bool find_member(hc_array_file *array, const char *key, member *found) {
    const hc_file *file = &array->stored.content.file;
    HC_SCOPED(hc_buffer) directory = {0};
    if (!read_directory(file, &directory))
        return false;
    hc_key_search search = {key};
    int matches = 0;
    for (int64_t at = 0, size = (int64_t)directory.size; at < size;) {
        const char *entry = directory.data + at;
        if (at + CENTRAL_SIZE > size || field(entry, 4) != HC_ZIP_CENTRAL_HEADER)
            return damaged(file);
        at += CENTRAL_SIZE + field(entry + 28, 2) + field(entry + 30, 2) + field(entry + 32, 2);
        if (at > size)
            return damaged(file);
        char name[sizeof array->key];
        snprintf(name, sizeof name, "%.*s", (int)field(entry + 28, 2), entry + CENTRAL_SIZE);
        if (!hc_ends_with(name, ".npy"))
            continue;
        name[strlen(name) - strlen(".npy")] = '\0';
        if (hc_key_offer(&search, name)) {
            matches++;
            *found = parse_entry(entry);
            memcpy(array->key, name, sizeof name);
        }
    }
    // As in NumPy, the last of several with one name counts.
    return matches == 1 || (matches > 1 && !hc_is_empty(key)) ||
           hc_key_fail(&search, file->path.text, "array", "key");
}

static bool enter_member(hc_array_file *array, const char *key) {
    hc_content *content = &array->stored.content;
    member found = {0};
    char local[LOCAL_SIZE];
    if (!find_member(array, key, &found) ||
        !read_record(&content->file, found.offset, HC_ZIP_LOCAL_HEADER, local, LOCAL_SIZE))
        return false;
    if (found.flags & ENCRYPTED || (found.method != STORED && found.method != DEFLATED))
        return hc_fail(
            "%s is encrypted, or compressed by another method than deflate; save it with "
            "numpy.savez or numpy.savez_compressed",
            hc_array_name(array).text);
    content->packing = found.method == STORED ? HC_PLAIN : HC_DEFLATED;
    content->start = found.offset + LOCAL_SIZE + field(local + 26, 2) + field(local + 28, 2);
    content->size = found.size;
    content->crc = (uint32_t)found.crc;
    int64_t most = hc_product(found.packed_size, found.method == STORED ? 1 : HC_BEST_COMPRESSION);
    return (content->start + found.packed_size <= content->file.size && found.size <= most) ||
           damaged(&content->file);
}

bool hc_open_numpy(hc_array_file *array, const char *path, const char *key) {
    hc_content *content = &array->stored.content;
    char magic[2] = {0};
    if (!hc_content_open(content, path) ||
        !hc_content_read(content, 0, magic, (size_t)hc_min64(content->size, sizeof magic)))
        return false;
    if (memcmp(magic, "PK", sizeof magic) == 0)
        return enter_member(array, key) && hc_npy_read_header(&array->stored);
    return hc_npy_read_header(&array->stored) &&
           (hc_is_empty(key) ||
            hc_fail("%s is a .npy file, whose one array has no name; leave out the key \"%s\"",
                    path, key));
}
