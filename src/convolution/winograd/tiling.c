#include "convolution/winograd/tiling.h"

// A volume may have F(4,5) on two axes. Not so its weights' gradient, where some taps would
// be wrong by 1e-4 of their size.
static const float MOST_GROWTH[HC_PASSES] = {45, 45, 13};
// Of direct sums for one batch element.
static const double FEWEST_CYCLES = 1e6;

static bool fits(const hc_pass_plan *plan, int a, int index) {
    hc_scheme_shape scheme = plan->resources.kernels->winograd->schemes[index].shape;
    const hc_geometry *geometry = &plan->problem->geometry;
    hc_axis axis = geometry->axis[a];
    if (index == HC_DIRECT &&
        (a != HC_X || plan->pass != HC_FORWARD || geometry->channels > HC_MOST_DIRECT_CHANNELS))
        return false;
    if (axis.patch != (index == HC_DIRECT ? HC_DIRECT_TAPS : scheme.taps) ||
        (axis.patch > 1 && plan->problem->dilation.at[a] > 1) ||
        scheme.outputs % plan->problem->pool.at[a] != 0)
        return false;
    if (plan->pass != HC_BACKWARD_DATA)
        return scheme.step == scheme.outputs * axis.stretch;
    return scheme.outputs == scheme.step * axis.stretch &&
           scheme.parity == hc_floor_mod(axis.pad, axis.stretch);
}

// Measured on AVX2. A transform takes some cycles for each vector at each point.
static double cycles_of(const hc_tiling *tiling, int elements) {
    double sources = hc_ceil_div(tiling->sources, tiling->lanes);
    double results = hc_ceil_div(tiling->results, tiling->lanes);
    double weights = tiling->sources * results, tiles = (double)tiling->tiles;
    if (tiling->direct_taps > 1)
        return tiling->points * tiles * HC_DIRECT_PIXELS * (0.55 * weights + 6 * results) /
               elements;
    double uses = weights * tiling->lanes * tiling->points > HC_MOST_TRANSFORMED
                      ? ceil(tiles / HC_REGION_TILES)
                      : 1;
    return tiling->points *
           (tiles * (0.6 * weights + 5.5 * (sources + results)) + 4 * uses * weights) / elements;
}

static hc_tiling tiling_with(const hc_pass_plan *plan, const hc_scheme *const scheme[HC_AXES]) {
    const hc_conv_problem *problem = plan->problem;
    bool is_flipped = plan->pass == HC_BACKWARD_DATA;
    hc_shape whole = is_flipped ? problem->input.whole : problem->output.whole;
    hc_tiling tiling = {
        plan->resources.kernels->winograd,
        scheme[HC_Z],
        scheme[HC_Y],
        scheme[HC_X],
        .lanes = plan->resources.kernels->lanes,
        .taps = 1,
        .points = 1,
        .plane_points = scheme[HC_Y]->shape.points * scheme[HC_X]->shape.points,
        .sources = is_flipped ? problem->geometry.filters : problem->geometry.channels,
        .results = is_flipped ? problem->geometry.channels : problem->geometry.filters,
        .tiles = whole.nb};
    tiling.direct_taps = tiling.x == &tiling.kernels->schemes[HC_DIRECT] ? HC_DIRECT_TAPS : 1;
    tiling.sources *= tiling.direct_taps;
    float growth = 1;
    for (int a = 0; a < HC_AXES; a++) {
        hc_axis axis = problem->geometry.axis[a];
        hc_scheme_shape shape = scheme[a]->shape;
        tiling.lead.at[a] =
            is_flipped ? hc_floor_div(axis.patch - 1 - axis.pad, axis.stretch) : axis.pad;
        tiling.taps *= shape.taps;
        tiling.points *= shape.points;
        tiling.tiles *= hc_ceil_div(whole.extent[a] * problem->pool.at[a], shape.outputs);
        growth *= shape.growth;
    }
    tiling.cycles = tiling.taps > 1 && growth <= MOST_GROWTH[plan->pass]
                        ? cycles_of(&tiling, whole.nb)
                        : INFINITY;
    return tiling;
}

hc_tiling hc_tiling_of(const hc_pass_plan *plan) {
    const hc_scheme *all = plan->resources.kernels->winograd->schemes;
    const hc_scheme *fitting[HC_AXES][HC_SCHEMES];
    hc_shape choices = {.nb = 1, .nf = 1};
    for (int a = 0; a < HC_AXES; a++)
        for (int i = 0; i < HC_SCHEMES; i++)
            if (fits(plan, a, i))
                fitting[a][choices.extent[a]++] = &all[i];
    hc_tiling best = {.cycles = INFINITY};
    for (int64_t i = 0; i < hc_shape_size(choices); i++) {
        hc_point at = hc_point_at(choices, i);
        hc_tiling tiling =
            tiling_with(plan, (const hc_scheme *[]){fitting[HC_Z][at.z], fitting[HC_Y][at.y],
                                                    fitting[HC_X][at.x]});
        if (tiling.cycles < best.cycles)
            best = tiling;
    }
    return best;
}

double hc_winograd_cost(const hc_pass_plan *plan) {
    return hc_peak_cycles(plan) < FEWEST_CYCLES ? INFINITY : hc_tiling_of(plan).cycles;
}

double hc_winograd_cost_of_part(const hc_pass_plan *plan, hc_box box) {
    hc_tiling tiling = hc_tiling_of(plan);
    tiling.results = box.shape.nf;
    tiling.tiles = hc_shape_size(hc_regions_of(box, plan->traits.grain, 1).parts);
    return cycles_of(&tiling, 1);
}

hc_point hc_tile_size(const hc_tiling *tiling) {
    return (hc_point){
        .at = {tiling->z->shape.outputs, tiling->y->shape.outputs, tiling->x->shape.outputs}};
}

int hc_passing_tiles(const hc_tiling *tiling) {
    bool is_large = tiling->direct_taps > 1 || tiling->points > 512;
    return (int)hc_min64(tiling->tiles, is_large ? HC_REGION_TILES / 2 : HC_REGION_TILES);
}

hc_regions hc_regions_of(hc_box pixels, hc_point tile_size, int most_tiles) {
    hc_regions regions = {pixels, {.nf = 1}};
    for (int a = HC_X; a >= HC_Z; a--) {
        int first = pixels.origin.at[a] / tile_size.at[a];
        int count =
            hc_ceil_div(pixels.origin.at[a] + pixels.shape.extent[a], tile_size.at[a]) - first;
        int parts =
            hc_ceil_div(count, a == HC_X ? hc_min(most_tiles, HC_TILES_IN_A_ROW) : most_tiles);
        regions.tiles.origin.at[a] = first;
        regions.tiles.shape.extent[a] = count;
        regions.parts.extent[a] = parts;
        most_tiles /= hc_ceil_div(count, parts);
    }
    regions.parts.nb = hc_ceil_div(pixels.shape.nb, most_tiles);
    return regions;
}

hc_box hc_region_at(const hc_regions *regions, int64_t index) {
    hc_box all = regions->tiles;
    int64_t in_element = hc_element_size(regions->parts);
    hc_span elements = hc_part_of((hc_span){all.first_element, hc_end_element(all)},
                                  regions->parts.nb, index / in_element);
    hc_box region = {elements.first, .shape = {.nb = elements.end - elements.first, .nf = 1}};
    hc_point at = hc_point_at(regions->parts, index % in_element);
    for (int a = 0; a < HC_AXES; a++) {
        hc_span part =
            hc_part_of((hc_span){0, all.shape.extent[a]}, regions->parts.extent[a], at.at[a]);
        region.origin.at[a] = all.origin.at[a] + part.first;
        region.shape.extent[a] = part.end - part.first;
    }
    return region;
}

int hc_panels_of(const hc_tiling *tiling, int features) {
    int vectors = hc_ceil_div(features, tiling->lanes);
    return hc_max(1, hc_ceil_div(vectors - 1, tiling->kernels->panel_vectors));
}

hc_span hc_panel_at(const hc_tiling *tiling, int features, int index) {
    int width = tiling->kernels->panel_vectors * tiling->lanes;
    bool is_last = index == hc_panels_of(tiling, features) - 1;
    return (hc_span){index * width, is_last ? features : (index + 1) * width};
}

int hc_widest_panel(const hc_tiling *tiling, int features) {
    int last = hc_panels_of(tiling, features) - 1;
    return hc_max(hc_width_of(tiling, hc_panel_at(tiling, features, 0)),
                  hc_width_of(tiling, hc_panel_at(tiling, features, last)));
}
