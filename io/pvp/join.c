#include "io/pvp/join.h"

#include "base/error.h"
#include "base/log.h"
#include "io/blocks.h"
#include "io/pvp/layer.h"

#include <string.h>

typedef struct {
    hc_pool pool;
    hc_place parts;
    hc_pvp_reader *readers;
    int elements, writes; // a block's batch elements, and the writes that all blocks have
    hc_tensor whole;
    float *window, *band;
} joint;

static bool open_parts(joint *j, const char *folder, hc_place blocks, const char *name) {
    const hc_pvp_reader *first = j->readers;
    int fewest = INT32_MAX, most = 0;
    for (int i = 0; i < hc_place_count(j->parts); i++) {
        hc_pvp_reader *reader = &j->readers[i];
        hc_path block = hc_block_folder(folder, blocks, hc_place_at(j->parts, i));
        if (!hc_pvp_open(reader, hc_path_join(block.text, name).text))
            return false;
        hc_shape shape = hc_pvp_volume_shape(reader), first_shape = hc_pvp_volume_shape(first);
        if (!hc_same_element_shape(shape, first_shape))
            return hc_fail("%s is %s, but %s is %s: they are not from one run",
                           reader->file.path.text, hc_format_shape(shape).text,
                           first->file.path.text, hc_format_shape(first_shape).text);
        fewest = hc_min(fewest, reader->shape.nb);
        most = hc_max(most, reader->shape.nb);
    }
    if (!hc_pvp_count_batch(first, &j->elements))
        return false;
    j->writes = fewest / j->elements;
    if (j->writes * j->elements < most)
        hc_warn("%s: some blocks have more frames than others; only the %d times that all have are "
                "merged",
                name, j->writes);
    return true;
}

static void place_window(joint *j, hc_box box) {
    int64_t row = (int64_t)box.shape.nx * box.shape.nf;
    const float *values = j->window;
    for (int z = 0; z < box.shape.nz; z++)
        for (int y = 0; y < box.shape.ny; y++, values += row)
            memcpy(hc_tensor_write(&j->whole) +
                       hc_tensor_offset(&j->whole, 0, z, box.origin.y + y, box.origin.x),
                   values, (size_t)row * sizeof(float));
}

static bool assemble_frame(joint *j, int slice, int frame, double time) {
    hc_domain domain = {j->whole.shape, false};
    hc_place plane = {j->parts.x, j->parts.y, 1};
    for (int i = 0; i < hc_place_count(plane); i++) {
        hc_pvp_reader *reader = &j->readers[slice * hc_place_count(plane) + i];
        double own_time;
        if (!hc_pvp_read_time(reader, frame, &own_time) ||
            !hc_pvp_read_frame(reader, frame, j->window))
            return false;
        if (own_time != time)
            return hc_fail("%s has t = %g where the first block has %g: they are not from one run",
                           reader->file.path.text, own_time, time);
        place_window(j, hc_share(domain, plane, hc_place_at(plane, i)));
    }
    return true;
}

static bool allocate_frame(joint *j) {
    hc_shape shape = hc_pvp_volume_shape(j->readers);
    j->window = hc_pool_alloc(&j->pool, hc_element_size(shape), sizeof(float));
    shape.nb = 1;
    shape.nx *= j->parts.x;
    shape.ny *= j->parts.y;
    j->band = hc_pool_alloc(&j->pool, hc_band_capacity((hc_box){.shape = shape}), sizeof(float));
    return j->window && j->band && hc_tensor_create(&j->whole, &j->pool, shape, (hc_point){.x = 0});
}

static bool write_joined(joint *j, hc_writer *writer) {
    bool sparse = j->readers->header.file_type != HC_PVP_DENSE;
    if (!hc_pvp_check_shape(j->whole.shape, sparse))
        return false;
    hc_place one = {1, 1, 1};
    hc_grid grid = hc_grid_create(hc_comm_serial(), one, one);
    hc_spread spread = {&grid, {j->whole.shape, false}, &j->whole, false};
    int batch = j->elements * j->parts.b;
    hc_pvp_header header = hc_pvp_layer_header(j->whole.shape, sparse, j->writes * batch);
    hc_write(writer, &header, sizeof header);
    for (int frame = 0; frame < header.nbands; frame++) {
        int first = frame / batch * j->elements, b = frame % batch;
        double time;
        if (!hc_pvp_read_time(j->readers, first, &time) ||
            !assemble_frame(j, b / j->elements, first + b % j->elements, time))
            return false;
        hc_pvp_write_frames(writer, spread, time, sparse, j->band);
    }
    return true;
}

bool hc_pvp_join(const char *folder, hc_place blocks, const char *name, bool replicated,
                 hc_writer *writer) {
    joint j = {.parts = replicated ? (hc_place){1, 1, blocks.b} : blocks};
    j.readers = hc_pool_alloc(&j.pool, hc_place_count(j.parts), sizeof *j.readers);
    bool ok = j.readers && open_parts(&j, folder, blocks, name) && allocate_frame(&j) &&
              write_joined(&j, writer);
    for (int i = 0; j.readers && i < hc_place_count(j.parts); i++)
        hc_pvp_close(&j.readers[i]);
    hc_pool_free(&j.pool);
    return ok;
}
