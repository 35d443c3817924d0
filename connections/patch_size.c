// The size of a connection's patches, and the geometry that follows from it.
#include "connections/weighted.h"

#define FIELD(member) HC_FIELD(hc_weighted_conn, member)
#define REQUIRED_ON_THE_GRID .derived = "required, but from a broadcast layer the post layer's size"

const hc_param hc_patch_params[] = {
    {"nxp", FIELD(patch.nx), REQUIRED_ON_THE_GRID, HC_BETWEEN(1, UINT16_MAX),
     .help = "the width of a patch, in post neurons"},
    {"nyp", FIELD(patch.ny), REQUIRED_ON_THE_GRID, HC_BETWEEN(1, UINT16_MAX),
     .help = "the height of a patch, in post neurons"},
    {"nzp", FIELD(patch.nz), .number = 1, .flags = HC_PRINTED_IF_GIVEN, HC_BETWEEN(1, UINT16_MAX),
     .help = "the depth of a patch, in post neurons"},
    {"nfp", FIELD(patch.nf), .derived = "the post layer's nf", .help = "must agree if given"},
    HC_END,
};

static const char *const patch_sides[] = {[HC_Z] = "nzp", [HC_Y] = "nyp", [HC_X] = "nxp"};
static const char *const sides[] = {[HC_Z] = "nz", [HC_Y] = "ny", [HC_X] = "nx"};

// Each pre neuron reaches the whole post layer, whatever the size of the layer on the grid.
static bool resolve_full_axis(hc_weighted_conn *self, int index, hc_axis *axis) {
    const hc_conn *conn = &self->conn;
    const char *param = patch_sides[index];
    int pre = conn->pre->domain.shape.extent[index], post = conn->post->domain.shape.extent[index];
    if (hc_is_given(&conn->object, param) && self->patch.extent[index] != post)
        return hc_fail_at(&conn->object, param,
                          "%s is %d, but must be %d, the %s of %s, as %s is a broadcast layer",
                          param, self->patch.extent[index], post, sides[index],
                          conn->post->object.name,
                          (conn->pre->domain.replicated ? conn->pre : conn->post)->object.name);
    if (post > UINT16_MAX)
        return hc_fail_at(&conn->object, param, "%s would be %d, the %s of %s; the limit is %d",
                          param, post, sides[index], conn->post->object.name, UINT16_MAX);
    self->patch.extent[index] = post;
    *axis = hc_centred_axis(pre, post, post);
    return true;
}

static bool resolve_axis(hc_weighted_conn *self, int index, hc_axis *axis) {
    const hc_conn *conn = &self->conn;
    if (index != HC_Z && !conn->pre->domain.replicated &&
        !hc_is_given(&conn->object, patch_sides[index]))
        return hc_fail_at(&conn->object, NULL, "%s is required: the %s of a patch, in post neurons",
                          patch_sides[index], index == HC_X ? "width" : "height");
    if (conn->pre->domain.replicated || conn->post->domain.replicated)
        return resolve_full_axis(self, index, axis);
    const char *param = patch_sides[index], *pre_name = conn->pre->object.name,
               *post_name = conn->post->object.name;
    int pre = conn->pre->domain.shape.extent[index], post = conn->post->domain.shape.extent[index];
    int ratio = hc_max(pre, post) / hc_min(pre, post), patch = self->patch.extent[index];
    if (ratio * hc_min(pre, post) != hc_max(pre, post) || (ratio & (ratio - 1)) != 0)
        return hc_fail_at(&conn->object, NULL,
                          "%s is %d in %s and %d in %s, but their ratio must be a power of two",
                          sides[index], pre, pre_name, post, post_name);
    if (pre == post && patch % 2 == 0)
        return hc_fail_at(&conn->object, param,
                          "%s is %d, but must be odd, as %s and %s have the same %s", param, patch,
                          pre_name, post_name, sides[index]);
    if (pre < post && patch % ratio != 0)
        return hc_fail_at(&conn->object, param,
                          "%s is %d, but must be a multiple of %d, the ratio of %s's %s to %s's",
                          param, patch, ratio, post_name, sides[index], pre_name);
    if (pre > post && (int64_t)patch * ratio > UINT16_MAX)
        return hc_fail_at(&conn->object, param, "%s = %d spans more than %d pre neurons", param,
                          patch, UINT16_MAX);
    *axis = pre > post ? hc_centred_axis(ratio, 1, patch) : hc_centred_axis(1, ratio, patch);
    return true;
}

bool hc_weighted_geometry(hc_weighted_conn *self, hc_geometry *geometry) {
    const hc_conn *conn = &self->conn;
    geometry->filters = conn->pre->domain.shape.nf;
    geometry->channels = conn->post->domain.shape.nf;
    if (hc_is_given(&conn->object, "nfp") && self->patch.nf >= 0 &&
        self->patch.nf != geometry->channels)
        return hc_fail_at(&conn->object, "nfp", "nfp is %d, but the post layer %s has nf = %d",
                          self->patch.nf, conn->post->object.name, geometry->channels);
    self->patch.nf = geometry->channels;
    for (int a = HC_X; a >= 0; a--)
        if (!resolve_axis(self, a, &geometry->axis[a]))
            return false;
    return true;
}
