#include "base/text.h"
#include "layers/input/input.h"
#include "layers/input/list.h"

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
    return hc_input_resolve(object);
}

static bool open_images(hc_input_layer *input, const char *path, int *frames) {
    bool is_list = hc_has_extension(path, ".txt");
    if (is_list &&
        !hc_read_list(path, NULL, &input->layer.object.column->pool, &input->entries, NULL))
        return false;
    *frames = is_list ? input->entries.count : 1;
    return true;
}

static bool read_image(hc_input_layer *input, int index, hc_image *frame) {
    const char *name = hc_input_file_name(input, index);
    return hc_image_read(hc_path_expand(name).text, input->layer.domain.shape.nf, frame);
}

const hc_input_type hc_image_layer = {
    .layer = {.type = {"ImageLayer", HC_LAYER,
                       "Shows a picture (PNG, JPEG, PNM or BMP), or those that a .txt file lists.",
                       sizeof(hc_input_layer), hc_input_params, resolve, hc_input_allocate,
                       hc_input_initialize, hc_input_restore, hc_input_release},
              .load = hc_input_load},
    .open = open_images,
    .read = read_image,
};
