// Random shifts and flips of the input. Each block's root draws them for the whole batch.
#ifndef HC_LAYERS_INPUT_FRAMES_JITTER_H
#define HC_LAYERS_INPUT_FRAMES_JITTER_H

#include "base/random.h"
#include "column/interface/layer.h"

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
    int64_t loads, step; // since time 0, and of the last one
    double time, last_load;
    hc_pose *poses;
} hc_jitter;

extern const hc_param hc_jitter_params[];

// The layer's period must have been set.
bool hc_jitter_resolve(hc_jitter *jitter, const hc_layer *layer);
// Whether it ever shifts or flips.
bool hc_jitter_moves(const hc_jitter *jitter);
// Draws the poses of time 0.
bool hc_jitter_allocate(hc_jitter *jitter, uint32_t seed);
// Moves on to the next load, and draws new poses if that is due. It keeps a clock of its own.
void hc_jitter_next_load(hc_jitter *jitter);
// Repeats the draws of all loads since time 0, which is why a checkpoint needs to hold none.
void hc_jitter_catch_up(hc_jitter *jitter);
// Whether an interval in timesteps divides none of the steps 1, period + 1, ... at which frames
// load.
bool hc_jitter_misses_loads(int64_t period, int64_t interval);

#endif
