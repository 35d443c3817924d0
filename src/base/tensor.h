// Shapes and tensors. The order in memory is batch, z, y, x, feature; a flat layer has nz = 1.
#ifndef HC_BASE_TENSOR_H
#define HC_BASE_TENSOR_H

#include "base/memory.h"

enum { HC_Z, HC_Y, HC_X, HC_AXES };

static inline char hc_axis_letter(int axis) {
    return "zyx"[axis];
}

static inline char hc_axis_capital(int axis) {
    return "ZYX"[axis];
}

// Floats after a tensor's last one that may be read, so that a kernel can load a whole vector.
enum { HC_TENSOR_SLACK = 16 };

typedef struct {
    int nb;
    union {
        struct {
            int nz, ny, nx;
        };
        int extent[HC_AXES];
    };
    int nf;
} hc_shape;

// A position or a width on each spatial axis.
typedef union {
    struct {
        int z, y, x;
    };
    int at[HC_AXES];
} hc_point;

// The indices from `first` up to, but not including, `end`.
typedef struct {
    int first, end;
} hc_span;

// A part of a tensor or of a whole layer.
typedef struct {
    int first_element;
    hc_point origin;
    hc_shape shape;
} hc_box;

static inline int hc_end_element(hc_box box) {
    return box.first_element + box.shape.nb;
}

// False if they have nothing in common.
bool hc_box_intersect(hc_box a, hc_box b, hc_box *common);
// The first pixel of row number `index` of a box.
hc_point hc_start_of_row(hc_box box, int64_t index);
// Takes the first run of a range of cells that lies within one row of `width`, and returns the row.
int64_t hc_take_run(int64_t *first, int64_t end, int width, hc_span *run);

static inline hc_point hc_point_minus(hc_point a, hc_point b) {
    return (hc_point){.z = a.z - b.z, .y = a.y - b.y, .x = a.x - b.x};
}

static inline bool hc_box_contains(hc_box box, hc_point at) {
    for (int a = 0; a < HC_AXES; a++)
        if (at.at[a] < box.origin.at[a] || at.at[a] >= box.origin.at[a] + box.shape.extent[a])
            return false;
    return true;
}

static inline hc_point hc_extent_of(hc_shape shape) {
    return (hc_point){.z = shape.nz, .y = shape.ny, .x = shape.nx};
}

// The number of values in one batch element, and in all.
int64_t hc_element_size(hc_shape shape);
int64_t hc_shape_size(hc_shape shape);
bool hc_same_element_shape(hc_shape a, hc_shape b);
hc_shape hc_shape_with_halo(hc_shape shape, hc_point halo);

// The pixels of one batch element.
static inline int64_t hc_pixel_count(hc_shape shape) {
    return hc_element_size(shape) / shape.nf;
}

// Whether it has more than one pixel, and so is no mere vector of features.
static inline bool hc_has_pixels(hc_shape shape) {
    return hc_element_size(shape) > shape.nf;
}

static inline bool hc_box_is_empty(hc_box box) {
    return hc_shape_size(box.shape) == 0;
}

typedef struct {
    char text[80];
} hc_shape_text;

// "nx x ny x nf", with nz before nf for a volume.
hc_shape_text hc_format_shape(hc_shape shape);
// For a message that compares two shapes. It names nz if that differs, since flat shapes hide it.
hc_shape_text hc_format_shape_against(hc_shape shape, hc_shape other);

// Values with a halo around each batch element. Code asks for the data each time that it needs
// them, and says whether it writes: that is where an accelerator's memory can attach.
typedef struct {
    hc_shape shape;
    hc_point halo;
    int64_t stride_b, stride_z, stride_y;
    float *origin;
} hc_tensor;

// A tensor that has no values yet. The second gives the floats that it needs, and the third lays it
// into such memory.
hc_tensor hc_tensor_layout(hc_shape shape, hc_point halo);
int64_t hc_tensor_capacity(const hc_tensor *tensor);
void hc_tensor_place(hc_tensor *tensor, float *memory);
// The values start as zeros.
bool hc_tensor_create(hc_tensor *tensor, hc_pool *pool, hc_shape shape, hc_point halo);

// Both return the first value inside the halo; positions in the halo have negative coordinates.
static inline const float *hc_tensor_read(const hc_tensor *tensor) {
    return tensor->origin;
}

static inline float *hc_tensor_write(hc_tensor *tensor) {
    return tensor->origin;
}

static inline int64_t hc_tensor_offset(const hc_tensor *tensor, int b, int z, int y, int x) {
    return b * tensor->stride_b + z * tensor->stride_z + y * tensor->stride_y +
           (int64_t)x * tensor->shape.nf;
}

// The offset of a pixel, in global coordinates, within a tensor that holds the box `held`.
static inline int64_t hc_offset_in_box(const hc_tensor *tensor, hc_box held, int element,
                                       hc_point at) {
    at = hc_point_minus(at, held.origin);
    return hc_tensor_offset(tensor, element - held.first_element, at.z, at.y, at.x);
}

// The features of one pixel.
static inline const float *hc_read_at(const hc_tensor *tensor, int element, hc_point at) {
    return hc_tensor_read(tensor) + hc_tensor_offset(tensor, element, at.z, at.y, at.x);
}

static inline float *hc_write_at(hc_tensor *tensor, int element, hc_point at) {
    return hc_tensor_write(tensor) + hc_tensor_offset(tensor, element, at.z, at.y, at.x);
}

// A view of one batch element.
static inline hc_tensor hc_element_of(const hc_tensor *tensor, int element) {
    hc_tensor view = *tensor;
    view.origin += element * view.stride_b;
    view.shape.nb = 1;
    return view;
}

void hc_fill(float *values, int64_t count, float value);
// Copies a box of `from` to the same pixels of `to`, in the batch elements from `element` on.
void hc_copy_box(const hc_tensor *from, hc_box box, hc_tensor *to, int element);

// Plain arrays of floats, each a batch element that starts a cache line.
bool hc_arrays_create(hc_tensor *tensor, hc_pool *pool, int arrays, int64_t length);

static inline float *hc_array_at(const hc_tensor *arrays, int index) {
    hc_tensor view = *arrays;
    return hc_tensor_write(&view) + index * view.stride_b;
}

#endif
