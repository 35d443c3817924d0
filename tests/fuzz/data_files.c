// The readers of binary files.
#include "tests/fuzz/fuzz.h"

#include "io/image/image.h"
#include "io/npy.h"
#include "io/pvp/reader.h"
#include "io/tfrecord/checksum.h"
#include "io/tfrecord/reader.h"
#include "library/frames/statistics.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FRAMES = 4, MOST_VALUES = 1 << 16 };

// Of just this size, so that the sanitizer sees a write beyond it.
static float *new_values(int64_t count) {
    return malloc((size_t)hc_max64(count, 1) * sizeof(float));
}

static void read_frames(const char *path, int options) {
    hc_pvp_reader reader;
    int batch;
    bool ok = hc_pvp_open(&reader, path, options) && hc_pvp_count_batch(&reader, &batch);
    int64_t size = ok ? reader.size : 0;
    float *values = size <= MOST_VALUES ? new_values(size) : NULL;
    for (int frame = 0; ok && values && frame < hc_min(reader.shape.nb, MOST_FRAMES); frame++)
        ok = hc_pvp_read_values(&reader, frame, 0, size, values);
    fuzz_check(ok);
    free(values);
    hc_pvp_close(&reader);
}

static bool read_both_ends(hc_frames *frames, int frame) {
    int64_t count = hc_min64(frames->size, 100);
    float *values = new_values(count);
    double time;
    bool ok = hc_frames_time(frames, frame, &time) &&
              hc_frames_read(frames, frame, 0, count, values) &&
              hc_frames_read(frames, frame, frames->size - count, count, values);
    free(values);
    return ok;
}

static void stream_frames(const char *path, bool may_be_growing) {
    hc_frames frames;
    hc_frame_statistics statistics;
    bool ok = hc_frames_open(&frames, path, may_be_growing);
    int count = hc_min(frames.count, MOST_FRAMES);
    for (int frame = 0; ok && frame < count; frame++)
        ok = read_both_ends(&frames, frame);
    fuzz_check(ok && hc_frames_measure(&frames, 0, count, &statistics));
    hc_frames_close(&frames);
}

void fuzz_pvp(fuzz_input input) {
    const char *path = fuzz_save("in.pvp", input);
    read_frames(path, HC_PVP_LAYERS);
    read_frames(path, HC_PVP_GENERATORS);
    read_frames(path, HC_PVP_WEIGHTS);
    read_frames(path, HC_PVP_WEIGHTS | HC_PVP_GROWING);
    stream_frames(path, false);
    stream_frames(path, true);
}

static void convert(hc_numbers numbers) {
    float *values = new_values(numbers.count);
    hc_numbers_to_floats(numbers, 0, numbers.count, values);
    free(values);
}

void fuzz_npy(fuzz_input input) {
    hc_npy_reader reader;
    hc_buffer memory = {0};
    bool ok = hc_npy_open(&reader, fuzz_save("in.npy", input));
    int64_t samples = ok && reader.shape.axes > 0 ? reader.shape.size[0] : 0;
    for (int64_t i = hc_max64(0, samples - MOST_FRAMES); ok && i < samples; i++) {
        hc_numbers sample;
        ok = hc_npy_read_sample(&reader, i, &memory, &sample);
        if (ok)
            convert(sample);
    }
    if (fuzz_check(ok)) {
        float values[2 * 3];
        fuzz_check(hc_npy_load(hc_comm_serial(), "in.npy", (hc_npy_shape){2, {2, 3}}, values));
    }
    hc_buffer_free(&memory);
    hc_npy_close(&reader);
}

static void read_example(hc_bytes example) {
    hc_buffer scratch = {0};
    for (const char *const *key = (const char *const[]){"x", "y", NULL}; *key; key++) {
        hc_feature feature;
        if (fuzz_check(hc_example_feature(example, *key, &scratch, &feature)))
            convert(feature.numbers);
    }
    hc_buffer_free(&scratch);
}

// Reads every other record, and skips the rest.
static void read_records(fuzz_input input) {
    const char *path = fuzz_save("in.tfrecord", input);
    hc_record_reader reader = {0};
    hc_buffer memory = {0};
    bool is_alone = false;
    bool ok = hc_record_open(&reader, path) && hc_record_is_alone(&reader, &is_alone) &&
              hc_record_open(&reader, path);
    for (int64_t record = 0; ok && record == reader.record; record++) {
        hc_bytes data = {0};
        ok = record % 2 ? hc_record_skip(&reader)
                        : hc_record_read(&reader, is_alone && record == 0, &memory, &data);
        if (ok && data.at)
            read_example(data);
    }
    fuzz_check(ok);
    hc_buffer_free(&memory);
    hc_record_close(&reader);
}

// A fuzzer would seldom guess a checksum, so the bytes are also tried as a record's content, and
// with the right checksum of the first length, both plain and compressed.
void fuzz_tfrecord(fuzz_input input) {
    read_records(input);
    read_example((hc_bytes){input.bytes, input.bytes + input.size});
    if (input.size < HC_RECORD_HEAD)
        return;
    uLongf packed_size = compressBound(input.size);
    char *plain = malloc(input.size), *packed = malloc(packed_size);
    uint32_t checksum = hc_tfrecord_checksum(input.bytes, sizeof(uint64_t));
    memcpy(plain, input.bytes, input.size);
    memcpy(plain + sizeof(uint64_t), &checksum, sizeof checksum);
    read_records((fuzz_input){plain, input.size});
    if (compress2((Bytef *)packed, &packed_size, (Bytef *)plain, input.size, 0) == Z_OK)
        read_records((fuzz_input){packed, packed_size});
    free(plain);
    free(packed);
}

void fuzz_image(fuzz_input input) {
    hc_image image = {0};
    fuzz_check(hc_image_read(fuzz_save("in.image", input), 3, &image));
    hc_buffer_free(&image.memory);
}
