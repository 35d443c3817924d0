#include "connections/init/patches.h"

#include "column/step/threads.h"

#include <string.h>

typedef struct {
    const hc_method *method;
    const hc_conn *conn;
    bool is_drawn;
    uint32_t first_seed;
    float *values;
    float *whole; // a patch for each thread, if this rank keeps only a part of each
} walk;

static void keep_part(const hc_patch *patch, hc_box part, float *to) {
    hc_box whole = {.shape = patch->shape};
    int64_t length = (int64_t)part.shape.nx * part.shape.nf;
    for (hc_point at = part.origin; at.z < part.origin.z + part.shape.nz; at.z++)
        for (at.y = part.origin.y; at.y < part.origin.y + part.shape.ny; at.y++, to += length)
            memcpy(to, patch->values + hc_first_patch(whole, at), (size_t)length * sizeof *to);
}

static void fill_arbors(const walk *job, int64_t index, int thread) {
    const hc_weights *weights = job->conn->weights;
    hc_patch_owner owner = hc_owner_of_patch(weights, index);
    int64_t seed = weights->per_neuron
                       ? hc_first_patch(hc_extended_layer(job->conn->pre), owner.at) + owner.feature
                       : index;
    hc_taus generator = hc_taus_seeded(job->first_seed + (uint32_t)seed);
    hc_patch patch = {job->conn, owner, .shape = hc_patch_shape(&weights->geometry),
                      .generator = job->is_drawn ? &generator : NULL};
    patch.size = hc_element_size(patch.shape);
    for (; patch.arbor < weights->arbors; patch.arbor++) {
        float *kept = job->values + (patch.arbor * weights->kernels + index) * weights->patch_size;
        patch.values = job->whole ? job->whole + thread * patch.size : kept;
        hc_fill(patch.values, patch.size, 0);
        ((const hc_patch_init_type *)job->method->type)->fill(job->method, &patch);
        if (job->whole)
            keep_part(&patch, weights->part, kept);
    }
}

static void copy_arbors(const walk *job, int64_t from, int64_t to) {
    const hc_weights *weights = job->conn->weights;
    for (int arbor = 0; arbor < weights->arbors; arbor++) {
        float *first = job->values + arbor * hc_arbor_size(weights);
        memcpy(first + to * weights->patch_size, first + from * weights->patch_size,
               (size_t)weights->patch_size * sizeof *first);
    }
}

static void fill_patches(void *context, int64_t first, int64_t end, int thread) {
    const walk *job = context;
    const hc_weights *weights = job->conn->weights;
    int64_t period = (int64_t)weights->geometry.axis[HC_X].shrink * weights->geometry.filters;
    for (int64_t index = first; index < end; index++) {
        int64_t twin = index - period;
        if (!job->is_drawn && twin >= first &&
            hc_owner_of_patch(weights, twin).kernel == hc_owner_of_patch(weights, index).kernel)
            copy_arbors(job, twin, index);
        else
            fill_arbors(job, index, thread);
    }
}

static bool walk_patches(walk job) {
    hc_weights *weights = job.conn->weights;
    const hc_column *column = job.conn->object.column;
    int64_t size = hc_element_size(hc_patch_shape(&weights->geometry));
    hc_pool pool = {0};
    if (size != weights->patch_size) {
        job.whole = hc_pool_alloc(&pool, hc_product(column->threads, size), sizeof *job.whole);
        if (!job.whole)
            return hc_blame(&job.conn->object, "weightInitType");
    }
    job.values = hc_weights_write(weights, 0);
    hc_parallel_for(column, weights->kernels, fill_patches, &job);
    hc_pool_free(&pool);
    return true;
}

bool hc_compute_patches(hc_method *method, hc_object *owner) {
    return walk_patches((walk){method, (hc_conn *)owner});
}

bool hc_draw_patches(hc_method *method, hc_object *owner) {
    const hc_conn *conn = (hc_conn *)owner;
    int64_t seeds = conn->weights->per_neuron ? hc_shape_size(hc_extended_layer(conn->pre).shape)
                                              : conn->weights->kernels;
    return walk_patches((walk){method, conn, true, hc_column_take_seeds(owner->column, seeds)});
}
