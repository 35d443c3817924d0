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
// The same for number * slope + intercept, which is rounded to float only once.
void hc_numbers_scale(hc_numbers numbers, double slope, double intercept, float *values);
double hc_number_at(hc_numbers numbers, int64_t index);
// Stores a value, which the type must be able to hold. Not for HC_F16.
void hc_number_store(hc_data_type type, double value, void *bytes);
void hc_swap_bytes(char *bytes, int64_t count, int size);

#endif
