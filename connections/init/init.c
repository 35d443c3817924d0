#include "connections/init/init.h"

#include "base/text.h"
#include "io/checkpoint/origins.h"
#include "io/weights/file.h"

const hc_param hc_weight_init_params[] = {
    {"initWeightsFile", HC_FIELD(hc_weight_init, file),
     .help = "a PVP or .npy file to read the weights from, whatever the type"},
    {"frameNumber", HC_FIELD(hc_weight_init, frame), .when = {"initWeightsFile", HC_SET},
     .help = "its frame; -1 is the last"},
    HC_END,
};

bool hc_read_weight_file(hc_conn *conn, hc_weights *weights, const char *file_param,
                         const char *frame_param) {
    hc_object *object = &conn->object;
    hc_path path = hc_path_expand(hc_bound_text(hc_find_binding(object, file_param)));
    int frame = frame_param ? (int)hc_bound_number(hc_find_binding(object, frame_param)) : 0;
    int frames;
    if (!hc_load_weights(object->column->grid.all, path.text, frame, weights, &frames))
        return hc_blame(object, file_param);
    if (frames > 1 && frame_param && !hc_is_given(object, frame_param))
        hc_warn_at(object, file_param,
                   "%s has several frames, and the first is taken, which in a run's output is from "
                   "before any learning; set %s = -1 for the last, or 0 for the first",
                   path.text, frame_param);
    return true;
}

bool hc_initialize_weights(hc_method *method, hc_conn *conn) {
    const hc_weight_init *init = (hc_weight_init *)method;
    if (hc_is_empty(init->file))
        return method->type->apply(method, &conn->object);
    return hc_is_superseded(conn->object.column, init->file) ||
           hc_read_weight_file(conn, conn->weights, "initWeightsFile", "frameNumber");
}
