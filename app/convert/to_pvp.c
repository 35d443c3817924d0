#include "app/convert/convert.h"

#include "base/error.h"
#include "io/pvp/writer.h"

#include <math.h>
#include <string.h>

typedef struct {
    const hc_conversion *job;
    hc_npy_reader array;
    hc_buffer memory;
    hc_numbers sample; // one index of the array's first axis
    int64_t next_sample, used;

    hc_frames like;
    hc_pvp_weight_header header;
    int64_t frames, size;
    hc_writer writer;
} conversion;

// The next values of the array, as many as are wanted or as its present sample still has.
static int64_t take_values(conversion *c, int64_t wanted, float *values) {
    if (c->used == c->sample.count) {
        c->used = 0;
        if (!hc_npy_read_sample(&c->array, c->next_sample++, &c->memory, &c->sample))
            return 0;
    }
    int64_t count = hc_min64(hc_min64(wanted, HC_RUN_LENGTH), c->sample.count - c->used);
    hc_numbers_to_floats(c->sample, c->used, count, values);
    c->used += count;
    return hc_error_pending() ? 0 : count;
}

static bool check_rows(const conversion *c, hc_shape shape, int most) {
    return ((int64_t)shape.nz * shape.ny <= most && shape.nx <= most) ||
           hc_fail("%s: a PVP file cannot hold a shape of %s", c->job->source,
                   hc_format_shape(shape).text);
}

static bool plan_layer(conversion *c, bool sparse) {
    hc_npy_shape array = c->array.shape;
    if (array.axes < 1 || array.axes > 5)
        return hc_fail("%s has %d axes, but a layer is (frames,), (frames, nf), (frames, ny, nx), "
                       "(frames, ny, "
                       "nx, nf) or (frames, nz, ny, nx, nf)",
                       c->job->source, array.axes);
    hc_shape shape = hc_npy_trailing_shape(array, array.axes - 1);
    if (!check_rows(c, shape, INT32_MAX) || !hc_pvp_check_shape(shape, sparse))
        return false;
    c->header.base = hc_pvp_layer_header(shape, sparse, 0);
    c->frames = array.size[0];
    c->size = hc_element_size(shape);
    return true;
}

static bool plan_weights(conversion *c) {
    hc_npy_shape array = c->array.shape;
    if (array.axes < 2 || array.axes > 7)
        return hc_fail(
            "%s has %d axes, but weights are ([frames, arbors,] kernels, [nzp,] nyp, nxp, "
            "nfp)",
            c->job->source, array.axes);
    bool has_frames = array.axes >= 6;
    hc_shape patch = hc_npy_trailing_shape(array, array.axes - (has_frames ? 3 : 1));
    int arbors = has_frames ? (int)array.size[1] : 1, kernels = (int)array.size[has_frames ? 2 : 0];
    if (!check_rows(c, patch, UINT16_MAX))
        return false;
    hc_shape cell = {.nb = 1, .nz = 1, .ny = 1, .nx = 1, .nf = kernels};
    c->header = hc_pvp_weight_header_for(cell, patch, arbors, 0, false);
    c->frames = has_frames ? array.size[0] : 1;
    c->size = hc_element_size(patch) * kernels * arbors;
    return true;
}

// An array cannot say where the patches of weights belong, so that part of the header is borrowed.
static bool adopt_header(conversion *c) {
    const hc_pvp_weight_header *like = &c->like.header;
    bool fits =
        c->like.holds_weights
            ? c->header.nxp == like->nxp && c->header.nyp == like->nyp &&
                  c->header.nfp == like->nfp && c->header.patches == like->patches
            : c->header.base.nx == c->like.shape.nx && c->header.base.nf == c->like.shape.nf;
    if (!fits || c->size != c->like.size)
        return hc_fail("the frames of %s have another shape than those of %s", c->job->source,
                       c->job->like);
    if (c->like.holds_weights) {
        c->header = *like;
        c->header.base.data_size = sizeof(float);
        c->header.base.data_type = HC_PVP_FLOAT;
    }
    return true;
}

// Drops axes of length 1, the last ones first, while there are more than any PVP file has.
static void drop_spare_axes(hc_npy_shape *shape, int most) {
    for (int axis = shape->axes - 1; axis >= 0 && shape->axes > most; axis--)
        if (shape->size[axis] == 1)
            memmove(shape->size + axis, shape->size + axis + 1,
                    (size_t)(--shape->axes - axis) * sizeof *shape->size);
}

static bool plan(conversion *c) {
    const hc_conversion *job = c->job;
    drop_spare_axes(&c->array.shape, job->as_sparse ? 5 : 7);
    for (int axis = 0; axis < c->array.shape.axes; axis++)
        if (c->array.shape.size[axis] < 1 || c->array.shape.size[axis] > INT32_MAX)
            return hc_fail("%s has an axis of length %lld, which a PVP file cannot have",
                           job->source, (long long)c->array.shape.size[axis]);
    if (!job->like)
        return job->as_weights || (c->array.shape.axes > 5 && !job->as_sparse)
                   ? plan_weights(c)
                   : plan_layer(c, job->as_sparse);
    if (!hc_frames_open(&c->like, job->like, false))
        return false;
    hc_npy_shape wanted = hc_array_shape(&c->like, HC_NPY_ANY_SIZE);
    return (!hc_npy_has_shape(&c->array, wanted) || hc_npy_match_shape(&c->array, wanted)) &&
           (c->like.holds_weights ? plan_weights(c)
                                  : plan_layer(c, c->like.header.base.file_type != HC_PVP_DENSE)) &&
           adopt_header(c);
}

static bool write_layer_frame(conversion *c, double time) {
    float values[HC_RUN_LENGTH];
    hc_pvp_frame frame =
        hc_pvp_begin_frame(&c->writer, time, c->header.base.file_type == HC_PVP_SPARSE);
    for (int64_t at = 0, count; at < c->size; at += count) {
        count = take_values(c, c->size - at, values);
        if (count == 0)
            return false;
        hc_pvp_append(&frame, values, count);
    }
    hc_pvp_end_frame(&frame);
    return true;
}

static bool write_weight_frame(conversion *c, double time) {
    float values[HC_RUN_LENGTH];
    hc_pvp_weight_header header = c->header;
    hc_pvp_patch_header patch_head = {(uint16_t)header.nxp, (uint16_t)header.nyp};
    int64_t start = c->writer.length, patch = (int64_t)header.nxp * header.nyp * header.nfp;
    header.base.time = time;
    header.min = INFINITY;
    header.max = -INFINITY;
    hc_write(&c->writer, &header, sizeof header);
    for (int64_t at = 0, count; at < c->size; at += count) {
        if (at % patch == 0)
            hc_write(&c->writer, &patch_head, sizeof patch_head);
        count = take_values(c, patch - at % patch, values);
        if (count == 0)
            return false;
        hc_pvp_widen_extremes(&header, values, count);
        hc_write(&c->writer, values, (size_t)count * sizeof *values);
    }
    hc_rewrite(&c->writer, start, &header, sizeof header);
    return true;
}

static bool write_frames(conversion *c, hc_frame_range span) {
    bool holds_weights = hc_pvp_holds_weights(&c->header.base);
    int batch = c->job->like ? c->like.batch : c->job->batch;
    if (!holds_weights) {
        c->header.base.nbands = (int32_t)(span.end - span.first);
        hc_write(&c->writer, &c->header.base, sizeof c->header.base);
    }
    c->next_sample = span.first;
    for (int frame = (int)span.first; frame < span.end; frame++) {
        double time = floor((double)frame / batch);
        if ((c->like.count == c->frames && !hc_frames_time(&c->like, frame, &time)) ||
            !(holds_weights ? write_weight_frame : write_layer_frame)(c, time))
            return false;
    }
    return true;
}

bool hc_npy_to_pvp(const hc_conversion *job) {
    conversion c = {.job = job};
    hc_frame_range span;
    bool ok = hc_npy_open(&c.array, job->source) && plan(&c) &&
              hc_choose_frames(job, c.frames, &span) &&
              hc_writer_create_temporary(&c.writer, job->target) && write_frames(&c, span);
    hc_npy_close(&c.array);
    hc_frames_close(&c.like);
    hc_buffer_free(&c.memory);
    return hc_writer_commit(&c.writer, job->target, ok);
}
