// A connection's weights, and the part of them that this rank holds.
//
// Shared weights are the kernels of the unit cell, whole on every rank. Otherwise each pre neuron
// has a patch. A rank then holds those of its subdomain and of the connection's own halo around it,
// whole and equal to its neighbours' copies; but of a broadcast layer's patches, which cover the
// post layer, it holds only the entries of its post subdomain.
#ifndef HC_COLUMN_INTERFACE_WEIGHTS_H
#define HC_COLUMN_INTERFACE_WEIGHTS_H

#include "column/interface/column.h"

typedef struct hc_weights {
    hc_geometry geometry;
    int arbors;
    struct hc_weights *transpose_of, *copy_of; // what they follow, if anything
    // Weights that are shared between layers on the grid can do without these.
    bool per_neuron;
    const hc_column *column;
    hc_domain pre, post;

    hc_box held; // the pre neurons whose patches are here, in global coordinates
    hc_box part; // the entries of each patch that are here, counted from the patch's corner
    int64_t kernels, patch_size; // the sizes of those two; an arbor has their product of values
    hc_tensor values;            // a batch element for each arbor
    hc_list plans;  // that deliver through them, which connections share with their packed weights
    float *staging; // on a block's root, for weights that are not shared: room for two pieces
    int64_t version, source_version;
} hc_weights;

// Weights of the same shape, not yet allocated.
hc_weights hc_weights_like(const hc_weights *weights);

bool hc_weights_allocate(hc_weights *weights, hc_pool *pool);
// Brings weights that follow others up to date. Costs nothing if nothing has changed.
void hc_weights_refresh(hc_weights *weights);
void hc_weights_copy(hc_weights *weights, const hc_weights *source);

// Whether some patches of single neurons reach beyond the edge of the post layer.
bool hc_has_rim(const hc_weights *weights);
// Weights that are not shared pass to and from files in pieces of at most so many values.
int64_t hc_piece_capacity(const hc_weights *weights);
bool hc_check_patch_count(hc_shape held);

// hc_share without the batch.
hc_box hc_area_of(hc_domain layer, hc_place parts, hc_place at);
// What `held` and `part` are for the piece `at` of a column that is cut into `parts`: a rank, an
// I/O block, or with one part the whole connection.
hc_box hc_weights_held_by(const hc_weights *weights, hc_place parts, hc_place at);
hc_box hc_weights_part_of(const hc_weights *weights, hc_place parts, hc_place at);
// The index of the patch of feature 0 at a pixel of `held`.
int64_t hc_first_patch(hc_box held, hc_point pixel);

// Where the patch of a pixel begins in the layer that it reaches, perhaps outside of that.
static inline hc_point hc_patch_corner(const hc_geometry *geometry, hc_point pixel) {
    for (int a = 0; a < HC_AXES; a++)
        pixel.at[a] = hc_head(geometry->axis[a], pixel.at[a]);
    return pixel;
}

// Whose patch one of an arbor's `kernels` patches is.
typedef struct {
    hc_point at; // in global coordinates; for shared weights, in the unit cell
    int feature;
    int64_t kernel; // the one that this neuron would use if the weights were shared
} hc_patch_owner;

hc_patch_owner hc_owner_of_patch(const hc_weights *weights, int64_t patch);

static inline bool hc_joins_broadcast_layer(const hc_weights *weights) {
    return weights->pre.replicated || weights->post.replicated;
}

// Whether the ranks of a slice hold different parts of each patch.
static inline bool hc_patches_are_cut(const hc_weights *weights) {
    return weights->per_neuron && weights->pre.replicated && !weights->post.replicated;
}

// Collective. Turns a maximum over this rank's weights into that over the whole connection.
float hc_max_over_holders(const hc_weights *weights, float value);

static inline int64_t hc_arbor_size(const hc_weights *weights) {
    return weights->kernels * weights->patch_size;
}

// Arbors follow one another in memory.
static inline const float *hc_weights_read(const hc_weights *weights, int arbor) {
    return hc_tensor_read(&weights->values) + arbor * hc_arbor_size(weights);
}

// Call it outside parallel work: it counts the changes.
static inline float *hc_weights_write(hc_weights *weights, int arbor) {
    weights->version++;
    return hc_tensor_write(&weights->values) + arbor * hc_arbor_size(weights);
}

#endif
