// Reads NumPy's .npy files of any number type, byte order and axis order, and writes float32.
#ifndef HC_IO_NPY_H
#define HC_IO_NPY_H

#include "base/tensor.h"
#include "io/content.h"
#include "io/numbers.h"
#include "io/writer.h"
#include "mpi/comm.h"

enum { HC_NPY_MOST_AXES = 8 };

typedef struct {
    int axes;
    int64_t size[HC_NPY_MOST_AXES];
} hc_npy_shape;

// A box within an array.
typedef struct {
    hc_npy_shape shape;
    int64_t first[HC_NPY_MOST_AXES];
} hc_slab;

typedef struct {
    char text[24 * HC_NPY_MOST_AXES];
} hc_npy_shape_text;

// As Python prints a tuple.
hc_npy_shape_text hc_npy_format_shape(hc_npy_shape shape);
int64_t hc_npy_count(hc_npy_shape shape);
// Copies an array in C order to a place where neighbours along each axis are `steps` values apart.
void hc_transpose(const char *from, hc_npy_shape shape, int value_size, const int64_t *steps,
                  char *to);

// The last `axes` axes: (), (nf), (ny, nx), (ny, nx, nf) or (nz, ny, nx, nf).
hc_shape hc_npy_trailing_shape(hc_npy_shape array, int axes);

// Collective: rank 0 reads a file that matches this shape, and all ranks get its values in C order.
bool hc_npy_load(hc_comm comm, const char *path, hc_npy_shape shape, float *values);
// Writes float32 in C order, under a temporary name first.
bool hc_npy_save(const char *path, hc_npy_shape shape, const float *values);
// Writes the header of a float32 array, whose values the caller then writes in C order.
void hc_npy_write_header(hc_writer *writer, hc_npy_shape shape);

typedef struct {
    unsigned char bytes[320]; // a multiple of 64 that holds any shape
} hc_npy_header;

// NumPy's name for a type, without the byte order.
const char *hc_npy_type_code(hc_data_type type);
// The same header for any type of NumPy's, such as "<i8".
hc_npy_header hc_npy_header_for(const char *type, hc_npy_shape shape);

typedef struct {
    hc_content content;
    hc_npy_shape shape;
    hc_data_type type;
    bool big_endian, fortran_order;
    int64_t data_start;
    hc_buffer chunk, reversed;
} hc_npy_reader;

// Checks that the file holds all that its header promises. Close it even if this fails.
bool hc_npy_open(hc_npy_reader *reader, const char *path);
// The same for a reader whose content has been opened, and the last part of that alone.
bool hc_npy_read_header(hc_npy_reader *reader);
bool hc_npy_check_length(const hc_npy_reader *reader);
void hc_npy_close(hc_npy_reader *reader);
// Shapes match if they differ only in axes of length 1. A first axis of HC_NPY_ANY_SIZE in `wanted`
// matches any length.
enum { HC_NPY_ANY_SIZE = -1 };
bool hc_npy_has_shape(const hc_npy_reader *reader, hc_npy_shape wanted);
// Refuses a file that does not match. Otherwise `wanted`, with the length of its first axis filled
// in, becomes the reader's shape.
bool hc_npy_match_shape(hc_npy_reader *reader, hc_npy_shape wanted);
// Reads it in C order, and in this machine's byte order.
bool hc_npy_read_slab(hc_npy_reader *reader, const hc_slab *slab, char *bytes);
// Reads one index of the first axis into `memory`, in C order.
bool hc_npy_read_sample(hc_npy_reader *reader, int64_t index, hc_buffer *memory,
                        hc_numbers *sample);

#endif
