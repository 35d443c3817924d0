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

// X(type, the C type that stores it, the value of a stored `number`)
#define EACH_TYPE(X)                                                                               \
    X(HC_I8, int8_t, number)                                                                       \
    X(HC_U8, uint8_t, number)                                                                      \
    X(HC_I16, int16_t, number)                                                                     \
    X(HC_U16, uint16_t, number)                                                                    \
    X(HC_I32, int32_t, number)                                                                     \
    X(HC_U32, uint32_t, number)                                                                    \
    X(HC_I64, int64_t, number)                                                                     \
    X(HC_U64, uint64_t, number)                                                                    \
    X(HC_F16, uint16_t, from_half(number))                                                         \
    X(HC_F32, float, number)                                                                       \
    X(HC_F64, double, number)

#define DEFINE(type, stored, value)                                                                \
    static void convert_##type(const char *restrict bytes, int64_t count,                          \
                               float *restrict values) {                                           \
        for (int64_t i = 0; i < count; i++) {                                                      \
            stored number;                                                                         \
            memcpy(&number, bytes + i * (int64_t)sizeof number, sizeof number);                    \
            values[i] = (float)(value);                                                            \
        }                                                                                          \
    }                                                                                              \
    static double load_##type(const char *bytes, int64_t index) {                                  \
        stored number;                                                                             \
        memcpy(&number, bytes + index * (int64_t)sizeof number, sizeof number);                    \
        return (double)(value);                                                                    \
    }                                                                                              \
    static void store_##type(double given, void *bytes) {                                          \
        stored number = (stored)given;                                                             \
        memcpy(bytes, &number, sizeof number);                                                     \
    }
EACH_TYPE(DEFINE)

#define ENTRY(type, stored, value) [type] = {convert_##type, load_##type, store_##type},
static const struct {
    void (*convert)(const char *, int64_t, float *);
    double (*load)(const char *, int64_t);
    void (*store)(double, void *);
} types[HC_DATA_TYPES] = {EACH_TYPE(ENTRY)};

void hc_numbers_to_floats(hc_numbers numbers, int64_t first, int64_t count, float *values) {
    types[numbers.type].convert(numbers.bytes + first * hc_data_size(numbers.type), count, values);
}

double hc_number_at(hc_numbers numbers, int64_t index) {
    return types[numbers.type].load(numbers.bytes, index);
}

void hc_numbers_scale(hc_numbers numbers, double slope, double intercept, float *values) {
    for (int64_t i = 0; i < numbers.count; i++)
        values[i] = (float)(hc_number_at(numbers, i) * slope + intercept);
}

void hc_number_store(hc_data_type type, double value, void *bytes) {
    types[type].store(value, bytes);
}

void hc_swap_bytes(char *bytes, int64_t count, int size) {
    for (char *number = bytes; number < bytes + count * size; number += size)
        for (int low = 0, high = size - 1; low < high; low++, high--) {
            char held = number[low];
            number[low] = number[high];
            number[high] = held;
        }
}
