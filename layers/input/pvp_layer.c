// PvpLayer and PvpListLayer.
#include "io/output/claims.h"
#include "io/pvp/layer.h"
#include "layers/input/input.h"
#include "layers/input/list.h"

// Fewer values than this are read sooner than a thread is woken.
enum { SMALL_FRAME = 1 << 14 };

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

static bool open_file(hc_input_layer *input, const char *path) {
    hc_pvp_reader *reader = &((pvp_layer *)input)->reader;
    hc_pvp_close(reader);
    if (!hc_pvp_open(reader, path))
        return false;
    hc_shape layer = input->layer.domain.shape;
    if (reader->shape.nb == 0)
        return hc_fail("%s is empty: it has no frames to show", path);
    if (reader->shape.nf != layer.nf)
        return hc_fail("%s has %d features, but nf is %d", path, reader->shape.nf, layer.nf);
    return layer.nz == 1 || check_volume(reader, layer);
}

static bool open_frames(hc_input_layer *input, const char *path, int *frames) {
    const hc_pvp_reader *reader = &((pvp_layer *)input)->reader;
    if (!open_file(input, path))
        return false;
    *frames = reader->shape.nb;
    input->reads_ahead = hc_element_size(reader->shape) >= SMALL_FRAME;
    return true;
}

static bool read_frame(hc_input_layer *input, int index, hc_image *frame) {
    hc_pvp_reader *reader = &((pvp_layer *)input)->reader;
    if (!hc_image_set_size(frame, reader->shape.nx, reader->shape.ny, reader->shape.nf))
        return false;
    if (reader->header.file_type == HC_PVP_DENSE && reader->header.data_type != HC_PVP_FLOAT)
        frame->departure = "reads a PVP file of integers or bytes as floats";
    return hc_pvp_read_frame(reader, index, hc_pixel(frame, 0, 0));
}

static bool open_list(hc_input_layer *input, const char *path, int *frames) {
    bool ok = hc_read_list(path, "//", &input->layer.object.column->pool, &input->entries, NULL);
    HC_EACH (const char, name, input->entries)
        ok = ok && hc_check_unclaimed(input->layer.object.column, hc_path_expand(name).text);
    *frames = input->entries.count;
    return ok;
}

static bool read_listed(hc_input_layer *input, int index, hc_image *frame) {
    return open_file(input, hc_path_expand(hc_input_file_name(input, index)).text) &&
           read_frame(input, 0, frame);
}

static void release(hc_object *object) {
    hc_input_release(object);
    hc_pvp_close(&((pvp_layer *)object)->reader);
}

#define STAGES                                                                                     \
    sizeof(pvp_layer), hc_input_params, resolve, hc_input_allocate, hc_input_initialize,           \
        hc_input_restore, release

const hc_input_type hc_pvp_layer = {
    .layer = {.type = {"PvpLayer", HC_LAYER, "Shows the frames of a dense or sparse PVP file.",
                       STAGES},
              .load = hc_input_load},
    .open = open_frames,
    .read = read_frame,
};

const hc_input_type hc_pvp_list_layer = {
    .layer = {.type = {"PvpListLayer", HC_LAYER,
                       "Shows the first frame of each PVP file that a text file lists.", STAGES},
              .load = hc_input_load},
    .open = open_list,
    .read = read_listed,
};
