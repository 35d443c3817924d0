#include "layers/input/frames/frame_layer.h"

static bool resolve(hc_object *object) {
    int features = ((hc_layer *)object)->domain.shape.nf;
    int depth = ((hc_layer *)object)->domain.shape.nz;
    if (depth > 1)
        return hc_fail_at(object, "nzScale",
                          "the layer has nz = %d, but an ImageLayer is flat; show a volume with an "
                          "NpyLayer, a TFRecordLayer or a PvpLayer",
                          depth);
    if (features > 4)
        return hc_fail_at(
            object, "nf",
            "nf is %d, but a picture gives 1 (grey), 2 (grey and alpha), 3 (RGB) or 4 "
            "(RGBA) features",
            features);
    return hc_frame_layer_resolve(object);
}

const hc_input_type hc_image_layer = HC_FRAME_LAYER_TYPE(
    "ImageLayer", "Shows a picture (PNG, JPEG, PNM or BMP), or those in a folder or a .txt list.",
    resolve, hc_picture_format);
