#include "app/synthetic/set.h"

#include "app/synthetic/universe.h"
#include "base/error.h"
#include "base/file.h"
#include "io/tfrecord/checksum.h"

#include <omp.h>
#include <string.h>
#include <zlib.h>

// The field numbers of tf.train.Example. All the fields used here are length-delimited.
enum { CONTENT = 1, ENTRY_KEY = 1, ENTRY_VALUE = 2, BYTES_LIST = 1, FLOAT_LIST = 2, DELIMITED = 2 };
enum { GZIP = MAX_WBITS + 16, MEMORY_LEVEL = 8 };

static bool prepend(hc_buffer *buffer, const void *bytes, size_t size) {
    size_t held = buffer->size;
    if (!hc_buffer_resize(buffer, (int64_t)(held + size), 1))
        return false;
    memmove(buffer->data + size, buffer->data, held);
    memcpy(buffer->data, bytes, size);
    return true;
}

// Turns the content into a field of a message.
static bool wrap(hc_buffer *content, int number) {
    unsigned char head[16] = {(unsigned char)(number << 3 | DELIMITED)};
    size_t used = 1, length = content->size;
    for (; length >= 128; length >>= 7)
        head[used++] = (unsigned char)(length | 128);
    head[used++] = (unsigned char)length;
    return prepend(content, head, used);
}

static bool add_feature(hc_buffer *features, const char *key, int kind, const void *bytes,
                        size_t size) {
    HC_SCOPED(hc_buffer) name = {0}, entry = {0};
    return hc_buffer_format(&name, "%s", key) && wrap(&name, ENTRY_KEY) &&
           hc_buffer_append(&entry, bytes, size) && wrap(&entry, CONTENT) && wrap(&entry, kind) &&
           wrap(&entry, ENTRY_VALUE) && prepend(&entry, name.data, name.size) &&
           wrap(&entry, CONTENT) && hc_buffer_append(features, entry.data, entry.size);
}

static bool frame(hc_buffer *example) {
    uint64_t length = example->size;
    uint32_t of_length = hc_tfrecord_checksum(&length, sizeof length);
    uint32_t of_data = hc_tfrecord_checksum(example->data, example->size);
    return prepend(example, &of_length, sizeof of_length) &&
           prepend(example, &length, sizeof length) &&
           hc_buffer_append(example, &of_data, sizeof of_data);
}

// Counts are noise, so looking for repeats would take most of the time and gain little.
static bool gzip(const hc_buffer *plain, hc_buffer *packed) {
    z_stream stream = {.next_in = (unsigned char *)plain->data, .avail_in = (uInt)plain->size};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP, MEMORY_LEVEL, Z_HUFFMAN_ONLY) != Z_OK)
        return hc_fail("out of memory");
    bool ok = hc_buffer_resize(packed, (int64_t)deflateBound(&stream, plain->size), 1);
    stream.next_out = (unsigned char *)packed->data;
    stream.avail_out = (uInt)packed->size;
    ok = ok &&
         (deflate(&stream, Z_FINISH) == Z_STREAM_END || hc_fail("cannot compress a sample")) &&
         hc_buffer_resize(packed, (int64_t)stream.total_out, 1);
    deflateEnd(&stream);
    return ok;
}

// As in MLPerf's CosmoFlow files: one gzip TFRecord, whose `x` is the bytes of the counts and whose
// `y` is the list of parameters.
static bool write_universe(const hc_universe *u, const char *path) {
    size_t size = sizeof *u->counts * HC_UNIVERSE_CHANNELS * u->side * u->side * u->side;
    hc_path partial = hc_path_format("%s.partial", path);
    HC_SCOPED(hc_buffer) record = {0}, packed = {0};
    bool ok = add_feature(&record, "x", BYTES_LIST, u->counts, size) &&
              add_feature(&record, "y", FLOAT_LIST, u->parameters, sizeof u->parameters) &&
              wrap(&record, CONTENT) && frame(&record) && gzip(&record, &packed) &&
              hc_file_write_all(partial.text, packed.data, packed.size) &&
              hc_move(partial.text, path);
    if (!ok)
        hc_remove(partial.text);
    return ok;
}

static bool write_share(const hc_universe_set *set, int first, int step) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_universe u;
    bool ok = hc_universe_allocate(&u, &pool, (int)set->side);
    for (int index = first; ok && index < set->count; index += step) {
        hc_universe_draw(&u, (uint32_t)set->seed, (uint32_t)index);
        ok = write_universe(&u,
                            hc_path_format("%s/synthetic-%07d.tfrecord", set->folder, index).text);
    }
    return ok;
}

// Each thread has its own error, so one is handed over to the caller's.
bool hc_write_universes(const hc_universe_set *set) {
    char error[HC_ERROR_SIZE] = "";
    if (!hc_folder_create(set->folder))
        return false;
#pragma omp parallel
    if (!write_share(set, omp_get_thread_num(), omp_get_num_threads())) {
#pragma omp critical
        snprintf(error, sizeof error, "%s", hc_error_message());
    }
    return error[0] == '\0' || hc_fail("%s", error);
}
