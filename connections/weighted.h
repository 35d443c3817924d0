// What connections with shared weights have in common, whether they own them or borrow them.
#ifndef HC_CONNECTIONS_WEIGHTED_H
#define HC_CONNECTIONS_WEIGHTED_H

#include "column/conn.h"

typedef struct {
    hc_conn conn;
    int accumulation;
    bool prefers_gather, shared;
    hc_shape patch;
    hc_conn *original; // of one that borrows
    bool gathers;
    bool is_plastic; // its weights change, by its own learning or by its original's
} hc_weighted_conn;

// The first parameters of all of them, and the last ones of those that borrow.
extern const hc_param hc_weighted_params[], hc_borrower_params[];
// The size of a patch, for those that state it.
extern const hc_param hc_patch_params[];

// Works out the geometry from the layers and the patch.
bool hc_weighted_geometry(hc_weighted_conn *self, hc_geometry *geometry);
// Resolves the original, and checks that `pre` and `post` are shaped like its layers.
bool hc_weighted_borrow(hc_weighted_conn *self, hc_layer *pre, hc_layer *post);
// Makes the connection deliver through these weights, whose geometry is set.
bool hc_weighted_use(hc_weighted_conn *self, hc_weights *weights);

void hc_weighted_deliver(const hc_conn *conn, const hc_delivery *order);

// Declares weights of the connection as state, and returns false if that fails.
bool hc_declare_weights(hc_conn *conn, const char *suffix, hc_weights *weights, unsigned flags);

#endif
