#include "base/text.h"
#include "connections/init/oriented.h"

typedef struct {
    hc_oriented base;
    float angle_sigma, curvature_sigma, joins_itself, curvature_step;
} cocirc_weight;

#define FIELD(member) HC_FIELD(cocirc_weight, member)

static const hc_param params[] = {
    HC_INCLUDE(hc_oriented_params),
    {"sigmaCocirc", FIELD(angle_sigma), .number = M_PI / 2,
     .help = "the tolerance for an orientation that is off the circle"},
    {"sigmaKurve", FIELD(curvature_sigma), .number = 1,
     .help = "matters only with several curvatures, which are refused"},
    {"cocircSelf", FIELD(joins_itself), .help = "join the same feature at the same place"},
    {"deltaRadiusCurvature", FIELD(curvature_step), .number = 1,
     .help = "matters only with several curvatures, which are refused"},
    HC_END,
};

static bool check(hc_method *method, hc_object *owner) {
    const hc_oriented *self = (hc_oriented *)method;
    const hc_layer *pre = ((hc_conn *)owner)->pre;
    if (!hc_oriented_check(method, owner))
        return false;
    return pre->domain.shape.nf / self->pre_orientations < 2 || !hc_is_empty(self->init.file) ||
           hc_fail_at(owner, "numOrientationsPre",
                      "numOrientationsPre = %d leaves several curvatures among the %d features of "
                      "%s, but CoCircWeight has only one; it must be above half of them",
                      self->pre_orientations, pre->domain.shape.nf, pre->object.name);
}

static float agreement(const cocirc_weight *self, float angle, float other) {
    float turn = fabsf(angle - other);
    turn = turn <= HC_PI / 2 ? turn : HC_PI - turn;
    return expf(-turn * turn / (2 * self->angle_sigma * self->angle_sigma));
}

static float cocircularity(const cocirc_weight *self, const hc_synapse *synapse, hc_offset offset) {
    const hc_oriented *base = &self->base;
    if (hc_is_at_centre(synapse))
        return synapse->post_feature == synapse->pre_feature && self->joins_itself == 0
                   ? 0
                   : agreement(self, synapse->pre_angle, synapse->post_angle);
    if (base->pre_orientations == 1 || base->post_orientations == 1)
        return 1;
    float across = offset.across + (base->flanks > 1 ? base->flank_shift : -base->flank_shift);
    float tangent = fmodf(synapse->pre_angle + 2 * atan2f(across, offset.along) + 2 * HC_PI, HC_PI);
    return agreement(self, tangent < 0 ? tangent + HC_PI : tangent, synapse->post_angle);
}

static float weight_of(const hc_oriented *self, const hc_synapse *synapse) {
    hc_offset offset = hc_offset_at(synapse, synapse->pre_angle);
    float flanks = hc_sum_of_flanks(self, offset, 0);
    return flanks == 0 ? 0 : flanks * cocircularity((const cocirc_weight *)self, synapse, offset);
}

const hc_oriented_type hc_cocirc_weight = {
    .base.method.type = {"CoCircWeight", HC_INIT_WEIGHTS,
                         "Joins orientations that lie on a common circle.", sizeof(cocirc_weight),
                         .params = params},
    .base.method.check = check,
    HC_ORIENTED_BY(weight_of),
};
