// What connections with weights have in common, whether they own them or borrow them.
#ifndef HC_CONNECTIONS_WEIGHTED_H
#define HC_CONNECTIONS_WEIGHTED_H

#include "column/interface/conn.h"
#include "column/interface/generators.h"
#include "connections/funnel.h"
#include "connections/plans.h"

enum { HC_CONVOLVE, HC_STOCHASTIC };

typedef struct hc_weighted_conn {
    hc_conn conn;
    int accumulation;
    bool prefers_gather, shared;
    hc_shape patch;
    hc_method *normalizer; // NULL unless the connection has weights of its own
    hc_conn *original;     // the connection whose weights it borrows, if any
    hc_list borrowers;
    // Set by a borrower that must act on the original's weights before they are normalised.
    void (*follow)(struct hc_weighted_conn *self);
    struct hc_hebbian *rule; // the learning that plastic clones join, if any
    bool is_plastic;         // its weights change, by its own learning or by its original's

    // If a convolution plan delivers, by backward-data. Otherwise, or if that pass is not tiled,
    // the delivery is buffered in `sums`.
    hc_conv_plan *plan;
    hc_tensor sums; // shaped like the post subdomain
    hc_funnel *funnel;
    hc_sums released;         // by each pixel of the pre layer, to a broadcast post layer
    hc_generators generators; // for stochastic release
} hc_weighted_conn;

// The first parameters of every connection with weights, and the last ones of a borrower.
extern const hc_param hc_weighted_params[], hc_borrower_params[];
// hc_weighted_params without the names of the layers.
extern const hc_param hc_delivery_params[];
// The size of a patch, for those that state it.
extern const hc_param hc_patch_params[];

// Works out the geometry from the layers and the patch.
bool hc_weighted_geometry(hc_weighted_conn *self, hc_geometry *geometry);
// Resolves the original, and checks that `pre` and `post` are shaped like its layers.
bool hc_weighted_borrow(hc_weighted_conn *self, hc_layer *pre, hc_layer *post);
// Makes the connection deliver through these weights, whose geometry is set.
bool hc_weighted_use(hc_weighted_conn *self, hc_weights *weights);

// Takes what delivery needs, seeds included.
bool hc_weighted_allocate(hc_object *object);
// Tells the borrowers, and theirs, that the weights have been set or have learned. Collective.
void hc_weighted_lend(const hc_weighted_conn *self);

hc_tiling hc_weighted_tiling(const hc_conn *conn);
void hc_weighted_prepare(hc_conn *conn);
void hc_weighted_deliver(const hc_conn *conn, const hc_delivery *order);
#define HC_WEIGHTED_DELIVERY                                                                       \
    .prepare = hc_weighted_prepare, .deliver = hc_weighted_deliver, .tiling = hc_weighted_tiling

// Deliveries without a plan, which add all arbors to `sums`: through the patches of single neurons,
// and by stochastic release with a generator for each pre or each post neuron.
void hc_spread_patches(hc_weighted_conn *self);
bool hc_release_allocate(hc_weighted_conn *self);
void hc_release_from_pre(hc_weighted_conn *self);
void hc_release_from_post(hc_weighted_conn *self);

void hc_weighted_normalize(hc_conn *conn);
bool hc_is_normalized(const hc_conn *conn);

#endif
