// PvpLayer and PvpListLayer.
#include "layers/input/frames/frame_layer.h"

static bool resolve(hc_object *object) {
    static const char *const flat_only[] = {"offsetX", "offsetY", "autoResizeFlag",
                                            "jitterChangeInterval", "useInputBCflag"};
    int depth = ((hc_layer *)object)->domain.shape.nz;
    for (int i = 0; depth > 1 && i < HC_COUNT(flat_only); i++)
        if (hc_bound_number(hc_find_binding(object, flat_only[i])) != 0)
            return hc_fail_at(object, flat_only[i],
                              "%s is for flat layers, but this one has nz = %d", flat_only[i],
                              depth);
    return hc_frame_layer_resolve(object);
}

const hc_input_type hc_pvp_layer = HC_FRAME_LAYER_TYPE(
    "PvpLayer", "Shows the frames of a dense or sparse PVP file.", resolve, hc_pvp_format);

const hc_input_type hc_pvp_list_layer = HC_FRAME_LAYER_TYPE(
    "PvpListLayer", "Shows the first frame of each PVP file that a text file lists.", resolve,
    hc_pvp_list_format);
