// The layers and connections that lead to a trainer's output, and the pass forwards.
#ifndef HC_TRAIN_NETWORK_H
#define HC_TRAIN_NETWORK_H

#include "base/index.h"
#include "column/interface/conn.h"
#include "io/weights/parameter.h"

typedef struct {
    hc_layer *layer;
    bool is_source;      // nothing leads to it
    bool needs_gradient; // something that learns leads to it

    // The plan of the backward walk (train/backward.h).
    hc_tensor gradient, scattered;
    struct hc_gradient_store *store;
    hc_halo_plan *halo_plan; // NULL if the gradient has no halo
    hc_list jobs, row_jobs;  // of hc_backward: through its inputs, and those that give it rows
    bool is_cut_off;         // no connection gives it a gradient, as when their channels count 0
} hc_node;

typedef struct {
    hc_object *trainer;
    hc_list nodes; // each after all that lead to it, so the output is last
    hc_index node_by_name;
    // The layers that the sources and the target have their values from, and the filters between:
    // layers such as a RescaleLayer, which are functions of their original. Each follows its own.
    hc_list inputs, filters;
    hc_list parameters, learned; // of hc_parameter: all, and those that are not frozen
} hc_network;

// Refuses a path that gradients cannot follow.
bool hc_network_resolve(hc_network *network, hc_object *trainer, hc_layer *output,
                        hc_layer *target);
bool hc_network_allocate(hc_network *network);
hc_node *hc_node_of(const hc_network *network, const hc_layer *layer);

// Dropout acts only while this is on, and only in a network that has something to learn.
void hc_network_set_training(const hc_network *network, bool is_training);
// Updates all but the inputs again, outside of any step. Collective.
void hc_network_forward(const hc_network *network);

#endif
