#include "library/frames/statistics.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_RANKED_FRAMES = 1024 };

typedef struct {
    double min, max, sum, squares;
    int64_t stored, nonzero, not_finite;
} partial;

static void add_values(const float *values, const int64_t *places, int count, void *context) {
    (void)places;
    partial t = *(partial *)context;
    for (int i = 0; i < count; i++) {
        double value = values[i];
        t.nonzero += value != 0;
        if (!isfinite(value)) {
            t.not_finite++;
            continue;
        }
        t.min = value < t.min ? value : t.min;
        t.max = value > t.max ? value : t.max;
        t.sum += value;
        t.squares += value * value;
    }
    t.stored += count;
    *(partial *)context = t;
}

bool hc_frames_measure(hc_frames *frames, int first, int count, hc_frame_statistics *statistics) {
    partial t = {.min = INFINITY, .max = -INFINITY};
    for (int frame = first; frame < first + count; frame++)
        if (!hc_frames_scan(frames, frame, add_values, &t))
            return false;
    double all = (double)frames->size * count, finite = all - (double)t.not_finite;
    *statistics = (hc_frame_statistics){NAN, NAN, NAN, NAN, (double)t.nonzero / all, t.not_finite};
    if (finite <= 0)
        return true;
    bool omits_zeros = (double)t.stored < all;
    statistics->min = omits_zeros ? fmin(t.min, 0) : t.min;
    statistics->max = omits_zeros ? fmax(t.max, 0) : t.max;
    statistics->mean = t.sum / finite;
    statistics->deviation = sqrt(fmax(0, t.squares / finite - statistics->mean * statistics->mean));
    return true;
}

typedef struct {
    hc_use *uses;
    int features;
} feature_counts;

static void count_active(const float *values, const int64_t *places, int count, void *context) {
    const feature_counts *c = context;
    for (int i = 0; i < count; i++)
        if (values[i] != 0)
            c->uses[places[i] % c->features].active++;
}

static int most_used_first(const void *a, const void *b) {
    const hc_use *first = a, *second = b;
    if (first->active != second->active)
        return first->active > second->active ? -1 : 1;
    return first->feature - second->feature;
}

hc_use *hc_rank_features(hc_frames *layer, hc_pool *pool) {
    if (layer->holds_weights || layer->count == 0) {
        hc_error_set("%s holds no activity to tell the use of kernels from", layer->path.text);
        return NULL;
    }
    feature_counts c = {hc_pool_alloc(pool, layer->shape.nf, sizeof(hc_use)), layer->shape.nf};
    int first =
        hc_max(hc_count_writes(layer) / 2 * layer->batch, layer->count - MOST_RANKED_FRAMES);
    bool ok = c.uses != NULL;
    for (int frame = first; ok && frame < layer->count; frame++)
        ok = hc_frames_scan(layer, frame, count_active, &c);
    if (!ok)
        return NULL;
    double neurons = (double)layer->size / c.features * (layer->count - first);
    for (int f = 0; f < c.features; f++)
        c.uses[f] = (hc_use){f, c.uses[f].active / neurons};
    qsort(c.uses, (size_t)c.features, sizeof *c.uses, most_used_first);
    return c.uses;
}
