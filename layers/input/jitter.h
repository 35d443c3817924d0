// Random shifts and flips of the input. Every rank draws them for the whole batch.
#ifndef HC_LAYERS_INPUT_JITTER_H
#define HC_LAYERS_INPUT_JITTER_H

#include "base/random.h"
#include "column/layer.h"

// Along x, then along y.
typedef struct {
    int shift[2];
    bool flip[2];
} hc_pose;

typedef struct {
    int interval, unit;
    int max_shift[2];
    bool may_flip[2], toggles[2];

    const hc_layer *layer;
    hc_twister generator;
    int64_t loads;
    hc_pose *poses;
} hc_jitter;

extern const hc_param hc_jitter_params[];

// The layer's period must have been set.
bool hc_jitter_resolve(hc_jitter *jitter, const hc_layer *layer);
bool hc_jitter_allocate(hc_jitter *jitter, uint32_t seed);
// To be called at each load, which it counts. Draws new poses if that is due.
void hc_jitter_begin_load(hc_jitter *jitter, int64_t step);
// Repeats the draws of all loads since time 0, which is why a checkpoint needs to hold none.
void hc_jitter_catch_up(hc_jitter *jitter);

#endif
