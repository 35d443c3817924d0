#include "connections/patches/rows.h"

static int64_t offset_in(hc_placed placed, hc_point at) {
    return hc_tensor_offset(placed.tensor, 0, at.z - placed.origin.z, at.y - placed.origin.y,
                            at.x - placed.origin.x);
}

hc_box hc_reach(const hc_geometry *geometry, hc_point pre) {
    return (hc_box){.origin = hc_patch_corner(geometry, pre), .shape = hc_patch_shape(geometry)};
}

bool hc_slice_of(const hc_patch_job *job, int z, hc_patch_slice *slice) {
    const hc_weights *weights = job->weights;
    hc_box reach = hc_reach(&weights->geometry, job->start), box = job->box, part = weights->part;
    int y = hc_max(reach.origin.y, box.origin.y), features = part.shape.nf;
    int rows = hc_min(reach.origin.y + reach.shape.ny, box.origin.y + box.shape.ny) - y;
    if (rows <= 0 || z < reach.origin.z || z >= reach.origin.z + reach.shape.nz)
        return false;
    hc_point entry = {.z = z - reach.origin.z, .y = y - reach.origin.y, .x = part.origin.x};
    *slice = (hc_patch_slice){
        .row = {.geometry = &weights->geometry,
                .pixels = {job->start.x, job->start.x + weights->held.shape.nx},
                .features = {0, weights->geometry.filters},
                .columns = {box.origin.x * features, (box.origin.x + box.shape.nx) * features},
                .rows = rows,
                .elements = job->pre.tensor->shape.nb,
                .first_held = part.origin.x * features,
                .patch_size = weights->patch_size,
                .patch_stride_y = (int64_t)part.shape.nx * features,
                .pre_stride_b = job->pre.tensor->stride_b,
                .post_stride_b = job->post.tensor->stride_b,
                .post_stride_y = job->post.tensor->stride_y},
        .pre = offset_in(job->pre, job->start),
        .weights = hc_first_patch(weights->held, job->start) * weights->patch_size +
                   hc_first_patch(part, entry),
        .post = offset_in(job->post, (hc_point){.z = z, .y = y, .x = box.origin.x})};
    return true;
}
