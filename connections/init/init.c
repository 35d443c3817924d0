#include "connections/init/init.h"

#include "base/text.h"
#include "io/pvp/weights.h"

const hc_param hc_weight_init_params[] = {
    {"initWeightsFile", HC_FIELD(hc_weight_init, file),
     .help = "a PVP file to read the weights from, whatever the type"},
    {"frameNumber", HC_FIELD(hc_weight_init, frame), .when = {"initWeightsFile", HC_SET},
     .help = "its frame; -1 is the last"},
    HC_END,
};

bool hc_initialize_weights(hc_method *method, hc_conn *conn) {
    const hc_weight_init *init = (hc_weight_init *)method;
    if (hc_is_empty(init->file))
        return method->type->apply(method, &conn->object);
    return hc_pvp_load_weights(conn->object.column->grid.all, hc_path_expand(init->file).text,
                               init->frame, conn->weights) ||
           hc_blame(&conn->object, "initWeightsFile");
}
