// Recognises an LCA loop by its structure, and works out the energy that it minimises.
//
// The code layer is driven by D'e for each of its error layers e. Each error must be a linear sum,
// perhaps masked, of layers that the code does not affect and of the code's own D a.
#ifndef HC_APP_ACCELERATE_LOOP_H
#define HC_APP_ACCELERATE_LOOP_H

#include "column/interface/conn.h"

// A layer that enters an error unchanged, through an IdentConn or a RescaleConn.
typedef struct {
    const hc_conn *conn;
    double scale;
} hc_summand;

// One term of the energy: weight * |mask (the sum of the summands - D a)|^2 / 2.
typedef struct {
    const hc_conn *drive;      // from the error to the code, through D'
    const hc_conn *dictionary; // from the code, through D
    const hc_layer *masker;    // the MaskLayer that the error passes through, or NULL
    hc_list summands;
    double weight;
} hc_error_term;

typedef struct {
    const hc_layer *code;
    double threshold; // the weight of the L1 norm beside the terms
    bool is_signed;
    hc_list terms;
} hc_loop;

bool hc_is_lca_layer(const hc_layer *layer);
// Fails with the reason if the layer settles anywhere but at the minimum of such an energy.
bool hc_recognise_loop(const hc_layer *code, hc_pool *pool, hc_loop *loop);

#endif
