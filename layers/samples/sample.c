#include "layers/samples/sample.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

enum { RUN = 4096, PATTERNS = 1 << 16 };

// By the bits of the number. Those of uint16 serve uint8 too.
static float log1p_of_unsigned[PATTERNS], log1p_of_int16[PATTERNS], log1p_of_int8[256];

static void fill_tables(void) {
    for (int bits = 0; bits < PATTERNS; bits++) {
        log1p_of_unsigned[bits] = log1pf((float)bits);
        log1p_of_int16[bits] = log1pf((float)(int16_t)bits);
    }
    for (int bits = 0; bits < HC_COUNT(log1p_of_int8); bits++)
        log1p_of_int8[bits] = log1pf((float)(int8_t)bits);
}

static const float *table_for(hc_data_type type) {
    return type == HC_U8 || type == HC_U16 ? log1p_of_unsigned
           : type == HC_I16                ? log1p_of_int16
           : type == HC_I8                 ? log1p_of_int8
                                           : NULL;
}

int hc_sample_value_size(hc_data_type type) {
    return hc_data_size(type) + (table_for(type) ? 0 : (int)sizeof(float));
}

static double mean_of(hc_numbers numbers) {
    double sum = 0;
    for (int64_t first = 0; first < numbers.count; first += RUN) {
        float values[RUN];
        int64_t count = hc_min64(RUN, numbers.count - first);
        hc_numbers_to_floats(numbers, first, count, values);
#pragma omp simd reduction(+ : sum)
        for (int64_t i = 0; i < count; i++)
            sum += values[i];
    }
    return sum / (double)numbers.count;
}

static bool take_log1p(hc_sample *sample) {
    hc_numbers *numbers = &sample->numbers;
    // Numbers that are in the sample's own memory are floats already.
    if (numbers->bytes != sample->memory.data) {
        if (!hc_buffer_resize(&sample->memory, numbers->count, sizeof(float)))
            return false;
        hc_numbers_to_floats(*numbers, 0, numbers->count, (float *)sample->memory.data);
        *numbers = (hc_numbers){HC_F32, sample->memory.data, numbers->count};
    }
    float *values = (float *)sample->memory.data;
    for (int64_t i = 0; i < numbers->count; i++)
        values[i] = log1pf(values[i]);
    return true;
}

bool hc_sample_prepare(hc_sample *sample, hc_transform transform) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    float mean = transform == HC_DIVIDE_BY_MEAN ? (float)mean_of(sample->numbers) : 1;
    sample->divisor = mean == 0 ? 1 : mean;
    sample->awaits_log1p = transform == HC_LOG1P && table_for(sample->numbers.type);
    if (sample->awaits_log1p)
        pthread_once(&once, fill_tables);
    return transform != HC_LOG1P || sample->awaits_log1p || take_log1p(sample);
}

bool hc_sample_copy(hc_sample *to, const hc_sample *from) {
    hc_buffer memory = to->memory;
    if (!hc_buffer_resize(&memory, from->numbers.count, (size_t)hc_data_size(from->numbers.type)))
        return false;
    memcpy(memory.data, from->numbers.bytes, memory.size);
    *to = *from;
    to->memory = memory;
    to->numbers.bytes = memory.data;
    return true;
}

static void look_up(hc_numbers numbers, int64_t first, int64_t count, float *restrict values) {
    const float *table = table_for(numbers.type);
    const unsigned char *bytes = (const unsigned char *)numbers.bytes;
    if (hc_data_size(numbers.type) == 1) {
        for (int64_t i = 0; i < count; i++)
            values[i] = table[bytes[first + i]];
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        uint16_t bits;
        memcpy(&bits, bytes + 2 * (first + i), sizeof bits);
        values[i] = table[bits];
    }
}

void hc_sample_values(const hc_sample *sample, int64_t first, int64_t count, float *values) {
    if (sample->awaits_log1p)
        look_up(sample->numbers, first, count, values);
    else
        hc_numbers_to_floats(sample->numbers, first, count, values);
    float divisor = sample->divisor;
    if (divisor != 1)
        for (int64_t i = 0; i < count; i++)
            values[i] /= divisor;
}
