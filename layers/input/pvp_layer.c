#include "io/pvp/layer.h"
#include "layers/input/input.h"

typedef struct {
    hc_input_layer input;
    hc_pvp_reader reader;
} pvp_layer;

static bool resolve(hc_object *object) {
    static const char *const flat_only[] = {"offsetX", "offsetY", "autoResizeFlag",
                                            "jitterChangeInterval", "useInputBCflag"};
    int depth = ((hc_layer *)object)->domain.shape.nz;
    for (int i = 0; depth > 1 && i < HC_COUNT(flat_only); i++)
        if (hc_bound_number(hc_find_binding(object, flat_only[i])) != 0)
            return hc_fail_at(object, flat_only[i],
                              "%s is for flat layers, but this one has nz = %d", flat_only[i],
                              depth);
    return hc_input_resolve(object);
}

// A tall flat file will do, since other programs do not note the depth.
static bool check_volume(const hc_pvp_reader *reader, hc_shape layer) {
    hc_shape file = hc_pvp_volume_shape(reader);
    return (file.nx == layer.nx && reader->shape.ny == (int64_t)layer.ny * layer.nz &&
            (file.nz == 1 || file.nz == layer.nz)) ||
           hc_fail("%s is %s, but the layer is %s, and a volume must fit exactly",
                   reader->file.path.text, hc_format_shape(file).text, hc_format_shape(layer).text);
}

static bool open_file(hc_input_layer *input, const char *path, int *frames) {
    hc_pvp_reader *reader = &((pvp_layer *)input)->reader;
    if (!hc_pvp_open(reader, path))
        return false;
    *frames = reader->shape.nb;
    hc_shape layer = input->layer.domain.shape;
    if (reader->shape.nf != layer.nf)
        return hc_fail("%s has %d features, but nf is %d", path, reader->shape.nf, layer.nf);
    return layer.nz == 1 || check_volume(reader, layer);
}

static bool read_frame(hc_input_layer *input, int index, hc_image *frame) {
    hc_pvp_reader *reader = &((pvp_layer *)input)->reader;
    return hc_image_set_size(frame, reader->shape.nx, reader->shape.ny, reader->shape.nf) &&
           hc_pvp_read_frame(reader, index, hc_pixel(frame, 0, 0));
}

static void release(hc_object *object) {
    hc_pvp_close(&((pvp_layer *)object)->reader);
    hc_input_release(object);
}

const hc_input_type hc_pvp_layer = {
    .layer = {.type = {"PvpLayer", HC_LAYER, "Shows the frames of a dense or sparse PVP file.",
                       sizeof(pvp_layer), hc_input_params, resolve, hc_input_allocate,
                       hc_input_initialize, hc_input_restore, release},
              .load = hc_input_load},
    .open = open_file,
    .read = read_frame,
};
