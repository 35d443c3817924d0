// A normaliser, and its walk over the units of its group. A unit is all that one pre neuron sends:
// its patch in each connection of the group, over all arbors or over one.
#ifndef HC_CONNECTIONS_NORMALIZE_UNITS_H
#define HC_CONNECTIONS_NORMALIZE_UNITS_H

#include "column/interface/conn.h"

typedef struct {
    hc_conn *conn;
    float *values; // while the group is being normalised
} hc_group_member;

typedef struct {
    double sum, squares, count, greatest;
} hc_unit_measures;

// The same without an order. The first carries the greatest.
typedef struct {
    hc_sum sum, squares, count;
} hc_unit_sums;

typedef struct {
    hc_method method;
    float strength;
    bool each_arbor, at_start, after_learning;
    float hole_x, hole_y, cutoff;
    bool nonnegative, per_post_neuron;
    float tolerance; // a unit no larger than this is left as it is

    hc_list members; // of hc_group_member, its own connection first
    // Where no rank can measure its units alone: sums for each, of all pre neurons in `area`.
    hc_unit_sums *partials;
    hc_box area;
    int64_t next_step; // the first in which it has not yet run
    bool has_plastic_member, has_warned;
} hc_normalizer;

// A unit's weights become (w - centre) * strength / size. It is left as it is if its size is 0, or
// if `judged` is within the tolerance of 0.
typedef struct {
    double size, judged, centre;
} hc_unit_size;

typedef struct {
    hc_method_type method;
    hc_unit_size (*size_of)(const hc_unit_measures *unit);
    bool reads_sum, reads_squares, reads_greatest; // the measures that must be taken for that
} hc_normalizer_type;

static inline bool hc_has_hole(const hc_normalizer *normalizer) {
    return normalizer->hole_x > 0.5F && normalizer->hole_y > 0.5F;
}

// Constrains, measures and rescales each unit. Says whether this rank left any as it was.
// Collective.
bool hc_rescale_units(hc_normalizer *normalizer, double target);

#endif
