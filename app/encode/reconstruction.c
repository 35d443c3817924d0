#include "app/encode/reconstruction.h"

#include "base/log.h"
#include "column/interface/layer.h"
#include "io/pvp/writer.h"
#include "library/drawing/picture.h"

#include <string.h>

enum { COLOURS = 3 };

hc_reconstruction_kind hc_reconstruction_kind_of(const char *path) {
    return hc_array_kind_of(path) != HC_NO_ARRAY       ? HC_TO_ARRAY
           : hc_has_extension(path, ".pvp")            ? HC_TO_PVP
           : hc_format_takes(&hc_picture_format, path) ? HC_TO_PICTURE
                                                       : HC_TO_FOLDER;
}

static bool is_pnm(const char *path) {
    return hc_has_extension(path, ".pgm") || hc_has_extension(path, ".ppm") ||
           hc_has_extension(path, ".pnm");
}

static bool is_grey(hc_pixel_format stored, int features) {
    return stored.channels < COLOURS || features < COLOURS;
}

// Fewer than 8 bits are written as 8.
static int maximum_of(hc_pixel_format stored) {
    return hc_max(UINT8_MAX, stored.maximum);
}

void hc_round_like_picture(hc_tensor *values, hc_pixel_format stored) {
    hc_shape shape = values->shape;
    float maximum = (float)maximum_of(stored);
    for (hc_row row = {0}; row.y < shape.ny; row.y++) {
        float *pixel = hc_writable_row_in(values, &row);
        for (int x = 0; x < shape.nx; x++, pixel += shape.nf) {
            if (shape.nf >= COLOURS && stored.channels < COLOURS)
                hc_fill(pixel, COLOURS, (pixel[0] + pixel[1] + pixel[2]) / COLOURS);
            for (int f = 0; f < shape.nf; f++)
                pixel[f] = rintf(fminf(1, fmaxf(0, pixel[f])) * maximum) / maximum;
        }
    }
}

// Alpha is kept if both the picture and the dictionary have it.
static bool fill_raster(const hc_tensor *values, hc_pixel_format stored, bool as_pnm,
                        hc_raster *raster) {
    hc_shape shape = values->shape;
    int colours = is_grey(stored, shape.nf) ? 1 : COLOURS, maximum = maximum_of(stored);
    bool has_alpha = stored.channels % 2 == 0 && shape.nf % 2 == 0 && !as_pnm;
    if (!hc_raster_prepare(raster, shape.nx, shape.ny, colours + has_alpha,
                           as_pnm || maximum == UINT8_MAX ? maximum : UINT16_MAX))
        return false;
    for (hc_row row = {0}; row.y < shape.ny; row.y++) {
        const float *pixel = hc_row_in(values, &row);
        uint8_t *sample = hc_raster_row(raster, row.y);
        for (int x = 0; x < shape.nx; x++, pixel += shape.nf) {
            for (int c = 0; c < raster->channels; c++) {
                long level = lrintf(pixel[c < colours ? c : shape.nf - 1] * (float)raster->maximum);
                if (raster->maximum > UINT8_MAX)
                    *sample++ = (uint8_t)(level >> 8);
                *sample++ = (uint8_t)level;
            }
        }
    }
    return true;
}

static bool pack_picture(const hc_tensor *values, hc_pixel_format stored, bool as_pnm,
                         hc_buffer *bytes) {
    hc_raster raster = {0};
    bool ok = fill_raster(values, stored, as_pnm, &raster) &&
              (as_pnm ? hc_buffer_format(bytes, "P%d\n%d %d\n%d\n", raster.channels == 1 ? 5 : 6,
                                         raster.width, raster.height, raster.maximum) &&
                            hc_buffer_append(bytes, raster.samples.data, raster.samples.size)
                      : hc_encode_png(&raster, bytes));
    hc_buffer_free(&raster.samples);
    return ok;
}

bool hc_pack_reconstruction(const char *path, const char *sample_name, const hc_tensor *values,
                            hc_pixel_format stored, hc_buffer *bytes) {
    hc_reconstruction_kind kind = hc_reconstruction_kind_of(path);
    bytes->size = 0;
    if (kind == HC_TO_PICTURE || kind == HC_TO_FOLDER)
        return pack_picture(values, stored, is_pnm(kind == HC_TO_FOLDER ? sample_name : path),
                            bytes);
    hc_shape shape = values->shape;
    bool ok = true;
    for (hc_row row = {0}; row.z < shape.nz; row.z++)
        for (row.y = 0; ok && row.y < shape.ny; row.y++)
            ok = hc_buffer_append(bytes, hc_row_in(values, &row),
                                  (size_t)shape.nx * (size_t)shape.nf * sizeof(float));
    return ok;
}

// A picture keeps its name, but JPEG and BMP become PNG.
static hc_path picture_path(const hc_reconstructions *out, int64_t index) {
    if (hc_reconstruction_kind_of(out->path) == HC_TO_PICTURE)
        return hc_path_format("%s", out->path);
    const hc_source *source = &out->data->source;
    const char *name = hc_path_name(hc_sample_name(source, index)), *dot = strrchr(name, '.');
    bool keeps_ending = is_pnm(name) || hc_has_extension(name, ".png");
    int stem = (int)(dot && !keeps_ending ? (size_t)(dot - name) : strlen(name));
    int digits = snprintf(NULL, 0, "%lld", (long long)source->count - 1);
    hc_path number = hc_path_format("%0*lld-", digits, (long long)index);
    return hc_path_format("%s/%s%.*s%s", out->path, out->are_numbered ? number.text : "", stem,
                          name, keeps_ending ? "" : ".png");
}

static bool names_collide(const hc_reconstructions *out) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_index names = {0};
    for (int64_t i = 0; i < out->data->source.count; i++) {
        char *name = hc_pool_format(&pool, "%s", picture_path(out, i).text);
        if (!name || !hc_index_add(&pool, &names, name, name))
            break;
    }
    return names.count < out->data->source.count;
}

static bool open_pictures(hc_reconstructions *out, hc_outputs *outputs) {
    const hc_source *source = &out->data->source;
    bool is_one = hc_reconstruction_kind_of(out->path) == HC_TO_PICTURE;
    if (!hc_holds_pictures(out->data))
        return hc_fail("%s holds no pictures, so --reconstruct must name a .npy or .pvp file",
                       source->path);
    if (is_one && source->count > 1)
        return hc_fail("%s holds %lld pictures, so --reconstruct must name a folder", source->path,
                       (long long)source->count);
    if (is_one && !is_pnm(out->path) && !hc_has_extension(out->path, ".png"))
        return hc_fail("--reconstruct is %s, but pictures are written as PNG or PNM", out->path);
    out->are_numbered = names_collide(out);
    if (out->are_numbered)
        hc_info("Some pictures share a name, so each reconstruction's name starts with its index.");
    bool ok = !hc_error_pending();
    for (int64_t i = 0; ok && i < source->count; i++)
        ok = hc_outputs_add(outputs, picture_path(out, i).text);
    return ok;
}

static bool open_array(hc_reconstructions *out, hc_shape shape) {
    const hc_data *data = out->data;
    int64_t count = data->source.count;
    hc_array_plan plan = {
        shape,      count, HC_F32, data->selection.channels_first, hc_sample_name(&data->source, 0),
        data->array};
    return hc_array_writer_create(&out->array, hc_temporary_output(out->path).text, plan);
}

bool hc_reconstructions_open(hc_reconstructions *out, hc_shape shape, hc_outputs *outputs) {
    hc_reconstruction_kind kind = hc_reconstruction_kind_of(out->path);
    if (kind == HC_TO_PICTURE || kind == HC_TO_FOLDER)
        return open_pictures(out, outputs);
    if (shape.nx == 0)
        return hc_fail(
            "the samples of %s differ in size, so %s cannot hold their reconstructions%s",
            out->data->source.path, out->path,
            hc_holds_pictures(out->data) ? "; name a folder" : "");
    if (!hc_outputs_add(outputs, out->path))
        return false;
    if (kind == HC_TO_ARRAY)
        return open_array(out, shape);
    if (!hc_writer_create(&out->file, hc_temporary_output(out->path).text, false))
        return false;
    hc_pvp_header header = hc_pvp_layer_header(shape, false, (int)out->data->source.count);
    hc_write(&out->file, &header, sizeof header);
    return hc_pvp_check_shape(shape, false);
}

bool hc_reconstructions_append(hc_reconstructions *out, int64_t index, const hc_buffer *bytes) {
    if (out->array.kind != HC_NO_ARRAY)
        return hc_array_writer_append(&out->array, (const float *)bytes->data,
                                      hc_data_name(out->data, index).text);
    if (!out->file.file.is_open)
        return hc_file_write_all(hc_temporary_output(picture_path(out, index).text).text,
                                 bytes->data, bytes->size);
    hc_pvp_begin_frame(&out->file, (double)index, false);
    hc_write(&out->file, bytes->data, bytes->size);
    return !hc_error_pending();
}

bool hc_reconstructions_close(hc_reconstructions *out) {
    hc_array_writer_close(&out->array);
    return hc_writer_close(&out->file);
}
