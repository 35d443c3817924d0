// The header of a .npy file: a magic string, a version, a length and a Python dictionary.
#include "io/npy.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { MAGIC_SIZE = 6, LENGTH_AT = 8, LONGEST_PREFIX = 12 };

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " \t\r\n");
}

// What follows `'key':`, or an empty text.
static const char *value_of(const char *dictionary, const char *key) {
    const char *at = strstr(dictionary, key);
    if (!at || !strspn(at + strlen(key), "'\""))
        return "";
    at = skip_spaces(at + strlen(key) + 1);
    return *at == ':' ? skip_spaces(at + 1) : "";
}

const char *hc_npy_type_code(hc_data_type type) {
    static const char *const codes[HC_DATA_TYPES] = {
        [HC_I8] = "i1",  [HC_U8] = "u1",  [HC_I16] = "i2", [HC_U16] = "u2",
        [HC_I32] = "i4", [HC_U32] = "u4", [HC_I64] = "i8", [HC_U64] = "u8",
        [HC_F16] = "f2", [HC_F32] = "f4", [HC_F64] = "f8"};
    return codes[type];
}

static bool parse_type(hc_npy_reader *reader, const char *text) {
    if (strspn(text, "'\"") == 1 && strspn(text + 1, "<>|=") == 1)
        for (int type = 0; type < HC_DATA_TYPES; type++) {
            bool is_bool = type == HC_U8 && hc_starts_with(text + 2, "b1"); // a byte of 0 or 1
            if ((is_bool || hc_starts_with(text + 2, hc_npy_type_code((hc_data_type)type))) &&
                text[4] == text[0]) {
                reader->type = (hc_data_type)type;
                reader->big_endian = text[1] == '>';
                return true;
            }
        }
    return hc_fail(
        "%s has the data type %.*s; it must hold integers, float16, float32, float64 or bool",
        reader->content.file.path.text, hc_min(40, (int)strcspn(text, ",}")), text);
}

static bool parse_shape(hc_npy_shape *shape, const char *text) {
    if (*text != '(')
        return false;
    for (text = skip_spaces(text + 1); *text != ')';) {
        char *end;
        long long size = strtoll(text, &end, 10);
        if (end == text || size < 0 || shape->axes == HC_NPY_MOST_AXES)
            return false;
        shape->size[shape->axes++] = size;
        text = end + strspn(end, "L, "); // Python 2 wrote long integers as 3L
    }
    return true;
}

static bool parse_dictionary(hc_npy_reader *reader, const char *text) {
    const char *order = value_of(text, "fortran_order"), *type = value_of(text, "descr");
    reader->fortran_order = hc_starts_with(order, "True");
    if (!*type || !(reader->fortran_order || hc_starts_with(order, "False")) ||
        !parse_shape(&reader->shape, value_of(text, "shape")))
        return hc_fail("%s has a damaged header, or more than %d axes",
                       reader->content.file.path.text, HC_NPY_MOST_AXES);
    return parse_type(reader, type);
}

static bool read_dictionary(hc_npy_reader *reader, hc_buffer *text) {
    hc_content *content = &reader->content;
    const hc_file *file = &content->file;
    unsigned char prefix[LONGEST_PREFIX] = {0};
    if (!hc_content_read(content, 0, prefix, (size_t)hc_min64(content->size, sizeof prefix)))
        return false;
    if (memcmp(prefix, "\x93NUMPY", MAGIC_SIZE) != 0)
        return hc_fail("%s is not a .npy file", file->path.text);
    int version = prefix[MAGIC_SIZE], length_size = version == 1 ? 2 : 4;
    if (version < 1 || version > 3)
        return hc_fail("%s is a .npy file of version %d; versions 1 to 3 are known",
                       file->path.text, version);
    uint32_t length = 0;
    memcpy(&length, prefix + LENGTH_AT, (size_t)length_size);
    if (length > hc_min64(HC_LONGEST_NPY_HEADER, content->size))
        return hc_fail("%s has a damaged header", file->path.text);
    reader->data_start = LENGTH_AT + length_size + (int64_t)length;
    return hc_buffer_resize(text, length, 1) &&
           hc_content_read(content, LENGTH_AT + length_size, text->data, length);
}

bool hc_npy_check_length(const hc_npy_reader *reader) {
    int64_t promised = hc_data_size(reader->type), held = reader->content.size - reader->data_start;
    int64_t extent = promised; // in which an empty axis does not hide the others
    for (int axis = 0; axis < reader->shape.axes; axis++) {
        promised = hc_product(promised, reader->shape.size[axis]);
        extent = hc_product(extent, hc_max64(1, reader->shape.size[axis]));
    }
    if (extent == INT64_MAX)
        return hc_fail("%s has a damaged header: no file can have its shape",
                       reader->content.file.path.text);
    return held >= promised ||
           hc_fail("%s has been cut short: its header promises %lld bytes, but it holds %lld",
                   reader->content.file.path.text, (long long)promised, (long long)held);
}

bool hc_npy_read_header(hc_npy_reader *reader) {
    HC_SCOPED(hc_buffer) text = {0};
    return read_dictionary(reader, &text) && parse_dictionary(reader, hc_buffer_text(&text)) &&
           hc_npy_check_length(reader);
}

bool hc_npy_open(hc_npy_reader *reader, const char *path) {
    *reader = (hc_npy_reader){0};
    return hc_content_open(&reader->content, path) && hc_npy_read_header(reader);
}

void hc_npy_close(hc_npy_reader *reader) {
    hc_content_close(&reader->content);
    hc_buffer_free(&reader->chunk);
    hc_buffer_free(&reader->reversed);
}
