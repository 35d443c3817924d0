// Values of a layer or a connection that a trainer can learn, such as weights, a bias or a gain.
// Every rank holds them whole. Checkpoints and exported files name them after their owner.
#ifndef HC_IO_WEIGHTS_PARAMETER_H
#define HC_IO_WEIGHTS_PARAMETER_H

#include "column/interface/weights.h"
#include "io/npy.h"

typedef struct {
    hc_object *owner;
    const char *suffix; // after the owner's name
    bool is_bias;       // which weightDecay leaves alone
    bool is_frozen;
    hc_weights values;
    hc_npy_shape npy_shape;
    bool npy_is_transposed; // in a .npy file the kernel's index is the last, not the first

    // A trainer that learns the parameter makes these.
    hc_weights gradient, moments[2];
    hc_running_sum sum;
} hc_parameter;

// A parameter with one value for each feature.
hc_parameter hc_feature_parameter(int features);
// Adds a parameter to its owner. A type calls this in its resolve stage.
bool hc_add_parameter(hc_object *owner, hc_parameter *parameter, const char *suffix,
                      bool is_frozen);
// Gives the owner's parameters memory, and declares them as state, in a type's allocate stage.
bool hc_allocate_parameters(hc_object *owner);

// Whether the object has a parameter that is not frozen.
bool hc_learns(const hc_object *object);
// NULL unless a trainer is learning the parameter.
float *hc_gradient_of(hc_parameter *parameter);

// Copy the values to and from an array of `npy_shape`.
void hc_get_parameter(const hc_parameter *parameter, float *values);
void hc_set_parameter(hc_parameter *parameter, const float *values);
// Writes FOLDER/NAME<suffix>.npy. Not collective.
bool hc_export_parameter(const hc_parameter *parameter, const char *folder);
// Reads such a file. Collective.
bool hc_import_parameter(hc_parameter *parameter, const char *path);

#endif
