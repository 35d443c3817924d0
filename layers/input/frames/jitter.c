#include "layers/input/frames/jitter.h"

#include "base/gcd.h"
enum { IN_DISPLAY_PERIODS, IN_TIMESTEPS, LARGEST_SHIFT = 1 << 29 };

static const hc_choice units[] = {
    {"displayPeriod", IN_DISPLAY_PERIODS}, {"timestep", IN_TIMESTEPS}, {NULL, 0}};

#define FIELD(member) HC_FIELD(hc_jitter, member), .when = {"jitterChangeInterval", HC_POSITIVE}

const hc_param hc_jitter_params[] = {
    {"jitterChangeInterval", HC_FIELD(hc_jitter, interval),
     .help = "how often new shifts and flips are drawn; 0 for none"},
    {"jitterChangeIntervalUnit", FIELD(unit), .choices = units, .text = "displayPeriod",
     .flags = HC_ANY_CASE, .help = "the unit of that interval"},
    {"maxShiftX", FIELD(max_shift[0]), HC_BETWEEN(0, LARGEST_SHIFT),
     .help = "the largest shift in x"},
    {"maxShiftY", FIELD(max_shift[1]), HC_BETWEEN(0, LARGEST_SHIFT),
     .help = "the largest shift in y"},
    {"xFlipEnabled", FIELD(may_flip[0]), .help = "flip left and right at random"},
    {"yFlipEnabled", FIELD(may_flip[1]), .help = "flip top and bottom at random"},
    {"xFlipToggle", FIELD(toggles[0]), .help = "flip in x at every other draw instead"},
    {"yFlipToggle", FIELD(toggles[1]), .help = "flip in y at every other draw instead"},
    HC_END,
};

bool hc_jitter_misses_loads(int64_t period, int64_t interval) {
    return hc_gcd(period, interval) > 1;
}

bool hc_jitter_moves(const hc_jitter *jitter) {
    return jitter->interval > 0 && (jitter->max_shift[0] > 0 || jitter->max_shift[1] > 0 ||
                                    jitter->may_flip[0] || jitter->may_flip[1]);
}

bool hc_jitter_resolve(hc_jitter *jitter, const hc_layer *layer) {
    static const char *const dependent[] = {"maxShiftX",    "maxShiftY",   "xFlipEnabled",
                                            "yFlipEnabled", "xFlipToggle", "yFlipToggle"};
    const hc_object *owner = &layer->object;
    jitter->layer = layer;
    for (int i = 0; i < HC_COUNT(dependent); i++)
        if (hc_is_given(owner, dependent[i]) && !hc_is_given(owner, "jitterChangeInterval"))
            return hc_fail_at(owner, dependent[i], "%s is given without jitterChangeInterval",
                              dependent[i]);
    if (!hc_jitter_moves(jitter) || isinf(layer->period) || jitter->unit == IN_DISPLAY_PERIODS)
        return true;
    int64_t steps = hc_max64(1, llrint(layer->period / owner->column->dt));
    if (hc_jitter_misses_loads(steps, jitter->interval))
        hc_warn_at(owner, "jitterChangeInterval",
                   "frames are loaded at steps 1, %lld, ..., which jitterChangeInterval = %d never "
                   "divides, so the jitter will never change",
                   (long long)steps + 1, jitter->interval);
    return true;
}

static void draw(hc_jitter *jitter, hc_pose *pose) {
    for (int axis = 0; axis < 2; axis++) {
        int most = jitter->max_shift[axis];
        pose->shift[axis] = (int)(hc_twister_next(&jitter->generator) % (2U * most + 1)) - most;
    }
    for (int axis = 0; axis < 2; axis++)
        if (jitter->may_flip[axis])
            pose->flip[axis] = jitter->toggles[axis]
                                   ? !pose->flip[axis]
                                   : hc_twister_next(&jitter->generator) % 100 > 50;
}

static void begin_load(hc_jitter *jitter) {
    bool in_steps = jitter->unit == IN_TIMESTEPS;
    int64_t count = in_steps ? jitter->step : jitter->loads;
    jitter->loads++;
    if (jitter->interval <= 0 || count % jitter->interval != 0 ||
        (!in_steps && isinf(jitter->layer->period)))
        return;
    for (int b = 0; b < jitter->layer->domain.shape.nb; b++)
        draw(jitter, &jitter->poses[b]);
}

bool hc_jitter_allocate(hc_jitter *jitter, uint32_t seed) {
    hc_column *column = jitter->layer->object.column;
    hc_twister_seed(&jitter->generator, seed);
    jitter->last_load = column->dt;
    jitter->poses = hc_pool_alloc(&column->pool, column->shape.nb, sizeof *jitter->poses);
    if (jitter->poses)
        begin_load(jitter);
    return jitter->poses != NULL;
}

// Takes one step, and returns whether it has a load.
static bool tick(hc_jitter *jitter) {
    double dt = jitter->layer->object.column->dt;
    jitter->step++;
    jitter->time += dt;
    if (!hc_is_on_beat(jitter->time, jitter->last_load, jitter->layer->period, dt))
        return false;
    jitter->last_load = jitter->time;
    begin_load(jitter);
    return true;
}

void hc_jitter_next_load(hc_jitter *jitter) {
    double stop_time = jitter->layer->object.column->stop_time;
    for (bool loads = false; !loads && jitter->interval > 0 && jitter->time < stop_time;)
        loads = tick(jitter);
}

void hc_jitter_catch_up(hc_jitter *jitter) {
    const hc_column *column = jitter->layer->object.column;
    while (jitter->interval > 0 && jitter->step < column->step)
        tick(jitter);
    // The checkpoint may come from a run with another period.
    jitter->time = column->time;
    jitter->last_load = jitter->layer->last_update;
}
