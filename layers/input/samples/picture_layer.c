#include "layers/input/frames/framing.h"
#include "layers/input/samples/sample_layer.h"

enum { MOST_CHANNELS = 4 };

typedef struct {
    hc_image whole;
    hc_framing framing;
} picture_source;

static bool read_fitted(hc_source *source, int64_t index, const hc_selection *selection,
                        hc_sample *sample) {
    picture_source *self = source->state;
    hc_shape shape = selection->shape;
    hc_image fitted = hc_sample_image(sample);
    bool ok =
        hc_image_read(hc_path_expand(hc_sample_name(source, index)).text, shape.nf, &self->whole) &&
        hc_image_set_size(&fitted, shape.nx, shape.ny, shape.nf) &&
        hc_fill_with_frame(&self->framing, &self->whole, &fitted);
    hc_sample_set_image(sample, fitted);
    return ok;
}

static void close_pictures(hc_source *source) {
    picture_source *self = source->state;
    hc_buffer_free(&self->whole.memory);
    hc_buffer_free(&self->framing.resized.memory);
}

static const hc_format fitted_pictures = {hc_picture_extensions,
                                          HC_FILE_FOLDER_OR_LIST,
                                          .has_one_sample_per_file = true,
                                          .is_always_finite = true,
                                          .state_size = sizeof(picture_source),
                                          .read = read_fitted,
                                          .close = close_pictures};

static bool resolve(hc_object *object) {
    hc_shape shape = ((hc_layer *)object)->domain.shape;
    if (shape.nz > 1 || shape.nf > MOST_CHANNELS)
        return hc_fail_at(object, NULL,
                          "the layer has nz = %d and nf = %d, but a PictureLayer is flat and has 1 "
                          "to %d features",
                          shape.nz, shape.nf, MOST_CHANNELS);
    return hc_sample_layer_resolve(object);
}

static const hc_param params[] = {
    HC_INCLUDE(hc_sample_params),
    HC_INCLUDE(hc_layer_output_params),
    HC_END,
};

const hc_input_type hc_picture_layer = {
    .layer = {.type = {"PictureLayer", HC_LAYER,
                       "Shows a folder or .txt list of pictures in epochs, each scaled to fill the "
                       "layer.",
                       sizeof(hc_sample_layer), params, resolve, hc_sample_layer_allocate,
                       hc_sample_layer_initialize, hc_sample_layer_restore, hc_input_release},
              .load = hc_input_load},
    .format = &fitted_pictures,
    .policy = &hc_sample_policy};
