#include "io/arrays/nifti.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

enum { VERSIONS = 2, MOST_AXES = 7, LARGEST_HEADER = 540, EXTENSION_FLAG = 4, ALIGNED_SPACE = 2 };

// The fields that matter here, by their names in nifti1.h.
typedef struct {
    int version; // counted from 0
    double datatype, bitpix, dim[MOST_AXES + 1], pixdim[MOST_AXES + 1], vox_offset;
    double scl_slope, scl_inter, xyzt_units, qform_code, sform_code, quatern[6], srow[12];
} header;

static const struct {
    int32_t size, magic_at, magic_size;
    const char *magic;
} versions[VERSIONS] = {{348, 344, 4, "n+1"}, {LARGEST_HEADER, 4, 8, "n+2\0\r\n\032\n"}};

#define FIELD(name) offsetof(header, name), (int)sizeof((header){0}.name) / 8
static const struct {
    size_t member;
    int count;
    struct {
        int at;
        hc_data_type type;
    } in[VERSIONS];
} fields[] = {
    {FIELD(datatype), {{70, HC_I16}, {12, HC_I16}}},
    {FIELD(bitpix), {{72, HC_I16}, {14, HC_I16}}},
    {FIELD(dim), {{40, HC_I16}, {16, HC_I64}}},
    {FIELD(pixdim), {{76, HC_F32}, {104, HC_F64}}},
    {FIELD(vox_offset), {{108, HC_F32}, {168, HC_I64}}},
    {FIELD(scl_slope), {{112, HC_F32}, {176, HC_F64}}},
    {FIELD(scl_inter), {{116, HC_F32}, {184, HC_F64}}},
    {FIELD(xyzt_units), {{123, HC_U8}, {500, HC_I32}}},
    {FIELD(qform_code), {{252, HC_I16}, {344, HC_I32}}},
    {FIELD(sform_code), {{254, HC_I16}, {348, HC_I32}}},
    {FIELD(quatern), {{256, HC_F32}, {352, HC_F64}}},
    {FIELD(srow), {{280, HC_F32}, {400, HC_F64}}},
};

static const int datatypes[HC_DATA_TYPES] = {
    [HC_U8] = 2,    [HC_I16] = 4,   [HC_I32] = 8,    [HC_F32] = 16,   [HC_F64] = 64, [HC_I8] = 256,
    [HC_U16] = 512, [HC_U32] = 768, [HC_I64] = 1024, [HC_U64] = 1280, [HC_F16] = -1};

static void decode(char *bytes, bool big_endian, header *head) {
    for (int i = 0; i < HC_COUNT(fields); i++) {
        char *at = bytes + fields[i].in[head->version].at;
        hc_numbers numbers = {fields[i].in[head->version].type, at, fields[i].count};
        if (big_endian)
            hc_swap_bytes(at, numbers.count, hc_data_size(numbers.type));
        for (int k = 0; k < numbers.count; k++)
            ((double *)((char *)head + fields[i].member))[k] = hc_number_at(numbers, k);
    }
}

static void encode(const header *head, char *bytes) {
    int version = head->version;
    memcpy(bytes, &versions[version].size, sizeof(int32_t));
    memcpy(bytes + versions[version].magic_at, versions[version].magic,
           (size_t)versions[version].magic_size);
    for (int i = 0; i < HC_COUNT(fields); i++) {
        hc_data_type type = fields[i].in[version].type;
        for (int64_t k = 0; k < fields[i].count; k++)
            hc_number_store(type, ((const double *)((const char *)head + fields[i].member))[k],
                            bytes + fields[i].in[version].at + k * hc_data_size(type));
    }
}

// The header's own size tells the version and the byte order.
static bool read_header(hc_npy_reader *stored, const char *path, header *head) {
    hc_content *content = &stored->content;
    char bytes[LARGEST_HEADER] = {0};
    uint32_t size;
    if (!hc_content_open(content, path) || !hc_content_read(content, 0, bytes, 2))
        return false;
    if (memcmp(bytes, "\x1F\x8B", 2) == 0) {
        content->packing = HC_GZIP;
        content->size = hc_product(content->size, HC_BEST_COMPRESSION);
    }
    if (!hc_content_read(content, 0, &size, sizeof size))
        return false;
    stored->big_endian = size > LARGEST_HEADER;
    size = stored->big_endian ? __builtin_bswap32(size) : size;
    head->version = size == LARGEST_HEADER;
    if (size != (uint32_t)versions[head->version].size)
        return hc_fail("%s is not a NIfTI-1 or NIfTI-2 file", path);
    if (!hc_content_read(content, sizeof size, bytes + sizeof size, size - sizeof size))
        return false;
    if (memcmp(bytes + versions[head->version].magic_at, versions[head->version].magic, 4) != 0)
        return hc_fail("%s is no NIfTI file that holds its own data; save a .hdr and .img pair as "
                       "one .nii file",
                       path);
    decode(bytes, stored->big_endian, head);
    return true;
}

static bool take_shape(const header *head, hc_npy_shape *shape) {
    *shape = (hc_npy_shape){1 + HC_AXES, {1, 1, 1, 1}};
    if (head->dim[0] < 1 || head->dim[0] > MOST_AXES)
        return false;
    for (int axis = 1; axis <= (int)head->dim[0]; axis++) {
        if (head->dim[axis] < 1 || head->dim[axis] > INT32_MAX)
            return false;
        int64_t *size = &shape->size[hc_max(0, 1 + HC_AXES - axis)];
        *size = hc_product(*size, (int64_t)head->dim[axis]);
    }
    return true;
}

static bool open_volume(hc_array_file *array, const char *path, header *head) {
    hc_npy_reader *stored = &array->stored;
    if (!read_header(stored, path, head))
        return false;
    int type = 0, least_offset = versions[head->version].size + EXTENSION_FLAG;
    while (type < HC_DATA_TYPES && (type == HC_F16 || datatypes[type] != head->datatype))
        type++;
    if (type == HC_DATA_TYPES)
        return hc_fail("%s has the NIfTI data type %g; it must hold integers, float32 or float64, "
                       "and not RGB or complex values",
                       path, head->datatype);
    double offset = head->vox_offset == 0 ? least_offset : head->vox_offset;
    bool is_scaled = isfinite(head->scl_slope) && head->scl_slope != 0 &&
                     (head->scl_slope != 1 || head->scl_inter != 0);
    if (!take_shape(head, &stored->shape) || (is_scaled && !isfinite(head->scl_inter)) ||
        !(offset >= least_offset && offset <= INT32_MAX))
        return hc_fail("%s has a damaged header", path);
    stored->type = (hc_data_type)type;
    stored->data_start = (int64_t)offset;
    array->is_volume = true;
    array->slope = is_scaled ? head->scl_slope : 0;
    array->intercept = head->scl_inter;
    if (!hc_npy_check_length(stored))
        return false;
    stored->content.size =
        stored->data_start + hc_npy_count(stored->shape) * hc_data_size(stored->type);
    return true;
}

bool hc_open_nifti(hc_array_file *array, const char *path, const char *key) {
    header head;
    return open_volume(array, path, &head) &&
           (hc_is_empty(key) ||
            hc_fail("%s is a NIfTI file, whose volume has no name; leave out the key \"%s\"", path,
                    key));
}

static bool take_place(const char *like, hc_shape shape, header *head) {
    hc_array_file array = {0};
    bool ok = open_volume(&array, like, head);
    hc_npy_shape found = array.stored.shape;
    hc_array_close(&array);
    for (int a = 0; ok && a < HC_AXES; a++)
        ok =
            found.size[1 + a] == shape.extent[a] ||
            hc_fail("%s has %lld x %lld x %lld voxels, so its affine does not fit a result of %d x "
                    "%d x %d; write .npy or HDF5",
                    like, (long long)found.size[3], (long long)found.size[2],
                    (long long)found.size[1], shape.nx, shape.ny, shape.nz);
    return ok;
}

bool hc_nifti_header_for(hc_shape shape, hc_data_type type, const char *like, hc_buffer *bytes) {
    enum { SPACE_UNITS = 7 };
    header head = {
        .pixdim = {1, 1, 1, 1}, .sform_code = ALIGNED_SPACE, .srow = {[0] = 1, [5] = 1, [10] = 1}};
    if (like && !take_place(like, shape, &head))
        return false;
    const int dim[] = {shape.nf > 1 ? 4 : 3, shape.nx, shape.ny, shape.nz, shape.nf, 1, 1, 1};
    for (int i = 0; i < HC_COUNT(dim); i++) {
        head.dim[i] = dim[i];
        head.pixdim[i] = i > HC_AXES ? 1 : head.pixdim[i];
        head.version |= dim[i] > INT16_MAX;
    }
    int size = versions[head.version].size + EXTENSION_FLAG;
    head.datatype = datatypes[type];
    head.bitpix = 8 * hc_data_size(type);
    head.vox_offset = size;
    head.scl_slope = 1;
    head.scl_inter = 0;
    head.xyzt_units = (int)head.xyzt_units & SPACE_UNITS;
    char encoded[LARGEST_HEADER + EXTENSION_FLAG] = {0};
    encode(&head, encoded);
    return hc_buffer_append(bytes, encoded, (size_t)size);
}
