// The built-in types. A new one takes its own file, and one line here.
#include "app/types.h"

#include "column/conn.h"
#include "column/probe.h"
#include "layers/input/input.h"
#include "layers/samples/layer.h"

#define BUILT_IN_TYPES(TYPE)                                                                       \
    TYPE(hc_layer_type, hc_hyper_layer)                                                            \
    TYPE(hc_layer_type, hc_ann_layer)                                                              \
    TYPE(hc_layer_type, hc_constant_layer)                                                         \
    TYPE(hc_layer_type, hc_lca_layer)                                                              \
    TYPE(hc_layer_type, hc_activation_layer)                                                       \
    TYPE(hc_input_type, hc_image_layer)                                                            \
    TYPE(hc_input_type, hc_pvp_layer)                                                              \
    TYPE(hc_sample_type, hc_npy_layer)                                                             \
    TYPE(hc_sample_type, hc_tfrecord_layer)                                                        \
    TYPE(hc_conn_type, hc_hyper_conn)                                                              \
    TYPE(hc_conn_type, hc_momentum_conn)                                                           \
    TYPE(hc_conn_type, hc_transpose_conn)                                                          \
    TYPE(hc_conn_type, hc_clone_conn)                                                              \
    TYPE(hc_conn_type, hc_ident_conn)                                                              \
    TYPE(hc_conn_type, hc_rescale_conn)                                                            \
    TYPE(hc_conn_type, hc_pooling_conn)                                                            \
    TYPE(hc_conn_type, hc_conv3d_conn)                                                             \
    TYPE(hc_conn_type, hc_dense_conn)                                                              \
    TYPE(hc_type, hc_backprop_trainer)                                                             \
    TYPE(hc_probe_type, hc_l0_norm_probe)                                                          \
    TYPE(hc_probe_type, hc_l1_norm_probe)                                                          \
    TYPE(hc_probe_type, hc_l2_norm_probe)                                                          \
    TYPE(hc_probe_type, hc_l1_norm_lca_probe)                                                      \
    TYPE(hc_probe_type, hc_energy_probe)                                                           \
    TYPE(hc_probe_type, hc_adaptive_time_scale_probe)                                              \
    TYPE(hc_probe_type, hc_knee_time_scale_probe)                                                  \
    TYPE(hc_method_type, hc_constant_v)                                                            \
    TYPE(hc_method_type, hc_zero_v)                                                                \
    TYPE(hc_method_type, hc_uniform_random_v)                                                      \
    TYPE(hc_method_type, hc_uniform_weight)                                                        \
    TYPE(hc_method_type, hc_uniform_random_weight)                                                 \
    TYPE(hc_method_type, hc_file_weight)                                                           \
    TYPE(hc_method_type, hc_glorot_uniform_weight)                                                 \
    TYPE(hc_method_type, hc_he_normal_weight)                                                      \
    TYPE(hc_method_type, hc_no_normalizer)                                                         \
    TYPE(hc_method_type, hc_normalize_l2)

#define DECLARE(kind, name) extern const kind name;
BUILT_IN_TYPES(DECLARE)

// Every kind of type starts with an hc_type.
#define LIST(kind, name) (const hc_type *)&(name),

hc_registry hc_built_in_types(void) {
    static const hc_type *const types[] = {&hc_column_type, BUILT_IN_TYPES(LIST) NULL};
    return types;
}
