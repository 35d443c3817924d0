#include "base/tensor.h"

#include "base/error.h"

#include <stdio.h>
#include <string.h>

hc_point hc_start_of_row(hc_box box, int64_t index) {
    return (hc_point){.z = box.origin.z + (int)(index / box.shape.ny),
                      .y = box.origin.y + (int)(index % box.shape.ny),
                      .x = box.origin.x};
}

int64_t hc_take_run(int64_t *first, int64_t end, int width, hc_span *run) {
    int64_t row = *first / width;
    *run = (hc_span){(int)(*first % width), (int)hc_min64(width, end - row * width)};
    *first += run->end - run->first;
    return row;
}

static bool overlap(int a, int a_count, int b, int b_count, int *first, int *count) {
    *first = hc_max(a, b);
    *count = hc_min(a + a_count, b + b_count) - *first;
    return *count > 0;
}

bool hc_box_intersect(hc_box a, hc_box b, hc_box *common) {
    common->shape.nf = a.shape.nf;
    for (int axis = 0; axis < HC_AXES; axis++)
        if (!overlap(a.origin.at[axis], a.shape.extent[axis], b.origin.at[axis],
                     b.shape.extent[axis], &common->origin.at[axis], &common->shape.extent[axis]))
            return false;
    return overlap(a.first_element, a.shape.nb, b.first_element, b.shape.nb, &common->first_element,
                   &common->shape.nb);
}

int64_t hc_element_size(hc_shape shape) {
    return hc_product(hc_product(shape.nz, shape.ny), hc_product(shape.nx, shape.nf));
}

int64_t hc_shape_size(hc_shape shape) {
    return hc_product(shape.nb, hc_element_size(shape));
}

bool hc_same_element_shape(hc_shape a, hc_shape b) {
    return a.nz == b.nz && a.ny == b.ny && a.nx == b.nx && a.nf == b.nf;
}

hc_shape hc_shape_with_halo(hc_shape shape, hc_point halo) {
    for (int axis = 0; axis < HC_AXES; axis++)
        shape.extent[axis] += 2 * halo.at[axis];
    return shape;
}

hc_shape_text hc_format_shape(hc_shape shape) {
    hc_shape_text out;
    if (shape.nz == 1)
        snprintf(out.text, sizeof out.text, "%d x %d x %d", shape.nx, shape.ny, shape.nf);
    else
        snprintf(out.text, sizeof out.text, "%d x %d x %d x %d", shape.nx, shape.ny, shape.nz,
                 shape.nf);
    return out;
}

hc_shape_text hc_format_shape_against(hc_shape shape, hc_shape other) {
    hc_shape_text out = hc_format_shape(shape);
    size_t used = strlen(out.text);
    if (shape.nz != other.nz)
        snprintf(out.text + used, sizeof out.text - used, " (nz = %d)", shape.nz);
    return out;
}

hc_tensor hc_tensor_layout(hc_shape shape, hc_point halo) {
    hc_shape whole = hc_shape_with_halo(shape, halo);
    hc_tensor tensor = {.shape = shape, .halo = halo, .stride_y = (int64_t)whole.nx * whole.nf};
    tensor.stride_z = hc_product(tensor.stride_y, whole.ny);
    tensor.stride_b = hc_product(tensor.stride_z, whole.nz);
    return tensor;
}

int64_t hc_tensor_capacity(const hc_tensor *tensor) {
    int64_t count = hc_product(tensor->shape.nb, tensor->stride_b);
    return hc_min64(count, INT64_MAX - HC_TENSOR_SLACK) + HC_TENSOR_SLACK;
}

void hc_tensor_place(hc_tensor *tensor, float *memory) {
    hc_point halo = tensor->halo;
    tensor->origin = memory + hc_tensor_offset(tensor, 0, halo.z, halo.y, halo.x);
}

bool hc_tensor_create(hc_tensor *tensor, hc_pool *pool, hc_shape shape, hc_point halo) {
    hc_tensor layout = hc_tensor_layout(shape, halo);
    float *memory = hc_pool_alloc(pool, hc_tensor_capacity(&layout), sizeof *memory);
    if (!memory)
        return false;
    *tensor = layout;
    hc_tensor_place(tensor, memory);
    return true;
}

bool hc_arrays_create(hc_tensor *tensor, hc_pool *pool, int arrays, int64_t length) {
    int64_t lines = length / HC_TENSOR_SLACK + 1;
    if (lines > INT32_MAX)
        return hc_fail("%.4g values are too many for one array", (double)length);
    hc_shape shape = {.nb = arrays, .nz = 1, .ny = 1, .nx = (int)lines, .nf = HC_TENSOR_SLACK};
    return hc_tensor_create(tensor, pool, shape, (hc_point){.x = 0});
}

void hc_fill(float *values, int64_t count, float value) {
    for (int64_t i = 0; i < count; i++)
        values[i] = value;
}

void hc_copy_box(const hc_tensor *from, hc_box box, hc_tensor *to, int element) {
    for (int b = 0; b < box.shape.nb; b++) {
        for (int64_t row = 0; row < (int64_t)box.shape.nz * box.shape.ny; row++) {
            hc_point at = hc_start_of_row(box, row);
            memcpy(hc_write_at(to, element + b, at), hc_read_at(from, box.first_element + b, at),
                   (size_t)box.shape.nx * box.shape.nf * sizeof(float));
        }
    }
}
