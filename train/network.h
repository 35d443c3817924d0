// The layers and connections that lead to a trainer's output, and the pass forwards.
#ifndef HC_TRAIN_NETWORK_H
#define HC_TRAIN_NETWORK_H

#include "base/index.h"
#include "column/interface/conn.h"
#include "io/weights/parameter.h"
#include "train/stores.h"

// A step back through a connection.
typedef struct {
    hc_backward job;
    hc_store *activity; // where the pre layer's is made again, if it is lent and needed
} hc_edge;

typedef struct {
    hc_layer *layer;
    bool is_source;      // nothing leads to it
    bool needs_gradient; // something that learns leads to it
    int outputs;         // the network's connections from it

    // The rest is planned by train/plan.h.
    hc_tensor gradient;
    hc_store *store, *activity; // of the gradient, and on the way forwards of a lent activity
    hc_halo_plan *halo_plan;    // NULL if the gradient has no halo
    hc_list edges;              // through its inputs
    // The jobs that give it its gradient: row by row, and the last of those that give it whole.
    hc_list row_jobs;
    const hc_backward *last_job;
    bool is_cut_off;  // there are none, as when its outputs' channels count 0
    hc_row_pass pass; // through its activation
} hc_node;

typedef struct {
    hc_object *trainer;
    hc_list nodes; // in the order in which they update, so the output is last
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
// The layer that a filter has its values from in the end, or else the layer itself.
hc_layer *hc_origin_of(const hc_network *network, hc_layer *layer);

// Dropout acts only while this is on, and only in a network that has something to learn.
void hc_network_set_training(const hc_network *network, bool is_training);
// Updates all but the inputs again, outside of any step. Collective.
void hc_network_forward(const hc_network *network);

#endif
