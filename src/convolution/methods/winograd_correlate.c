// A layer's backward-weights pass by Winograd's method. The inputs and the outputs' gradient both
// go to the points, where their products are summed over the tiles, and only the sums come back.
//
// If the weights are few, their sums stay at the points for a whole block of the layer. Otherwise a
// region's transformed inputs are stored, and each block of weights comes back as it is summed.
#include "convolution/winograd/spread.h"
#include "convolution/winograd/weights.h"

enum { FILTERS = 24 }; // in a block of weights
// Bringing the sums back costs as much as a few tiles do.
enum { FEWEST_BLOCK_TILES = 96 };

typedef struct {
    hc_tiling tiling;
    bool stores_sums;
    int region_tiles;
    // Where each part of a thread's scratch starts. The first is for a slab, or a block of weights.
    int64_t output_slab, inputs, outputs, sums, size;
    int parts; // of each term's filters
} schedule;

// Some filters of a term.
typedef struct {
    const schedule *work;
    const hc_conv_job *job;
    hc_operand gradient;
    hc_span filters;
    float *sums, *scratch;
} term_part;

static int64_t panel_size(const hc_tiling *tiling) {
    return hc_matrices_size(tiling->points, tiling->results,
                            hc_widest_panel(tiling, tiling->sources));
}

static schedule schedule_of(const hc_pass_plan *plan) {
    hc_tiling tiling = hc_tiling_of(plan);
    int panel = hc_widest_panel(&tiling, tiling.sources),
        panels = hc_panels_of(&tiling, tiling.sources);
    int64_t sums = panels * panel_size(&tiling),
            block = hc_weight_block_size(&tiling, FILTERS, panel);
    schedule work = {tiling, sums <= HC_MOST_TRANSFORMED && tiling.tiles > HC_REGION_TILES};
    if (work.stores_sums) {
        int channels = hc_width_of(&tiling, (hc_span){0, tiling.sources});
        int filters = hc_width_of(&tiling, (hc_span){0, tiling.results});
        work.region_tiles = hc_passing_tiles(&tiling);
        work.output_slab = hc_max64(block, hc_slab_size(&tiling, work.region_tiles, channels));
        work.inputs = work.output_slab + hc_slab_size(&tiling, work.region_tiles, filters);
        work.outputs =
            work.inputs + hc_matrices_size(tiling.plane_points, work.region_tiles, channels);
        work.sums =
            work.outputs + hc_matrices_size(tiling.plane_points, work.region_tiles, filters);
        work.size = work.sums + sums;
    } else {
        int filters = hc_width_of(&tiling, (hc_span){0, FILTERS});
        work.region_tiles = (int)hc_min64(tiling.tiles, HC_REGION_TILES);
        work.inputs =
            hc_max64(block, hc_slab_size(&tiling, work.region_tiles, hc_max(panel, filters)));
        work.outputs =
            work.inputs + panels * hc_matrices_size(tiling.points, work.region_tiles, panel);
        work.size = work.outputs + hc_matrices_size(tiling.points, work.region_tiles, filters);
    }
    return work;
}

static bool applies(const hc_pass_plan *plan) {
    const hc_conv_problem *problem = plan->problem;
    return problem->kind == HC_CONV_LAYER && plan->pass == HC_BACKWARD_WEIGHTS &&
           problem->allows_rounding && hc_pool_places(problem) == 1 &&
           hc_tiling_of(plan).cycles < INFINITY;
}

// A term is at most an eighth of what its block holds.
static void describe(hc_pass_plan *plan) {
    hc_tiling tiling = hc_tiling_of(plan);
    hc_point size = hc_tile_size(&tiling);
    plan->traits.grain = size;
    plan->traits.least_block =
        hc_max64((int64_t)FEWEST_BLOCK_TILES * size.z * size.y * size.x,
                 8 * hc_weight_count(&plan->problem->geometry) / (tiling.sources + tiling.results));
}

static bool set_up(hc_pass_plan *plan) {
    plan->scratch_size = schedule_of(plan).size;
    return true;
}

static hc_span filters_from(const term_part *part, int first) {
    return (hc_span){first, hc_min(part->filters.end, first + FILTERS)};
}

static void store_block(const term_part *part, const hc_weight_block *block, bool adds) {
    const hc_tiling *tiling = &part->work->tiling;
    int64_t before = block->features.first - part->filters.first;
    hc_store_weight_block(block, part->job->scale, adds,
                          part->sums + before * tiling->taps * tiling->sources);
}

static hc_matrices stored_sums(const term_part *part, int panel) {
    const hc_tiling *tiling = &part->work->tiling;
    return hc_matrices_at(part->scratch + part->work->sums + panel * panel_size(tiling),
                          part->filters.end - part->filters.first,
                          hc_width_of(tiling, hc_panel_at(tiling, tiling->sources, panel)));
}

static void add_to_stored_sums(const term_part *part, hc_box region, bool adds) {
    const schedule *work = part->work;
    const hc_tiling *tiling = &work->tiling;
    hc_slab input = hc_spread_along_z(tiling, HC_FROM_INPUTS, &part->job->x, region,
                                      (hc_span){0, tiling->sources}, part->scratch);
    hc_slab output = hc_spread_along_z(tiling, HC_FROM_OUTPUTS, &part->gradient, region,
                                       part->filters, part->scratch + work->output_slab);
    hc_span rows = {0, hc_tile_rows(region)};
    for (int plane = 0; plane < tiling->z->shape.points; plane++) {
        hc_products job = {.points = tiling->plane_points,
                           .rows = part->filters.end - part->filters.first,
                           .depth = hc_tile_count(region),
                           .adds = adds};
        job.a = hc_matrices_at(part->scratch + work->outputs, job.depth,
                               hc_width_of(tiling, part->filters));
        job.b = hc_matrices_at(part->scratch + work->inputs, job.depth,
                               hc_width_of(tiling, input.features));
        hc_spread_plane(&output, plane, rows, job.a);
        hc_spread_plane(&input, plane, rows, job.b);
        for (int panel = 0; panel < hc_panels_of(tiling, tiling->sources); panel++) {
            job.c = hc_from_point(stored_sums(part, panel), plane * tiling->plane_points);
            tiling->kernels->correlate(&job);
            job.b.values += job.c.row_stride;
        }
    }
}

static void collect_stored_sums(const term_part *part) {
    const hc_tiling *tiling = &part->work->tiling;
    for (int panel = 0; panel < hc_panels_of(tiling, tiling->sources); panel++) {
        hc_matrices sums = stored_sums(part, panel);
        for (int first = part->filters.first; first < part->filters.end; first += FILTERS) {
            hc_weight_block block =
                hc_weight_block_at(tiling, filters_from(part, first),
                                   hc_panel_at(tiling, tiling->sources, panel), part->scratch);
            for (int row = 0; row < hc_point_rows(tiling); row++)
                hc_collect_weights(&block, row, hc_from_point(sums, row * tiling->x->shape.points));
            store_block(part, &block, false);
            sums.values += FILTERS * sums.row_stride;
        }
    }
}

static hc_matrices stored_inputs(const term_part *part, int tiles, int panel) {
    const hc_tiling *tiling = &part->work->tiling;
    int64_t size =
        hc_matrices_size(tiling->points, tiles, hc_widest_panel(tiling, tiling->sources));
    return hc_matrices_at(part->scratch + part->work->inputs + panel * size, tiles,
                          hc_width_of(tiling, hc_panel_at(tiling, tiling->sources, panel)));
}

static void sum_block(const term_part *part, int tiles, hc_span filters, int panel, bool adds) {
    const hc_tiling *tiling = &part->work->tiling;
    hc_weight_block block = hc_weight_block_at(
        tiling, filters, hc_panel_at(tiling, tiling->sources, panel), part->scratch);
    hc_products job = {
        hc_matrices_at(part->scratch + part->work->outputs, tiles, hc_width_of(tiling, filters)),
        stored_inputs(part, tiles, panel),
        block.row,
        tiling->x->shape.points,
        filters.end - filters.first,
        tiles};
    for (int row = 0; row < hc_point_rows(tiling); row++) {
        tiling->kernels->correlate(&job);
        hc_collect_weights(&block, row, block.row);
        job.a = hc_from_point(job.a, job.points);
        job.b = hc_from_point(job.b, job.points);
    }
    store_block(part, &block, adds);
}

static void add_to_term(const term_part *part, hc_box region, bool adds) {
    const hc_tiling *tiling = &part->work->tiling;
    int tiles = hc_tile_count(region), panels = hc_panels_of(tiling, tiling->sources);
    for (int panel = 0; panel < panels; panel++)
        hc_spread(tiling, HC_FROM_INPUTS, &part->job->x, region,
                  hc_panel_at(tiling, tiling->sources, panel), part->scratch,
                  stored_inputs(part, tiles, panel).values);
    for (int first = part->filters.first; first < part->filters.end; first += FILTERS) {
        hc_spread(tiling, HC_FROM_OUTPUTS, &part->gradient, region, filters_from(part, first),
                  part->scratch, part->scratch + part->work->outputs);
        for (int panel = 0; panel < panels; panel++)
            sum_block(part, tiles, filters_from(part, first), panel, adds);
    }
}

// At the layer's far faces, tiles reach beyond the block.
static hc_operand ended_at(hc_operand operand, hc_box block) {
    for (int a = 0; a < HC_AXES; a++)
        operand.box.shape.extent[a] =
            block.origin.at[a] + block.shape.extent[a] - operand.box.origin.at[a];
    return operand;
}

static void correlate_pieces(void *context, int64_t first, int64_t end, int thread) {
    const hc_conv_task *task = context;
    const schedule *work = task->details;
    for (int64_t piece = first; piece < end; piece++) {
        const hc_term *term = &task->job->terms[piece / work->parts];
        term_part part = {work, task->job, ended_at(task->job->y, term->block),
                          hc_part_of(term->filters, work->parts, piece % work->parts),
                          .scratch = hc_scratch_of(task->plan, thread)};
        if (part.filters.first == part.filters.end)
            continue;
        part.sums = term->sums + (int64_t)(part.filters.first - term->filters.first) *
                                     work->tiling.taps * work->tiling.sources;
        hc_regions regions =
            hc_regions_of(term->block, task->plan->traits.grain, work->region_tiles);
        for (int64_t i = 0; i < hc_shape_size(regions.parts); i++)
            (work->stores_sums ? add_to_stored_sums : add_to_term)(&part, hc_region_at(&regions, i),
                                                                   i > 0);
        if (work->stores_sums)
            collect_stored_sums(&part);
    }
}

// Each part transforms the input again, so there are parts only where threads would be idle.
static void run(const hc_pass_plan *plan, const hc_conv_job *job) {
    schedule work = schedule_of(plan);
    work.parts = hc_ceil_div(plan->resources.team.threads, hc_max(1, job->term_count));
    hc_share_task((hc_conv_task){plan, job, &work}, (int64_t)job->term_count * work.parts, true,
                  correlate_pieces);
}

const hc_conv_method hc_winograd_correlate_method = {"Winograd correlate",
                                                     applies,
                                                     hc_winograd_cost,
                                                     set_up,
                                                     .run = run,
                                                     .describe = describe,
                                                     .cost_of_part = hc_winograd_cost_of_part};
