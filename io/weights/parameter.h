// Values of a layer or a connection that a trainer can learn, such as weights, a bias or a gain.
// Every rank holds them whole. Checkpoints and exported files name them after their owner.
//
// An owner's backward pass gives each learned parameter its gradient in one of two ways, which both
// overwrite. That of a large parameter is a block sum, of which a rank gets only its shard. That of
// a small one is whole, with the same bytes on every rank, as an order-free sum gives it.
#ifndef HC_IO_WEIGHTS_PARAMETER_H
#define HC_IO_WEIGHTS_PARAMETER_H

#include "column/interface/state.h"
#include "column/interface/weights.h"
#include "io/npy.h"
#include "mpi/block_sum.h"

typedef struct {
    hc_object *owner;
    const char *suffix; // after the owner's name
    bool is_bias;       // which weightDecay leaves alone
    bool is_frozen;     // no trainer may learn it
    bool is_statistic;  // frozen, but its owner changes it
    hc_weights values;
    hc_npy_shape npy_shape;
    bool npy_is_transposed; // in a .npy file the kernel's index is the last, not the first

    bool is_learned; // by a trainer; known when the owner allocates
    // A learned parameter has one of these two.
    hc_block_sum *sum;
    float *gradient;
} hc_parameter;

// A parameter with one value for each feature.
hc_parameter hc_feature_parameter(int features);
// These two add a parameter to its owner. A type calls them in its resolve stage. A statistic, such
// as a running mean, is checkpointed, exported and imported like the others, but has no gradient.
bool hc_add_parameter(hc_object *owner, hc_parameter *parameter, const char *suffix,
                      bool is_frozen);
bool hc_add_statistic(hc_object *owner, hc_parameter *parameter, const char *suffix);
// Gives the owner's parameters memory, and declares them as state, in a type's allocate stage.
bool hc_allocate_parameters(hc_object *owner);
// Makes `sum`, in the same stage, if the parameter is learned. The result must be laid out as the
// values are. The backward pass then writes hc_block_sum_terms.
bool hc_sum_in_blocks(hc_parameter *parameter, hc_block_sum_shape shape);

// Whether the object has a parameter that is not frozen.
bool hc_learns(const hc_object *object);

// Where the backward pass writes a whole gradient. NULL unless a trainer is learning the parameter.
static inline float *hc_gradient_of(const hc_parameter *parameter) {
    return parameter->gradient;
}

// The rest is for a trainer, which allocates after the owners.
bool hc_allocate_gradient(hc_parameter *parameter);
// The values whose gradient this rank gets.
hc_shard hc_parameter_shard(const hc_parameter *parameter);
// Allocates state that has a value for each of those, such as a moment. In a checkpoint it looks
// like the parameter, with a further suffix.
hc_state *hc_declare_companion(const hc_parameter *parameter, const char *suffix, unsigned flags,
                               float **values);

// These three are collective. The sums travel from the end of their owner's backward pass on.
void hc_start_gradients(const hc_object *owner);
// The gradient of this rank's shard.
const float *hc_finish_gradient(hc_parameter *parameter);
// Completes an array of the parameter's size, of which each rank has set its shard.
void hc_gather_parameter(const hc_parameter *parameter, float *values);

// Copy the values to and from an array of `npy_shape`.
void hc_get_parameter(const hc_parameter *parameter, float *values);
void hc_set_parameter(hc_parameter *parameter, const float *values);
// FOLDER/NAME<suffix>.npy
hc_path hc_parameter_file(const hc_parameter *parameter, const char *folder);
// Writes that file for each, and creates the folder. Not collective.
bool hc_export_parameters(hc_list parameters, const char *folder);
// Reads such a file. Collective.
bool hc_import_parameter(hc_parameter *parameter, const char *path);

#endif
