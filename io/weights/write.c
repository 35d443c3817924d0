#include "io/weights/write.h"

hc_pvp_weight_header hc_patch_file_header(const hc_patch_window *window, double time,
                                          bool compressed) {
    const hc_weights *weights = window->weights;
    hc_shape pre = hc_area_of(weights->pre, window->parts, window->at).shape;
    hc_pvp_weight_header header = hc_pvp_weight_header_for(window->held.shape, window->part.shape,
                                                           weights->arbors, time, compressed);
    header.base.file_type = HC_PVP_NONSHARED;
    header.base.nx = pre.nx;
    header.base.ny = pre.ny * pre.nz;
    header.base.kx0 = pre.nz > 1 ? pre.nz : 0;
    header.base.record_size = window->held.shape.nz > 1 ? window->held.shape.nz : 0;
    return header;
}

void hc_write_piece(hc_writer *writer, const hc_pvp_weight_header *header,
                    const hc_patch_window *window, hc_patch_piece piece, const float *values,
                    float *spare) {
    // A compressed frame stores its least weight as the byte 0.
    float nothing = header->base.data_type == HC_PVP_BYTE ? header->min : 0;
    for (int64_t i = piece.first; i < piece.end; i++, values += window->patch_size) {
        hc_box inside;
        bool reaches =
            hc_entries_within(window, hc_pixel_of(window, piece, i), window->post, &inside);
        if (reaches && hc_element_size(inside.shape) == window->patch_size) {
            hc_pvp_write_patch(writer, header, values);
            continue;
        }
        hc_fill(spare, window->patch_size, nothing);
        if (reaches)
            hc_copy_entries(inside, window->part, values, window->part, spare);
        hc_pvp_write_patch(writer, header, spare);
    }
}

typedef struct {
    hc_patch_group group;
    hc_writer *writer;
    hc_pvp_weight_header header;
    hc_box owned;
} writing;

static void widen_by_piece(hc_patch_piece piece, void *context) {
    writing *job = context;
    const hc_patch_window *window = &job->group.window;
    const hc_weights *weights = window->weights;
    if (!hc_clip_piece(&piece, job->owned))
        return;
    const float *patch =
        hc_weights_read(weights, 0) + hc_piece_index(piece, weights->held) * weights->patch_size;
    for (int64_t i = piece.first; i < piece.end; i++, patch += weights->patch_size) {
        hc_box inside;
        if (!hc_entries_within(window, hc_pixel_of(window, piece, i), window->post, &inside) ||
            !hc_box_intersect(inside, weights->part, &inside))
            continue;
        for (int64_t row = 0; row < (int64_t)inside.shape.nz * inside.shape.ny; row++)
            hc_pvp_widen_extremes(
                &job->header, patch + hc_first_patch(weights->part, hc_start_of_row(inside, row)),
                (int64_t)inside.shape.nx * inside.shape.nf);
    }
}

static void find_extremes(writing *job) {
    if (hc_owned_pixels(&job->group, job->group.comm.rank, &job->owned))
        hc_visit_pieces(&job->group.window, false, widen_by_piece, job);
    hc_sum ends[2] = {0};
    hc_sum_show(&ends[0], 1, &job->header.min);
    hc_sum_show(&ends[1], 1, &job->header.max);
    hc_reduce_sums(job->group.comm, ends, 2);
    job->header.min = hc_sum_least(&ends[0]);
    job->header.max = hc_sum_greatest(&ends[1]);
}

static void write_piece(hc_patch_piece piece, void *context) {
    const writing *job = context;
    const hc_weights *weights = job->group.window.weights;
    hc_gather_piece(&job->group, piece);
    if (job->writer->file.is_open)
        hc_write_piece(job->writer, &job->header, &job->group.window, piece, weights->staging,
                       weights->staging + hc_piece_capacity(weights));
}

static void write_patches(hc_writer *writer, const hc_weights *weights, double time,
                          bool compressed) {
    writing job = {hc_patch_group_of(weights, false), .writer = writer};
    job.header = hc_patch_file_header(&job.group.window, time, compressed);
    find_extremes(&job);
    hc_write(writer, &job.header, sizeof job.header);
    hc_visit_pieces(&job.group.window, false, write_piece, &job);
}

void hc_pvp_write_weights(hc_writer *writer, const hc_weights *weights, double time,
                          bool compressed) {
    if (weights->per_neuron) {
        write_patches(writer, weights, time, compressed);
        return;
    }
    if (!writer->file.is_open)
        return;
    const float *values = hc_weights_read(weights, 0);
    hc_pvp_weight_header header = hc_pvp_weight_header_for(weights->held.shape, weights->part.shape,
                                                           weights->arbors, time, compressed);
    hc_pvp_widen_extremes(&header, values, weights->arbors * hc_arbor_size(weights));
    hc_write(writer, &header, sizeof header);
    for (int64_t k = 0; k < weights->arbors * weights->kernels; k++)
        hc_pvp_write_patch(writer, &header, values + k * weights->patch_size);
}

static void write_whole_patches(hc_patch_piece piece, void *context) {
    const writing *job = context;
    const hc_patch_window *window = &job->group.window;
    hc_gather_piece(&job->group, piece);
    for (int64_t i = 0; job->writer->file.is_open && i < piece.end - piece.first; i++)
        hc_pvp_write_patch(job->writer, &job->header,
                           window->weights->staging + i * window->patch_size);
}

void hc_pvp_write_rim(hc_writer *writer, const hc_weights *weights, double time) {
    writing job = {hc_patch_group_of(weights, false), .writer = writer};
    const hc_patch_window *window = &job.group.window;
    hc_shape row = {.nb = 1, .nz = 1, .ny = 1, .nf = window->held.shape.nf};
    row.nx = (int)(hc_rim_size(window) / row.nf);
    job.header = hc_pvp_weight_header_for(row, window->part.shape, weights->arbors, time, false);
    job.header.base.file_type = HC_PVP_NONSHARED;
    job.header.min = job.header.max = 0;
    hc_write(writer, &job.header, sizeof job.header);
    hc_visit_pieces(window, true, write_whole_patches, &job);
}
