#include "io/numbers.h"

#include <math.h>
#include <string.h>

int hc_data_size(hc_data_type type) {
    static const int sizes[HC_DATA_TYPES] = {
        [HC_I8] = 1,  [HC_U8] = 1,  [HC_I16] = 2, [HC_U16] = 2, [HC_I32] = 4, [HC_U32] = 4,
        [HC_I64] = 8, [HC_U64] = 8, [HC_F16] = 2, [HC_F32] = 4, [HC_F64] = 8};
    return sizes[type];
}

static float from_half(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    float size = exponent == 31  ? (fraction ? NAN : INFINITY)
                 : exponent == 0 ? (float)fraction * 0x1p-24F
                                 : (float)(fraction + 1024) * 0x1p-25F * (float)(1 << exponent);
    return bits >> 15 ? -size : size;
}

#define CONVERTER(name, stored, to_float)                                                          \
    static void name(const char *restrict bytes, int64_t count, float *restrict values) {          \
        for (int64_t i = 0; i < count; i++) {                                                      \
            stored number;                                                                         \
            memcpy(&number, bytes + i * (int64_t)sizeof number, sizeof number);                    \
            values[i] = (float)(to_float);                                                         \
        }                                                                                          \
    }

CONVERTER(convert_i8, int8_t, number)
CONVERTER(convert_u8, uint8_t, number)
CONVERTER(convert_i16, int16_t, number)
CONVERTER(convert_u16, uint16_t, number)
CONVERTER(convert_i32, int32_t, number)
CONVERTER(convert_u32, uint32_t, number)
CONVERTER(convert_i64, int64_t, number)
CONVERTER(convert_u64, uint64_t, number)
CONVERTER(convert_f16, uint16_t, from_half(number))
CONVERTER(convert_f32, float, number)
CONVERTER(convert_f64, double, number)

void hc_numbers_to_floats(hc_numbers numbers, int64_t first, int64_t count, float *values) {
    static void (*const converters[HC_DATA_TYPES])(const char *, int64_t, float *) = {
        [HC_I8] = convert_i8,   [HC_U8] = convert_u8,   [HC_I16] = convert_i16,
        [HC_U16] = convert_u16, [HC_I32] = convert_i32, [HC_U32] = convert_u32,
        [HC_I64] = convert_i64, [HC_U64] = convert_u64, [HC_F16] = convert_f16,
        [HC_F32] = convert_f32, [HC_F64] = convert_f64};
    converters[numbers.type](numbers.bytes + first * hc_data_size(numbers.type), count, values);
}
