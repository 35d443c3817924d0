#include "app/synthetic/universe.h"

#include "base/random.h"

#include <math.h>

// Poisson counts come from tables, since a sample needs millions of them.
// The tables cover means from e^-8 to e^5, in steps of 1/64 of the logarithm.
enum { POISSON_LOWEST_LOG = -8, POISSON_HIGHEST_LOG = 5, POISSON_STEPS = 64 };
enum { POISSON_MEANS = (POISSON_HIGHEST_LOG - POISSON_LOWEST_LOG) * POISSON_STEPS };
enum { POISSON_COUNTS = 256, POISSON_GUIDE_BITS = 8 };

typedef struct hc_poisson_table {
    uint32_t cumulative[POISSON_COUNTS];    // the chance of each count or less, times 2^32
    uint8_t guide[1 << POISSON_GUIDE_BITS]; // the least count that a draw's top bits allow
} poisson_table;

// The logarithm of the mean must be below POISSON_HIGHEST_LOG.
static int poisson_count(const poisson_table *tables, float log_mean, uint32_t random) {
    int step = (int)((log_mean - POISSON_LOWEST_LOG) * POISSON_STEPS);
    const poisson_table *table = &tables[hc_max(0, hc_min(step, POISSON_MEANS - 1))];
    int count = table->guide[random >> (32 - POISSON_GUIDE_BITS)];
    while (random > table->cumulative[count])
        count++;
    return count;
}

static void fill_table(poisson_table *table, double mean) {
    double chance = exp(-mean), sum = 0;
    for (int count = 0; count < POISSON_COUNTS; count++) {
        sum += chance;
        chance *= mean / (count + 1);
        table->cumulative[count] = (uint32_t)fmin(UINT32_MAX, sum * 0x1p32);
    }
    table->cumulative[POISSON_COUNTS - 1] = UINT32_MAX;
    int count = 0;
    for (uint32_t top = 0; top < sizeof table->guide; top++) {
        while (top << (32 - POISSON_GUIDE_BITS) > table->cumulative[count])
            count++;
        table->guide[top] = (uint8_t)count;
    }
}

enum { MEAN_COUNT = 20 };

static int64_t volume_of(const hc_universe *u) {
    return (int64_t)u->side * u->side * u->side;
}

static int largest_square(const hc_universe *u) {
    return 3 * (u->side / 2) * (u->side / 2);
}

bool hc_universe_allocate(hc_universe *u, hc_pool *pool, int side) {
    u->side = side;
    u->counts = hc_pool_alloc(pool, volume_of(u) * HC_UNIVERSE_CHANNELS, sizeof *u->counts);
    u->real = hc_pool_alloc(pool, volume_of(u), sizeof(float));
    u->imaginary = hc_pool_alloc(pool, volume_of(u), sizeof(float));
    u->spare = hc_pool_alloc(pool, volume_of(u), sizeof(float));
    u->wave_heights = hc_pool_alloc(pool, largest_square(u) + 1, sizeof(float));
    u->tables = hc_pool_alloc(pool, POISSON_MEANS, sizeof *u->tables);
    for (int step = 0; u->tables && step < POISSON_MEANS; step++)
        fill_table(&u->tables[step], exp(POISSON_LOWEST_LOG + (step + 0.5) / POISSON_STEPS));
    return u->tables && u->counts && u->real && u->imaginary && u->spare && u->wave_heights;
}

// SplitMix64.
static uint64_t random_bits(hc_universe *u) {
    u->random += 0x9E3779B97F4A7C15U;
    return hc_mix_bits(u->random);
}

// Never 0 or 1.
static float uniform(hc_universe *u) {
    return ((float)(int)(random_bits(u) >> 41) + 0.5F) * 0x1p-23F;
}

// Two independent normal numbers, by Box and Muller's method.
static void normal_pair(hc_universe *u, float deviation, float *first, float *second) {
    float radius = deviation * sqrtf(-2 * logf(uniform(u))), angle = 2 * (float)M_PI * uniform(u);
    *first = radius * cosf(angle);
    *second = radius * sinf(angle);
}

// Beyond the tables, a Poisson count is close to normal.
static int16_t draw_count(hc_universe *u, float log_mean) {
    if (log_mean < POISSON_HIGHEST_LOG)
        return (int16_t)poisson_count(u->tables, log_mean, (uint32_t)random_bits(u));
    float mean = expf(log_mean), noise, unused;
    normal_pair(u, sqrtf(mean), &noise, &unused);
    return (int16_t)fminf(INT16_MAX, roundf(mean + noise));
}

// The power at k cycles a voxel is k^slope * exp(-(k / cut_off)^8).
static void shape_spectrum(hc_universe *u) {
    float slope = -1.5F + 2 * u->parameters[HC_SLOPE];
    float cut_off = 0.25F * exp2f(0.75F * u->parameters[HC_CUT_OFF]);
    for (int square = 1; square <= largest_square(u); square++) {
        float k = sqrtf((float)square) / (float)u->side;
        u->wave_heights[square] = powf(k, slope / 2) * expf(-fminf(40, powf(k / cut_off, 8) / 2));
    }
}

// The transform takes its input in bit-reversed order.
static int squared_frequency(int position, int side) {
    int frequency = 0;
    for (int bit = 1; bit < side; bit *= 2)
        frequency = 2 * frequency + (position & bit ? 1 : 0);
    frequency = hc_min(frequency, side - frequency);
    return frequency * frequency;
}

static void draw_waves(hc_universe *u) {
    int side = u->side;
    int64_t at = 0;
    for (int z = 0; z < side; z++)
        for (int y = 0; y < side; y++) {
            int across = squared_frequency(z, side) + squared_frequency(y, side);
            for (int x = 0; x < side; x++, at++)
                normal_pair(u, u->wave_heights[across + squared_frequency(x, side)], &u->real[at],
                            &u->imaginary[at]);
        }
}

static void butterfly(hc_universe *u, int low, int high, double angle) {
    int64_t plane = (int64_t)u->side * u->side;
    float cosine = (float)cos(angle), sine = (float)sin(angle);
    float *low_real = u->real + low * plane, *low_imaginary = u->imaginary + low * plane;
    float *high_real = u->real + high * plane, *high_imaginary = u->imaginary + high * plane;
#pragma omp simd
    for (int64_t i = 0; i < plane; i++) {
        float real = cosine * high_real[i] - sine * high_imaginary[i];
        float imaginary = sine * high_real[i] + cosine * high_imaginary[i];
        high_real[i] = low_real[i] - real;
        high_imaginary[i] = low_imaginary[i] - imaginary;
        low_real[i] += real;
        low_imaginary[i] += imaginary;
    }
}

// Makes the slowest axis the fastest.
static void rotate_axes(hc_universe *u, float **values) {
    int64_t plane = (int64_t)u->side * u->side;
    float *from = *values, *to = u->spare;
    for (int64_t i = 0; i < plane; i++)
        for (int z = 0; z < u->side; z++)
            to[i * u->side + z] = from[z * plane + i];
    *values = to;
    u->spare = from;
}

// A radix-2 Fourier transform of whole planes at a time, along each axis in turn.
static void sum_waves(hc_universe *u) {
    for (int axis = 0; axis < 3; axis++) {
        for (int half = 1; half < u->side; half *= 2)
            for (int first = 0; first < u->side; first += 2 * half)
                for (int k = 0; k < half; k++)
                    butterfly(u, first + k, first + k + half, M_PI * k / half);
        rotate_axes(u, &u->real);
        rotate_axes(u, &u->imaginary);
    }
}

static float deviation_of_field(const hc_universe *u) {
    double squares = 0;
    for (int64_t i = 0; i < volume_of(u); i++)
        squares += (double)u->real[i] * u->real[i];
    return (float)sqrt(squares / (double)volume_of(u));
}

// Channel 0 is today, and each further one is an earlier time with less contrast.
static void count_particles(hc_universe *u) {
    float unit = 1 / deviation_of_field(u);
    for (int channel = 0; channel < HC_UNIVERSE_CHANNELS; channel++) {
        float fading = (0.2F + 0.2F * u->parameters[HC_GROWTH]) * (float)channel;
        float contrast = expf(0.35F * u->parameters[HC_AMPLITUDE] - fading);
        float gain = contrast * unit, offset = logf(MEAN_COUNT) - contrast * contrast / 2;
        for (int64_t i = 0; i < volume_of(u); i++)
            u->counts[i * HC_UNIVERSE_CHANNELS + channel] =
                draw_count(u, gain * u->real[i] + offset);
    }
}

void hc_universe_draw(hc_universe *u, uint32_t seed, uint32_t index) {
    u->random = (uint64_t)seed << 32 | index;
    u->random = random_bits(u);
    for (int i = 0; i < HC_UNIVERSE_PARAMETERS; i++)
        u->parameters[i] = 2 * uniform(u) - 1;
    shape_spectrum(u);
    draw_waves(u);
    sum_waves(u);
    count_particles(u);
}
