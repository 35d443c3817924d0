#include "io/pvp/layer.h"
#include "layers/input/input.h"

typedef struct {
    hc_input_layer input;
    hc_pvp_reader reader;
} pvp_layer;

static bool open_file(hc_input_layer *input, const char *path, int *frames) {
    hc_pvp_reader *reader = &((pvp_layer *)input)->reader;
    if (!hc_pvp_open(reader, path))
        return false;
    *frames = reader->shape.nb;
    int features = input->layer.domain.shape.nf;
    return reader->shape.nf == features ||
           hc_fail("%s has %d features, but nf is %d", path, reader->shape.nf, features);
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
                       sizeof(pvp_layer), hc_input_params, hc_input_resolve, hc_input_allocate,
                       hc_input_initialize, hc_input_restore, release},
              .load = hc_input_load},
    .open = open_file,
    .read = read_frame,
};
