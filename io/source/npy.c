// A .npy file whose first axis numbers the samples.
#include "io/npy.h"
#include "io/source/source.h"

typedef struct {
    hc_npy_reader reader;
    hc_shape shape; // of a sample
} npy_source;

// The axes between the samples and the features are x, or y and x, or z, y and x.
static hc_shape stored_shape(hc_npy_shape file, int features) {
    hc_shape shape = {.nb = 1, .nz = 1, .ny = 1, .nx = 1, .nf = features};
    int last = file.axes - 1;
    while (last > 0 && file.size[last] == 1 && (features > 1 || last > 4)) // spare axes
        last--;
    last -= last > 0 && file.size[last] == features;
    for (int axis = HC_X; axis >= HC_Z && last > 0; axis--, last--)
        shape.extent[axis] = (int)hc_min64(file.size[last], INT32_MAX);
    return shape;
}

static hc_npy_shape file_shape(hc_shape sample) {
    if (hc_element_size(sample) == sample.nf)
        return (hc_npy_shape){2, {HC_NPY_ANY_SIZE, sample.nf}};
    return (hc_npy_shape){5, {HC_NPY_ANY_SIZE, sample.nz, sample.ny, sample.nx, sample.nf}};
}

static bool settle_shape(hc_source *source, const hc_selection *selection) {
    npy_source *npy = source->state;
    hc_shape wanted = selection->shape;
    npy->shape = wanted.nx > 0 ? wanted : stored_shape(npy->reader.shape, wanted.nf);
    if (!hc_npy_match_shape(&npy->reader, file_shape(npy->shape)))
        return false;
    source->count = npy->reader.shape.size[0];
    return true;
}

static bool open_file(hc_source *source, const hc_selection *selection) {
    return hc_npy_open(&((npy_source *)source->state)->reader, hc_path_expand(source->path).text) &&
           settle_shape(source, selection);
}

// The rows that the part touches are one run of the file in each slice.
static bool read_rows(const npy_source *npy, int64_t index, const hc_selection *selection,
                      hc_sample *sample) {
    const hc_npy_reader *reader = &npy->reader;
    hc_shape whole = npy->shape, part = selection->part;
    hc_point origin = selection->part_origin;
    origin.x = 0;
    part.nx = whole.nx;
    int64_t row_bytes = (int64_t)whole.nx * whole.nf * hc_data_size(reader->type);
    int64_t run = part.ny * row_bytes;
    bool ok = hc_buffer_resize(&sample->stored, part.nz, (size_t)run);
    for (int z = 0; ok && z < part.nz; z++) {
        int64_t row = (index * whole.nz + origin.z + z) * whole.ny + origin.y;
        ok = hc_file_read(&reader->file, reader->data_start + row * row_bytes,
                          sample->stored.data + z * run, (size_t)run);
    }
    sample->origin = origin;
    sample->shape = part;
    sample->numbers = (hc_numbers){reader->type, sample->stored.data, hc_element_size(part)};
    return ok;
}

static bool read_sample(hc_source *source, int64_t index, const hc_selection *selection,
                        hc_sample *sample) {
    npy_source *npy = source->state;
    hc_shape part = selection->part;
    bool has_fewer_rows = part.nx > 0 && (part.nz < npy->shape.nz || part.ny < npy->shape.ny);
    if (has_fewer_rows && !npy->reader.fortran_order && !npy->reader.big_endian)
        return read_rows(npy, index, selection, sample);
    sample->origin = (hc_point){.x = 0};
    sample->shape = npy->shape;
    return hc_npy_read_sample(&npy->reader, index, &sample->stored, &sample->numbers);
}

static void close_file(hc_source *source) {
    hc_npy_close(&((npy_source *)source->state)->reader);
}

static const char *const extensions[] = {".npy", NULL};

const hc_format hc_npy_format = {
    extensions,        HC_ONE_FILE,         .state_size = sizeof(npy_source),
    .open = open_file, .read = read_sample, .close = close_file};

static bool open_memory(hc_source *source, const hc_selection *selection) {
    hc_npy_reader *reader = &((npy_source *)source->state)->reader;
    reader->file.path = hc_path_format("%s", source->path);
    reader->shape = source->lent->shape;
    return settle_shape(source, selection);
}

static bool read_memory(hc_source *source, int64_t index, const hc_selection *selection,
                        hc_sample *sample) {
    (void)selection;
    hc_data_type type = source->lent->type;
    sample->origin = (hc_point){.x = 0};
    sample->shape = ((npy_source *)source->state)->shape;
    int64_t count = hc_element_size(sample->shape);
    sample->numbers =
        (hc_numbers){type, source->lent->bytes + index * count * hc_data_size(type), count};
    return true;
}

// Nothing is read ahead of a step, so the lender may change the samples between steps.
void hc_source_borrow(hc_source *source, const hc_lent_samples *lent, const char *name) {
    static const hc_format memory = {
        .state_size = sizeof(npy_source), .open = open_memory, .read = read_memory};
    *source = (hc_source){&memory, name, .is_quick = true, .lent = lent};
}
