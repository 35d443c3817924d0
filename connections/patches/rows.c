#include "connections/patches/rows.h"

static hc_box one_element(hc_box box) {
    box.first_element = 0;
    box.shape.nb = 1;
    return box;
}

hc_box hc_senders(const hc_conn *conn) {
    return one_element(
        hc_box_with_halo(conn->pre->subdomain, hc_geometry_halo(&conn->weights->geometry)));
}

hc_box hc_reach(const hc_geometry *geometry, hc_point pre) {
    hc_box reach = {.shape = hc_patch_shape(geometry)};
    for (int a = 0; a < HC_AXES; a++)
        reach.origin.at[a] = hc_head(geometry->axis[a], pre.at[a]);
    return reach;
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
                .pixels = {job->start.x, job->start.x + job->pixels},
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
        .pre = hc_placed_offset(job->pre, 0, job->start),
        .weights = hc_first_patch(weights->held, job->start) * weights->patch_size +
                   hc_first_patch(part, entry),
        .post = hc_placed_offset(job->post, 0, (hc_point){.z = z, .y = y, .x = box.origin.x})};
    return true;
}
