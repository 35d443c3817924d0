#include "io/source/arrays.h"

static bool open_array(const hc_source *source, const char *name, const char *key,
                       hc_array_file *array) {
    const hc_lent_samples *lent = source->lent;
    if (!lent)
        return source->format->open_array(array, hc_path_expand(name).text, key);
    array->stored = (hc_npy_reader){
        {.file.path = hc_path_format("%s", name), .memory = lent->bytes, .size = INT64_MAX},
        lent->shape,
        lent->type};
    return true;
}

static bool turn_to(hc_source *source, int64_t index, const hc_selection *selection) {
    hc_array_source *self = source->state;
    hc_array_file *array = &self->array;
    const char *name = source->is_listed ? source->files.items[index] : source->path;
    if (self->name == name && !source->lent) // a lender may have put another array in its place
        return true;
    self->name = NULL;
    hc_array_close(array);
    if (!open_array(source, name, selection->key, array))
        return false;
    hc_array_role role = array->is_volume    ? HC_ONE_VOLUME
                         : source->is_listed ? HC_ONE_SAMPLE
                                             : HC_MANY_SAMPLES;
    if (!hc_find_axes(hc_array_name(array).text, array->stored.shape, selection, role, &self->axes))
        return false;
    self->name = name;
    return true;
}

bool hc_arrays_open(hc_source *source, const hc_selection *selection) {
    const hc_array_source *self = source->state;
    if (source->is_listed) {
        for (int64_t i = 0; selection->checks_files && i < source->count; i++)
            if (!turn_to(source, i, selection))
                return false;
        return true;
    }
    if (!turn_to(source, 0, selection))
        return false;
    source->count = self->axes.count;
    source->per_file = self->array.is_volume;
    return true;
}

bool hc_arrays_shape(hc_source *source, int64_t index, const hc_selection *selection,
                     hc_shape *shape) {
    bool ok = turn_to(source, index, selection);
    *shape = ((const hc_array_source *)source->state)->axes.shape;
    return ok;
}

static void narrow(hc_slab *slab, int axis, int64_t first, int64_t count) {
    if (axis >= 0) {
        slab->first[axis] = first;
        slab->shape.size[axis] = count;
    }
}

static bool read_box(hc_array_source *self, int64_t index, hc_sample *sample) {
    const hc_axes *axes = &self->axes;
    hc_slab slab = {self->array.stored.shape};
    narrow(&slab, axes->samples, index, 1);
    bool is_transposed = false;
    for (int a = 0; a < HC_AXES; a++) {
        narrow(&slab, axes->spatial[a], sample->origin.at[a], sample->shape.extent[a]);
        is_transposed |= axes->features >= 0 && axes->features < axes->spatial[a];
    }
    int size = hc_data_size(self->array.stored.type);
    int64_t count = hc_npy_count(slab.shape), features = sample->shape.nf;
    hc_buffer *read = is_transposed ? &self->untransposed : &sample->stored;
    if (!hc_buffer_resize(&sample->stored, count, (size_t)size) ||
        !hc_buffer_resize(read, count, (size_t)size) ||
        !hc_array_read(&self->array, &slab, read->data))
        return false;
    if (is_transposed)
        hc_transpose(read->data, (hc_npy_shape){2, {features, count / features}}, size,
                     (const int64_t[]){1, features}, sample->stored.data);
    sample->numbers = (hc_numbers){self->array.stored.type, sample->stored.data, count};
    return true;
}

static bool scale(const hc_array_file *array, hc_sample *sample) {
    if (!hc_buffer_resize(&sample->floats, sample->numbers.count, sizeof(float)))
        return false;
    hc_numbers_scale(sample->numbers, array->slope, array->intercept, (float *)sample->floats.data);
    sample->numbers = (hc_numbers){HC_F32, sample->floats.data, sample->numbers.count};
    return true;
}

bool hc_arrays_read(hc_source *source, int64_t index, const hc_selection *selection,
                    hc_sample *sample) {
    hc_array_source *self = source->state;
    if (!turn_to(source, index, selection))
        return false;
    bool is_part = selection->part.nx > 0;
    sample->origin = is_part ? selection->part_origin : (hc_point){.x = 0};
    sample->shape = self->axes.shape;
    for (int a = 0; is_part && a < HC_AXES; a++)
        sample->shape.extent[a] = selection->part.extent[a];
    if (read_box(self, index, sample))
        return self->array.slope == 0 || scale(&self->array, sample);
    self->name = NULL; // so that another try finds a file that has been replaced
    return false;
}

void hc_arrays_close(hc_source *source) {
    hc_array_source *self = source->state;
    hc_array_close(&self->array);
    hc_buffer_free(&self->untransposed);
}
