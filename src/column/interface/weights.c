#include "column/interface/weights.h"

#include "column/step/threads.h"

#include <limits.h>
#include <string.h>

enum { PIECE_VALUES = 1 << 16 };

hc_weights hc_weights_like(const hc_weights *weights) {
    return (hc_weights){.geometry = weights->geometry,
                        .arbors = weights->arbors,
                        .per_neuron = weights->per_neuron,
                        .column = weights->column,
                        .pre = weights->pre,
                        .post = weights->post};
}

hc_box hc_area_of(hc_domain layer, hc_place parts, hc_place at) {
    hc_box box = hc_share(layer, parts, at);
    box.first_element = 0;
    box.shape.nb = 1;
    return box;
}

hc_box hc_weights_held_by(const hc_weights *weights, hc_place parts, hc_place at) {
    if (!weights->per_neuron)
        return (hc_box){.shape = hc_cell_shape(&weights->geometry)};
    return hc_box_with_halo(hc_area_of(weights->pre, parts, at),
                            hc_geometry_halo(&weights->geometry));
}

hc_box hc_weights_part_of(const hc_weights *weights, hc_place parts, hc_place at) {
    return hc_patches_are_cut(weights) ? hc_area_of(weights->post, parts, at)
                                       : (hc_box){.shape = hc_patch_shape(&weights->geometry)};
}

int64_t hc_first_patch(hc_box held, hc_point pixel) {
    int64_t index = 0;
    for (int a = 0; a < HC_AXES; a++)
        index = index * held.shape.extent[a] + pixel.at[a] - held.origin.at[a];
    return index * held.shape.nf;
}

hc_patch_owner hc_owner_of_patch(const hc_weights *weights, int64_t patch) {
    hc_box held = weights->held;
    hc_patch_owner owner = {hc_point_at(held.shape, patch / held.shape.nf),
                            .feature = (int)(patch % held.shape.nf)};
    for (int a = 0; a < HC_AXES; a++)
        owner.at.at[a] += held.origin.at[a];
    owner.kernel = hc_first_kernel(&weights->geometry, owner.at) + owner.feature;
    return owner;
}

float hc_max_over_holders(const hc_weights *weights, float value) {
    hc_sum all = {0};
    hc_sum_show(&all, 1, &value);
    if (weights->per_neuron)
        hc_reduce_sums(weights->column->grid.slice, &all, 1);
    return hc_sum_greatest(&all);
}

bool hc_has_rim(const hc_weights *weights) {
    hc_point halo = hc_geometry_halo(&weights->geometry);
    return weights->per_neuron && (halo.z > 0 || halo.y > 0 || halo.x > 0);
}

int64_t hc_piece_capacity(const hc_weights *weights) {
    return hc_max64(PIECE_VALUES, hc_element_size(hc_patch_shape(&weights->geometry)));
}

bool hc_check_patch_count(hc_shape held) {
    return hc_element_size(held) <= INT32_MAX ||
           hc_fail("%s patches are too many for one file; use more I/O blocks",
                   hc_format_shape(held).text);
}

static bool create_staging(hc_weights *weights, hc_pool *pool) {
    const hc_grid *grid = &weights->column->grid;
    if (!hc_check_patch_count(hc_weights_held_by(weights, grid->blocks, grid->block_at).shape))
        return false;
    if (hc_is_block_root(grid))
        weights->staging = hc_pool_alloc(pool, hc_piece_capacity(weights), 2 * sizeof(float));
    return weights->staging || !hc_is_block_root(grid);
}

bool hc_weights_allocate(hc_weights *weights, hc_pool *pool) {
    hc_grid grid = weights->per_neuron ? weights->column->grid : (hc_grid){.size = HC_ONE_PART};
    weights->held = hc_weights_held_by(weights, grid.size, grid.at);
    weights->part = hc_weights_part_of(weights, grid.size, grid.at);
    weights->kernels = hc_element_size(weights->held.shape);
    weights->patch_size = hc_element_size(weights->part.shape);
    if (weights->kernels > INT_MAX || weights->patch_size > INT_MAX)
        return hc_fail("%.4g weights are too many",
                       (double)weights->kernels * (double)weights->patch_size * weights->arbors);
    hc_shape shape = {.nb = weights->arbors,
                      .nz = 1,
                      .ny = 1,
                      .nx = (int)weights->kernels,
                      .nf = (int)weights->patch_size};
    return hc_tensor_create(&weights->values, pool, shape, (hc_point){.x = 0}) &&
           (!weights->per_neuron || create_staging(weights, pool));
}

typedef struct {
    const hc_weights *source, *target;
    const float *from;
    float *to;
} transposition;

// Finds where the source holds the synapses from `pre` to `post`, if it does.
static bool find_synapses(const hc_weights *source, hc_point pre, hc_point post, int64_t *offset) {
    if (!hc_box_contains(source->held, pre) ||
        !hc_box_contains((hc_box){.shape = source->post.shape}, post))
        return false;
    hc_point entry = hc_point_minus(post, hc_patch_corner(&source->geometry, pre));
    *offset = hc_first_patch(source->held, pre) * source->patch_size +
              hc_first_patch(source->part, entry);
    return true;
}

// The source has every synapse with an end in this rank's subdomains, and so the transpose has too.
// The others, between two halos, may stay zero.
static void transpose_pixels(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const transposition *job = context;
    const hc_weights *target = job->target;
    hc_box part = target->part;
    int features = target->held.shape.nf;
    int64_t taps = target->patch_size / part.shape.nf, from_size = job->source->patch_size;
    for (int64_t index = first; index < end; index++) {
        int64_t patch = index / taps * features, offset;
        hc_point pixel = hc_owner_of_patch(target, patch).at;
        hc_point other = hc_point_at(part.shape, index % taps);
        for (int a = 0; a < HC_AXES; a++)
            other.at[a] += part.origin.at[a] + hc_head(target->geometry.axis[a], pixel.at[a]);
        if (!find_synapses(job->source, other, pixel, &offset))
            continue;
        float *to = job->to + patch * target->patch_size + index % taps * part.shape.nf;
        for (int g = 0; g < features; g++, to += target->patch_size)
            for (int f = 0; f < part.shape.nf; f++)
                to[f] = job->from[offset + f * from_size + g];
    }
}

static void transpose_arbor(const hc_weights *source, hc_weights *target, int arbor) {
    transposition job = {source, target, hc_weights_read(source, arbor),
                         hc_weights_write(target, arbor)};
    if (target->per_neuron)
        hc_parallel_for(target->column,
                        hc_arbor_size(target) / target->held.shape.nf / target->part.shape.nf,
                        transpose_pixels, &job);
    else
        hc_transpose_weights(&source->geometry, job.from, job.to);
}

typedef struct {
    const float *from;
    float *to;
} copying;

static void copy_values(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const copying *job = context;
    memcpy(job->to + first, job->from + first, (size_t)(end - first) * sizeof *job->to);
}

void hc_weights_copy(hc_weights *weights, const hc_weights *source) {
    hc_parallel_for(weights->column, weights->arbors * hc_arbor_size(weights), copy_values,
                    &(copying){hc_weights_read(source, 0), hc_weights_write(weights, 0)});
}

void hc_weights_refresh(hc_weights *weights) {
    hc_weights *source = weights->copy_of ? weights->copy_of : weights->transpose_of;
    if (source)
        hc_weights_refresh(source);
    if (source && weights->source_version != source->version) {
        if (weights->copy_of)
            hc_weights_copy(weights, source);
        for (int arbor = 0; weights->transpose_of && arbor < weights->arbors; arbor++)
            transpose_arbor(source, weights, arbor);
        weights->source_version = source->version;
    }
}
