// A layer's forward or backward-data pass by Winograd's method, with a max-pool of 2 x 2 x 2.
//
// Transformed weights are about 8 times as large, and change every step. If they are few and serve
// many tiles, they are stored for the time of a job, and the tiles pass by them. Otherwise a
// region's transformed inputs are stored, and the weights pass by those. Both ways give the same
// bytes.
#include "convolution/winograd/collect.h"
#include "convolution/winograd/spread.h"
#include "convolution/winograd/weights.h"

enum { DEPTH = 32 }; // the sources in a block of weights

typedef struct {
    hc_tiling tiling;
    bool stores_weights;
    int region_tiles;
    // Where each part of a thread's scratch starts. The first is for the slab, or a block of
    // weights.
    int64_t inputs, products, collection, size;
    hc_regions regions;
    int pool, parts; // the latter of the panels
} schedule;

static int64_t panel_size(const hc_tiling *tiling) {
    return hc_matrices_size(tiling->points, tiling->sources,
                            hc_widest_panel(tiling, tiling->results));
}

static int64_t transformed_size(const hc_tiling *tiling) {
    return hc_panels_of(tiling, tiling->results) * panel_size(tiling);
}

static bool stores_weights_for(const hc_tiling *tiling, int64_t tiles) {
    return tiling->direct_taps > 1 ||
           (transformed_size(tiling) <= HC_MOST_TRANSFORMED && tiles > HC_REGION_TILES);
}

static schedule schedule_of(hc_tiling tiling, bool stores_weights) {
    schedule work = {tiling, stores_weights};
    int panel = hc_widest_panel(&tiling, tiling.results);
    int sources = hc_width_of(&tiling, (hc_span){0, tiling.sources});
    int64_t slab, inputs, products, collection;
    if (stores_weights) {
        work.region_tiles = hc_passing_tiles(&tiling);
        slab = hc_slab_size(&tiling, work.region_tiles, sources);
        inputs = hc_matrices_size(tiling.plane_points, HC_TILES_IN_A_ROW, sources);
        products = hc_matrices_size(tiling.plane_points, HC_TILES_IN_A_ROW, panel);
        collection = hc_collection_size(&tiling, work.region_tiles,
                                        hc_width_of(&tiling, (hc_span){0, tiling.results}));
    } else {
        work.region_tiles = (int)hc_min64(tiling.tiles, HC_REGION_TILES);
        slab = hc_slab_size(&tiling, work.region_tiles, DEPTH);
        inputs =
            hc_ceil_div(sources, DEPTH) * hc_matrices_size(tiling.points, work.region_tiles, DEPTH);
        products = hc_matrices_size(tiling.points, work.region_tiles, panel);
        collection = hc_collection_size(&tiling, work.region_tiles, panel);
    }
    work.inputs = hc_max64(slab, hc_weight_block_size(&tiling, DEPTH, panel));
    work.products = work.inputs + inputs;
    work.collection = work.products + products;
    work.size = work.collection + collection;
    return work;
}

static bool applies(const hc_pass_plan *plan) {
    const hc_conv_problem *problem = plan->problem;
    if (problem->kind != HC_CONV_LAYER || plan->pass == HC_BACKWARD_WEIGHTS ||
        !problem->allows_rounding)
        return false;
    bool pools_by_2 = problem->pool.z == 2 && problem->pool.y == 2 && problem->pool.x == 2;
    return (hc_pool_places(problem) == 1 || (pools_by_2 && plan->pass == HC_FORWARD)) &&
           hc_tiling_of(plan).cycles < INFINITY;
}

static void describe(hc_pass_plan *plan) {
    hc_tiling tiling = hc_tiling_of(plan);
    for (int a = 0; a < HC_AXES; a++)
        plan->traits.grain.at[a] = hc_tile_size(&tiling).at[a] / plan->problem->pool.at[a];
}

static bool set_up(hc_pass_plan *plan) {
    hc_tiling tiling = hc_tiling_of(plan);
    plan->scratch_size = schedule_of(tiling, false).size;
    if (stores_weights_for(&tiling, tiling.tiles)) {
        plan->scratch_size = hc_max64(plan->scratch_size, schedule_of(tiling, true).size);
        plan->common_size = transformed_size(&tiling);
    }
    return true;
}

static hc_span sources_from(const hc_tiling *tiling, int first) {
    return (hc_span){first, hc_min(tiling->sources, first + DEPTH)};
}

static hc_weight_block load_weights(const hc_conv_task *task, int panel, int first_source,
                                    int thread) {
    const hc_tiling *tiling = &((const schedule *)task->details)->tiling;
    hc_weight_block block = hc_weight_block_at(tiling, sources_from(tiling, first_source),
                                               hc_panel_at(tiling, tiling->results, panel),
                                               hc_scratch_of(task->plan, thread));
    hc_load_weight_block(&block, task->job->pass,
                         hc_array_at(task->plan->problem->weights, task->job->weight_set));
    return block;
}

static hc_matrices stored_weights(const hc_conv_task *task, int panel) {
    const hc_tiling *tiling = &((const schedule *)task->details)->tiling;
    return hc_matrices_at(hc_common_scratch(task->plan) + panel * panel_size(tiling),
                          tiling->sources,
                          hc_width_of(tiling, hc_panel_at(tiling, tiling->results, panel)));
}

static void store_weights(void *context, int64_t first, int64_t end, int thread) {
    const hc_conv_task *task = context;
    const hc_tiling *tiling = &((const schedule *)task->details)->tiling;
    int blocks = hc_ceil_div(tiling->sources, DEPTH);
    for (int piece = (int)first; piece < end; piece++) {
        hc_weight_block block = load_weights(task, piece / blocks, piece % blocks * DEPTH, thread);
        hc_matrices to = stored_weights(task, piece / blocks);
        to.values += block.features.first * to.row_stride;
        for (int row = 0; row < hc_point_rows(tiling); row++)
            hc_spread_weights(&block, row, hc_from_point(to, row * tiling->x->shape.points));
    }
}

// Short rows of tiles are multiplied several at a time.
static void convolve_plane(const hc_conv_task *task, const hc_slab *slab, int plane,
                           const hc_collection *collection) {
    const schedule *work = task->details;
    const hc_tiling *tiling = &work->tiling;
    hc_span all_rows = {0, hc_tile_rows(slab->region)};
    int chunks = hc_ceil_div(all_rows.end, HC_TILES_IN_A_ROW / slab->region.shape.nx);
    for (int chunk = 0; chunk < chunks; chunk++) {
        hc_span rows = hc_part_of(all_rows, chunks, chunk);
        hc_products job = {.points = tiling->plane_points,
                           .rows = (rows.end - rows.first) * slab->region.shape.nx,
                           .depth = tiling->sources};
        job.a = hc_matrices_at(slab->values + work->inputs, job.rows,
                               hc_width_of(tiling, slab->features));
        hc_spread_plane(slab, plane, rows, job.a);
        for (int panel = collection->panels.first; panel < collection->panels.end; panel++) {
            job.b = hc_from_point(stored_weights(task, panel), plane * tiling->plane_points);
            job.c = hc_matrices_at(slab->values + work->products, job.rows, (int)job.b.row_stride);
            tiling->kernels->multiply(&job);
            hc_collect_plane(collection, panel, plane, rows, job.c);
        }
    }
}

static void convolve_narrow_plane(const hc_conv_task *task, const hc_slab *slab, int plane,
                                  const hc_collection *collection) {
    const hc_tiling *tiling = slab->tiling;
    for (int row = 0; row < hc_tile_rows(slab->region); row++) {
        hc_products job = {hc_spread_along_y(slab, plane, row), .points = tiling->plane_points,
                           .rows = slab->region.shape.nx * HC_DIRECT_PIXELS};
        for (int panel = collection->panels.first; panel < collection->panels.end; panel++) {
            job.b = hc_from_point(stored_weights(task, panel), plane * tiling->plane_points);
            job.c = hc_room_along_y(collection, (int)job.b.row_stride);
            tiling->kernels->convolve(&job);
            hc_collect_along_y(collection, panel, plane, row);
        }
    }
}

static void pass_tiles_by_weights(const hc_conv_task *task, hc_box region, hc_span panels,
                                  int thread) {
    const schedule *work = task->details;
    const hc_tiling *tiling = &work->tiling;
    float *scratch = hc_scratch_of(task->plan, thread);
    hc_slab slab = hc_spread_along_z(tiling, HC_FROM_INPUTS, hc_source_of(task->job), region,
                                     (hc_span){0, tiling->sources / tiling->direct_taps}, scratch);
    hc_collection collection = {tiling, region, panels, scratch + work->collection};
    for (int plane = 0; plane < tiling->z->shape.points; plane++)
        (tiling->direct_taps > 1 ? convolve_narrow_plane : convolve_plane)(task, &slab, plane,
                                                                           &collection);
    hc_store_collection(&collection, task->job, work->pool);
}

// The stored inputs for one block of weights lie together, in the order of their use.
static hc_matrices stored_inputs(const hc_conv_task *task, int tiles, int first_source,
                                 int thread) {
    const schedule *work = task->details;
    int64_t start =
        work->inputs + first_source / DEPTH * hc_matrices_size(work->tiling.points, tiles, DEPTH);
    return hc_matrices_at(hc_scratch_of(task->plan, thread) + start, tiles,
                          hc_width_of(&work->tiling, sources_from(&work->tiling, first_source)));
}

static void multiply_panel(const hc_conv_task *task, int tiles, int panel, hc_matrices products,
                           int thread) {
    const hc_tiling *tiling = &((const schedule *)task->details)->tiling;
    for (int first = 0; first < tiling->sources; first += DEPTH) {
        hc_weight_block block = load_weights(task, panel, first, thread);
        hc_products job = {stored_inputs(task, tiles, first, thread),
                           block.row,
                           products,
                           tiling->x->shape.points,
                           tiles,
                           block.features.end - first,
                           .adds = first > 0};
        for (int row = 0; row < hc_point_rows(tiling); row++) {
            hc_spread_weights(&block, row, block.row);
            tiling->kernels->multiply(&job);
            job.a = hc_from_point(job.a, job.points);
            job.c = hc_from_point(job.c, job.points);
        }
    }
}

static void pass_weights_by_tiles(const hc_conv_task *task, hc_box region, hc_span panels,
                                  int thread) {
    const schedule *work = task->details;
    const hc_tiling *tiling = &work->tiling;
    float *scratch = hc_scratch_of(task->plan, thread);
    int tiles = hc_tile_count(region);
    for (int first = 0; first < tiling->sources; first += DEPTH)
        hc_spread(tiling, HC_FROM_INPUTS, hc_source_of(task->job), region,
                  sources_from(tiling, first), scratch,
                  stored_inputs(task, tiles, first, thread).values);
    for (int panel = panels.first; panel < panels.end; panel++) {
        hc_matrices products =
            hc_matrices_at(scratch + work->products, tiles,
                           hc_width_of(tiling, hc_panel_at(tiling, tiling->results, panel)));
        multiply_panel(task, tiles, panel, products, thread);
        hc_collection collection = {tiling, region, {panel, panel + 1}, scratch + work->collection};
        for (int plane = 0; plane < tiling->z->shape.points; plane++)
            hc_collect_plane(&collection, panel, plane, (hc_span){0, hc_tile_rows(region)},
                             hc_from_point(products, plane * tiling->plane_points));
        hc_store_collection(&collection, task->job, work->pool);
    }
}

static void finish_regions(void *context, int64_t first, int64_t end, int thread) {
    const hc_conv_job *job = ((const hc_conv_task *)context)->job;
    const schedule *work = ((const hc_conv_task *)context)->details;
    for (int64_t index = first; job->epilogue && index < end; index++)
        job->epilogue(job->epilogue_context,
                      hc_region_pixels(&work->tiling, hc_region_at(&work->regions, index), job->box,
                                       work->pool),
                      thread);
}

static void convolve_pieces(void *context, int64_t first, int64_t end, int thread) {
    const hc_conv_task *task = context;
    const schedule *work = task->details;
    hc_span panels = {0, hc_panels_of(&work->tiling, work->tiling.results)};
    for (int64_t piece = first; piece < end; piece++) {
        (work->stores_weights ? pass_tiles_by_weights : pass_weights_by_tiles)(
            task, hc_region_at(&work->regions, piece / work->parts),
            hc_part_of(panels, work->parts, piece % work->parts), thread);
        if (work->parts == 1)
            finish_regions(context, piece, piece + 1, thread);
    }
}

// Each part transforms the input again, so there are parts only where threads would be idle.
static void run(const hc_pass_plan *plan, const hc_conv_job *job) {
    hc_tiling tiling = hc_tiling_of(plan);
    hc_shape tiles = hc_regions_of(job->box, plan->traits.grain, 1).parts;
    schedule work = schedule_of(tiling, stores_weights_for(&tiling, hc_shape_size(tiles)));
    work.pool = plan->problem->pool.x;
    work.regions = hc_regions_of(job->box, plan->traits.grain, work.region_tiles);
    int64_t regions = hc_shape_size(work.regions.parts);
    int panels = hc_panels_of(&tiling, tiling.results);
    work.parts = (int)hc_min64(panels, hc_ceil_div64(plan->resources.team.threads, regions));
    hc_conv_task task = {plan, job, &work};
    if (work.stores_weights)
        hc_share_task(task, (int64_t)panels * hc_ceil_div(tiling.sources, DEPTH), false,
                      store_weights);
    hc_share_task(task, regions * work.parts, true, convolve_pieces);
    if (work.parts > 1 && job->epilogue)
        hc_share_task(task, regions, false, finish_regions);
}

const hc_conv_method hc_winograd_method = {"Winograd",
                                           applies,
                                           hc_winograd_cost,
                                           set_up,
                                           .run = run,
                                           .describe = describe,
                                           .calls_epilogue = true,
                                           .cost_of_part = hc_winograd_cost_of_part};
