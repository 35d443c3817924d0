#include "connections/init/oriented.h"

static bool is_outside_bowtie(const hc_oriented *self, hc_offset offset) {
    float angle = fabsf(atan2f(offset.along, offset.across));
    return self->has_bowtie && angle > self->bowtie_angle && angle < HC_PI - self->bowtie_angle;
}

static float weight_of(const hc_oriented *self, const hc_synapse *synapse) {
    const hc_conn *conn = synapse->patch->conn;
    hc_offset offset = hc_offset_at(synapse, synapse->post_angle);
    bool colours_differ = synapse->post_feature / self->post_orientations !=
                          synapse->pre_feature / self->pre_orientations;
    bool is_onto_itself = conn->pre == conn->post &&
                          synapse->post_feature == synapse->pre_feature && hc_is_at_centre(synapse);
    if (colours_differ || is_onto_itself || is_outside_bowtie(self, offset))
        return 0;
    return self->strength * hc_sum_of_flanks(self, offset, self->smallest_radius);
}

const hc_oriented_type hc_gauss2d_weight = {
    .base.method.type = {"Gauss2DWeight", HC_INIT_WEIGHTS,
                         "Gaussians that lie along each post feature's orientation.",
                         sizeof(hc_oriented), .params = hc_oriented_params},
    .base.method.check = hc_oriented_check,
    HC_ORIENTED_BY(weight_of),
};
