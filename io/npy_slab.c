// Reads a box of an array whose values lie side by side, as in .npy and NIfTI files.
#include "io/npy.h"

#include <string.h>

// Runs further apart than a page are cheaper to fetch one by one than with all between them.
enum { CHUNK_BYTES = 1 << 20, WIDEST_GAP = 4096 };

// A slab as nested loops over the file's bytes. Loop 0 is a run of neighbouring bytes.
typedef struct {
    int64_t count, stride;
} loop;

static bool read_close_runs(hc_npy_reader *reader, loop runs, int64_t length, int64_t offset,
                            char **bytes) {
    int64_t at_once = CHUNK_BYTES / runs.stride;
    for (int64_t first = 0; first < runs.count; first += at_once) {
        int64_t taken = hc_min64(at_once, runs.count - first);
        if (!hc_buffer_resize(&reader->chunk, (taken - 1) * runs.stride + length, 1) ||
            !hc_content_read(&reader->content, offset + first * runs.stride, reader->chunk.data,
                             reader->chunk.size))
            return false;
        for (int64_t i = 0; i < taken; i++, *bytes += length)
            memcpy(*bytes, reader->chunk.data + i * runs.stride, (size_t)length);
    }
    return true;
}

static bool read_loop(hc_npy_reader *reader, const loop *loops, int depth, int64_t offset,
                      char **bytes) {
    int64_t length = loops[0].count, stride = loops[depth].stride;
    if (depth == 0) {
        *bytes += length;
        return hc_content_read(&reader->content, offset, *bytes - length, (size_t)length);
    }
    if (depth == 1 && stride - length <= WIDEST_GAP && stride <= CHUNK_BYTES)
        return read_close_runs(reader, loops[1], length, offset, bytes);
    for (int64_t i = 0; i < loops[depth].count; i++)
        if (!read_loop(reader, loops, depth - 1, offset + i * stride, bytes))
            return false;
    return true;
}

static bool read_as_stored(hc_npy_reader *reader, const hc_slab *slab, char *bytes) {
    int64_t stride = hc_data_size(reader->type), offset = reader->data_start;
    loop loops[HC_NPY_MOST_AXES + 1] = {{stride, 1}};
    int depth = 0, axes = slab->shape.axes;
    for (int i = 0; i < axes; i++) {
        int axis = reader->fortran_order ? i : axes - 1 - i;
        int64_t count = slab->shape.size[axis];
        if (loops[depth].count * loops[depth].stride == stride)
            loops[depth].count *= count;
        else if (count > 1)
            loops[++depth] = (loop){count, stride};
        offset += slab->first[axis] * stride;
        stride *= reader->shape.size[axis];
    }
    return read_loop(reader, loops, depth, offset, &bytes);
}

static bool read_reversed(hc_npy_reader *reader, const hc_slab *slab, char *bytes) {
    int size = hc_data_size(reader->type);
    hc_npy_shape stored = {slab->shape.axes};
    int64_t steps[HC_NPY_MOST_AXES] = {0}, count = 1;
    for (int i = 0; i < stored.axes; i++) {
        stored.size[i] = slab->shape.size[stored.axes - 1 - i];
        steps[i] = count;
        count *= stored.size[i];
    }
    if (!hc_buffer_resize(&reader->reversed, count, (size_t)size) ||
        !read_as_stored(reader, slab, reader->reversed.data))
        return false;
    hc_transpose(reader->reversed.data, stored, size, steps, bytes);
    return true;
}

bool hc_npy_read_slab(hc_npy_reader *reader, const hc_slab *slab, char *bytes) {
    int64_t count = hc_npy_count(slab->shape);
    if (count > 0 && !(reader->fortran_order ? read_reversed : read_as_stored)(reader, slab, bytes))
        return false;
    if (reader->big_endian)
        hc_swap_bytes(bytes, count, hc_data_size(reader->type));
    return true;
}

static inline void spread(const char *from, int64_t count, int size, int64_t step, char *to) {
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * step * size, from + i * size, (size_t)size);
}

// With a constant size, a copy is one move and no call.
static void spread_run(const char *from, int64_t count, int size, int64_t step, char *to) {
    if (size == 1)
        spread(from, count, 1, step, to);
    else if (size == 2)
        spread(from, count, 2, step, to);
    else if (size == 4)
        spread(from, count, 4, step, to);
    else
        spread(from, count, 8, step, to);
}

void hc_transpose(const char *from, hc_npy_shape shape, int value_size, const int64_t *steps,
                  char *to) {
    int last = shape.axes - 1;
    int64_t length = last < 0 ? 1 : shape.size[last], count = hc_npy_count(shape);
    int64_t at[HC_NPY_MOST_AXES] = {0}, place = 0;
    for (int64_t done = 0; done < count; done += length) {
        spread_run(from + done * value_size, length, value_size, last < 0 ? 1 : steps[last],
                   to + place * value_size);
        for (int axis = last - 1; axis >= 0; axis--) {
            place += steps[axis];
            if (++at[axis] < shape.size[axis])
                break;
            place -= at[axis] * steps[axis];
            at[axis] = 0;
        }
    }
}
