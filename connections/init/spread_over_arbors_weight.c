#include "connections/init/oriented.h"

typedef struct {
    hc_oriented base;
    float value;
} spread_weight;

static const hc_param params[] = {
    HC_INCLUDE(hc_oriented_params),
    {"weightInit", HC_FIELD(spread_weight, value), .number = 1,
     .help = "the sum of a synapse over the arbors"},
    HC_END,
};

static float weight_of(const hc_oriented *self, const hc_synapse *synapse) {
    float value = ((const spread_weight *)self)->value;
    int arbors = synapse->patch->conn->arbors, arbor = synapse->patch->arbor;
    hc_offset offset = hc_offset_at(synapse, synapse->post_angle);
    if (offset.along * offset.along + offset.across * offset.across < 1e-4F)
        return value / (float)arbors;
    float turns = atan2f(offset.across, offset.along) / (2 * HC_PI);
    float sector = (turns < 0 ? turns + 1 : turns) * (float)arbors;
    float beyond = sector - floorf(sector);
    int nearest = (int)sector % arbors;
    if (arbor == nearest)
        return value * (1 - beyond);
    return arbor == (nearest + 1) % arbors ? value * beyond : 0;
}

const hc_oriented_type hc_spread_over_arbors_weight = {
    .base.method.type = {"SpreadOverArborsWeight", HC_INIT_WEIGHTS,
                         "Each arbor takes the synapses of one direction.", sizeof(spread_weight),
                         .params = params},
    .base.method.check = hc_oriented_check,
    HC_ORIENTED_BY(weight_of),
};
