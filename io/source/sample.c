#include "io/source/sample.h"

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

void hc_sample_free(hc_sample *sample) {
    hc_buffer_free(&sample->stored);
    hc_buffer_free(&sample->floats);
    hc_buffer_free(&sample->levels);
}

hc_image hc_sample_image(const hc_sample *sample) {
    hc_shape shape = sample->shape;
    return (hc_image){shape.nx, shape.ny * shape.nz, shape.nf, sample->floats, sample->departure};
}

void hc_sample_set_image(hc_sample *sample, hc_image image) {
    sample->shape =
        (hc_shape){.nb = 1, .nz = 1, .ny = image.height, .nx = image.width, .nf = image.features};
    sample->floats = image.memory;
    sample->numbers = (hc_numbers){HC_F32, image.memory.data, hc_element_size(sample->shape)};
    sample->departure = image.departure;
    sample->pixel_format = image.pixel_format;
}

double hc_sample_sum(const hc_sample *sample) {
    hc_numbers numbers = sample->numbers;
    double sum = 0;
    for (int64_t first = 0; first < numbers.count; first += RUN) {
        float values[RUN];
        int64_t count = hc_min64(RUN, numbers.count - first);
        hc_numbers_to_floats(numbers, first, count, values);
#pragma omp simd reduction(+ : sum)
        for (int64_t i = 0; i < count; i++)
            sum += values[i];
    }
    return sum;
}

static bool take_log1p(hc_sample *sample) {
    float *values = hc_sample_floats(sample);
    for (int64_t i = 0; values && i < sample->numbers.count; i++)
        values[i] = log1pf(values[i]);
    return values != NULL;
}

bool hc_sample_transform(hc_sample *sample, hc_transform transform) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    sample->divisor = transform == HC_DIVIDE_BY_MEAN
                          ? (float)(hc_sample_sum(sample) / (double)sample->numbers.count)
                          : 0;
    sample->awaits_log1p = transform == HC_LOG1P && table_for(sample->numbers.type);
    if (sample->awaits_log1p)
        pthread_once(&once, fill_tables);
    return transform != HC_LOG1P || sample->awaits_log1p || take_log1p(sample);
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

static void convert_run(const hc_sample *sample, int64_t first, int64_t count, float *values) {
    if (sample->awaits_log1p)
        look_up(sample->numbers, first, count, values);
    else if (sample->numbers.bytes != (const char *)values)
        hc_numbers_to_floats(sample->numbers, first, count, values);
    float divisor = sample->divisor;
    if (divisor != 0)
        for (int64_t i = 0; i < count; i++)
            values[i] /= divisor;
}

float *hc_sample_floats(hc_sample *sample) {
    int64_t count = sample->numbers.count;
    if (sample->numbers.bytes != sample->floats.data &&
        !hc_buffer_resize(&sample->floats, count, sizeof(float)))
        return NULL;
    convert_run(sample, 0, count, (float *)sample->floats.data);
    sample->numbers = (hc_numbers){HC_F32, sample->floats.data, count};
    sample->awaits_log1p = false;
    sample->divisor = 0;
    return (float *)sample->floats.data;
}

static bool has_negative(const char *bytes, int64_t size, hc_data_type type) {
    uint64_t any = 0, last = 0;
#pragma omp simd reduction(| : any)
    for (int64_t word = 0; word < size / 8; word++) {
        uint64_t bits;
        memcpy(&bits, bytes + 8 * word, sizeof bits);
        any |= bits;
    }
    memcpy(&last, bytes + size - size % 8, (size_t)(size % 8));
    return (any | last) & (type == HC_I8 ? 0x8080808080808080U : 0x8000800080008000U);
}

// A sum of floats cannot overflow in double. Integers are spared it: only their log1p can fail.
bool hc_sample_is_finite(const hc_sample *sample) {
    hc_numbers numbers = sample->numbers;
    if (numbers.type == HC_F16 || numbers.type == HC_F32 || numbers.type == HC_F64)
        return isfinite(hc_sample_sum(sample));
    return !sample->awaits_log1p || (numbers.type != HC_I8 && numbers.type != HC_I16) ||
           !has_negative(numbers.bytes, numbers.count * hc_data_size(numbers.type), numbers.type);
}

void hc_sample_values(const hc_sample *sample, hc_point origin, hc_shape shape, float *values) {
    hc_shape held = sample->shape;
    int64_t length = (int64_t)shape.nx * shape.nf;
    for (int z = origin.z; z < origin.z + shape.nz; z++) {
        for (int y = origin.y; y < origin.y + shape.ny; y++, values += length) {
            int64_t row = (int64_t)(z - sample->origin.z) * held.ny + y - sample->origin.y;
            int64_t pixel = row * held.nx + origin.x - sample->origin.x;
            convert_run(sample, pixel * held.nf, length, values);
        }
    }
}
