// Pictures, one to a file. The selection's nf chooses grey or colour, with or without alpha.
#include "io/source/formats.h"

static bool read_picture(hc_source *source, int64_t index, const hc_selection *selection,
                         hc_sample *sample) {
    hc_image image = hc_sample_image(sample);
    bool ok = hc_image_read(hc_path_expand(hc_sample_name(source, index)).text, selection->shape.nf,
                            &image);
    hc_sample_set_image(sample, image);
    return ok;
}

const char *const hc_picture_extensions[] = {".png", ".jpg", ".jpeg", ".jpe", ".jfif",
                                             ".ppm", ".pgm", ".pnm",  ".bmp", NULL};

const hc_format hc_picture_format = {hc_picture_extensions, HC_FILE_FOLDER_OR_LIST,
                                     .has_one_sample_per_file = true, .is_always_finite = true,
                                     .read = read_picture};
