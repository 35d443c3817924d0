// The frames of a PVP file, dense or sparse, and the first frame of each PVP file in a list.
#include "column/interface/departure.h"
#include "io/pvp/reader.h"
#include "io/source/source.h"

enum { QUICK_FRAME_VALUES = 1 << 14 };

// A tall flat file will do, since other programs do not note the depth.
static bool check_volume(const hc_pvp_reader *reader, hc_shape wanted) {
    hc_shape file = hc_pvp_volume_shape(reader);
    return (file.nx == wanted.nx && reader->shape.ny == (int64_t)wanted.ny * wanted.nz &&
            (file.nz == 1 || file.nz == wanted.nz)) ||
           hc_fail("%s is %s, but the layer is %s, and a volume must fit exactly",
                   reader->file.path.text, hc_format_shape_against(file, wanted).text,
                   hc_format_shape_against(wanted, file).text);
}

static bool open_file(hc_pvp_reader *reader, const char *name, hc_shape wanted) {
    hc_path path = hc_path_expand(name);
    hc_pvp_close(reader);
    if (!hc_pvp_open(reader, path.text, HC_PVP_LAYERS))
        return false;
    if (reader->shape.nb == 0)
        return hc_fail("%s is empty: it has no frames to show", path.text);
    if (reader->shape.nf != wanted.nf)
        return hc_fail("%s has %d features, but nf is %d", path.text, reader->shape.nf, wanted.nf);
    return wanted.nz <= 1 || check_volume(reader, wanted);
}

static bool count_frames(hc_source *source, const hc_selection *selection) {
    hc_pvp_reader *reader = source->state;
    if (!open_file(reader, source->path, selection->shape))
        return false;
    source->count = reader->shape.nb;
    source->is_quick = hc_element_size(reader->shape) < QUICK_FRAME_VALUES;
    return true;
}

static bool read_frame(hc_source *source, int64_t index, const hc_selection *selection,
                       hc_sample *sample) {
    hc_pvp_reader *reader = source->state;
    hc_image frame = hc_sample_image(sample);
    if (!hc_image_set_size(&frame, reader->shape.nx, reader->shape.ny, reader->shape.nf))
        return false;
    if (reader->header.file_type == HC_PVP_DENSE && reader->header.data_type != HC_PVP_FLOAT)
        frame.departure = HC_DEPARTS_BY_PVP_TYPE;
    hc_sample_set_image(sample, frame);
    sample->shape.nz =
        selection->shape.nx > 0 ? selection->shape.nz : hc_pvp_volume_shape(reader).nz;
    sample->shape.ny /= sample->shape.nz;
    return hc_pvp_read_values(reader, (int)index, 0, reader->size, hc_pixel(&frame, 0, 0));
}

static bool read_listed(hc_source *source, int64_t index, const hc_selection *selection,
                        hc_sample *sample) {
    return open_file(source->state, hc_sample_name(source, index), selection->shape) &&
           read_frame(source, 0, selection, sample);
}

static void close_file(hc_source *source) {
    hc_pvp_close(source->state);
}

static const char *const extensions[] = {".pvp", NULL};

const hc_format hc_pvp_format = {
    extensions,           HC_ONE_FILE,        .state_size = sizeof(hc_pvp_reader),
    .open = count_frames, .read = read_frame, .close = close_file};

const hc_format hc_pvp_list_format = {extensions,
                                      HC_LIST_ONLY,
                                      .has_one_sample_per_file = true,
                                      .state_size = sizeof(hc_pvp_reader),
                                      .read = read_listed,
                                      .close = close_file};
