// Arrays of numbers as data files store them.
#ifndef HC_IO_NUMBERS_H
#define HC_IO_NUMBERS_H

#include "base/common.h"

typedef enum {
    HC_I8,
    HC_U8,
    HC_I16,
    HC_U16,
    HC_I32,
    HC_U32,
    HC_I64,
    HC_U64,
    HC_F16,
    HC_F32,
    HC_F64,
    HC_DATA_TYPES
} hc_data_type;

// In this machine's byte order, at any alignment.
typedef struct {
    hc_data_type type;
    const char *bytes;
    int64_t count;
} hc_numbers;

int hc_data_size(hc_data_type type);
// Converts `count` of them, from number `first` on.
void hc_numbers_to_floats(hc_numbers numbers, int64_t first, int64_t count, float *values);

#endif
