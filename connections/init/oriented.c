#include "connections/init/oriented.h"

#include "base/text.h"

#define FIELD(member) HC_FIELD(hc_oriented, member)

const hc_param hc_oriented_params[] = {
    HC_INCLUDE(hc_weight_init_params),
    {"aspect", FIELD(aspect), .number = 1, .help = "the ratio of length to width"},
    {"sigma", FIELD(sigma), .number = 0.8, .help = "the Gaussian's length, in pre neurons"},
    {"rMax", FIELD(largest_radius), .number = 1.4, .help = "weights further away are 0"},
    {"rMin", FIELD(smallest_radius), .help = "weights nearer than this are 0"},
    {"numOrientationsPost", FIELD(post_orientations), .derived = "the post layer's nf",
     .help = "post features in each colour"},
    {"numOrientationsPre", FIELD(pre_orientations), .derived = "the pre layer's nf",
     .help = "pre features in each colour"},
    {"deltaThetaMax", FIELD(largest_turn), .number = 2 * M_PI,
     .help = "orientations that differ by more are not joined"},
    {"thetaMax", FIELD(angle_range), .number = 1, .help = "the range of orientations, over pi"},
    {"numFlanks", FIELD(flanks), .number = 1, .help = "1, or 2 on opposite sides"},
    {"flankShift", FIELD(flank_shift), .help = "how far to the side a flank lies"},
    {"rotate", FIELD(rotation), .help = "turns all orientations, in half steps"},
    {"bowtieFlag", FIELD(has_bowtie), .help = "keep only two opposite wedges"},
    {"bowtieAngle", FIELD(bowtie_angle), .number = 2 * M_PI, .when = {"bowtieFlag", HC_SET},
     .help = "half the angle of a wedge"},
    {"strength", FIELD(strength), .number = 1, .flags = HC_PRINTED_LAST,
     .help = "the peak of Gauss2DWeight; the normaliser reads it too"},
    HC_END,
};

bool hc_oriented_check(hc_method *method, hc_object *owner) {
    hc_oriented *self = (hc_oriented *)method;
    const hc_conn *conn = (hc_conn *)owner;
    hc_shape pre = conn->pre->domain.shape, post = conn->post->domain.shape;
    const char *keyword = method->type->type.keyword;
    if (self->post_orientations <= 0)
        self->post_orientations = post.nf;
    if (self->pre_orientations <= 0)
        self->pre_orientations = pre.nf;
    if (!hc_is_empty(self->init.file))
        return true;
    if (conn->object.parameters.count > 0)
        return hc_fail_at(owner, "weightInitType", "weightInitType = \"%s\" is not for a %s",
                          keyword, owner->type->keyword);
    return (pre.nz == 1 && post.nz == 1) ||
           hc_fail_at(owner, "weightInitType",
                      "weightInitType = \"%s\" is for flat layers, but nz is %d", keyword,
                      hc_max(pre.nz, post.nz));
}

static float angle_of(const hc_oriented *self, int feature, int orientations) {
    float step = HC_PI * self->angle_range / (float)orientations;
    return self->rotation * step / 2 + (float)(feature % orientations) * step;
}

static float distance_to(hc_axis axis, int pre, int entry) {
    int place = hc_cell(axis, pre);
    return (float)((hc_head(axis, place) + entry + 0.5) * axis.shrink / axis.stretch -
                   (place + 0.5));
}

void hc_oriented_fill(const hc_method *method, const hc_patch *patch) {
    const hc_oriented *self = (const hc_oriented *)method;
    const hc_axis *axis = patch->conn->weights->geometry.axis;
    hc_shape shape = patch->shape;
    hc_synapse synapse = {patch, patch->owner.feature};
    synapse.pre_angle = angle_of(self, synapse.pre_feature, self->pre_orientations);
    for (int g = 0; g < shape.nf; g++) {
        synapse.post_feature = g;
        synapse.post_angle = self->post_orientations == 1 && self->pre_orientations > 1
                                 ? synapse.pre_angle
                                 : angle_of(self, g, self->post_orientations);
        if (fabsf(synapse.pre_angle - synapse.post_angle) > self->largest_turn)
            continue;
        for (int64_t pixel = 0; pixel < patch->size / shape.nf; pixel++) {
            hc_point at = hc_point_at(shape, pixel);
            synapse.dx = distance_to(axis[HC_X], patch->owner.at.x, at.x);
            synapse.dy = distance_to(axis[HC_Y], patch->owner.at.y, at.y);
            patch->values[pixel * shape.nf + g] =
                ((const hc_oriented_type *)method->type)->weight_of(self, &synapse);
        }
    }
}

hc_offset hc_offset_at(const hc_synapse *synapse, float angle) {
    float cosine = cosf(angle), sine = sinf(angle);
    return (hc_offset){synapse->dx * cosine + synapse->dy * sine,
                       synapse->dy * cosine - synapse->dx * sine};
}

float hc_sum_of_flanks(const hc_oriented *self, hc_offset offset, double smallest_radius) {
    double largest_radius = self->largest_radius;
    float sum = 0;
    for (int flank = 0; flank < (self->flanks > 1 ? 2 : 1); flank++) {
        float across = offset.across + (flank == 0 ? -self->flank_shift : self->flank_shift);
        float square = offset.along * offset.along + self->aspect * across * self->aspect * across;
        if (square >= smallest_radius * smallest_radius &&
            square <= largest_radius * largest_radius)
            sum += expf(-square / (2 * self->sigma * self->sigma));
    }
    return sum;
}
