// The connection interface. A connection delivers what it makes of its pre layer's published
// activity to an input channel of its post layer. It does so once for each of its arbors, which
// each have a delay and weights of their own.
#ifndef HC_COLUMN_INTERFACE_CONN_H
#define HC_COLUMN_INTERFACE_CONN_H

#include "column/interface/layer.h"
#include "column/interface/weights.h"

// Whole rows y .. y + count - 1 of slice z of a layer, one after the other in memory.
typedef struct {
    float *values;
    int z, y, count, nx;
} hc_rows;

// A request to add scale * (what one arbor makes of `pre`) to some rows of the post layer's
// subdomain.
typedef struct {
    int arbor, element, thread;
    hc_field pre;
    float scale;
    hc_rows post;
    bool overwrites; // the rows have not been cleared; only if hc_tiling allows it
} hc_delivery;

// What the engine must know to cut a connection's deliveries into tiles. Zeros are the default.
typedef struct {
    int row_multiple;    // it computes so many rows at once
    int wanted_rows;     // it repeats work at a tile's edges, which so many rows make up for
    hc_span inner_rows;  // their delivery, `prepare` included, needs no halo from the ranks along y
    bool can_overwrite;  // `deliver` heeds hc_delivery.overwrites
    bool sets_potential; // `prepare` sets the post layer's, so there is nothing to deliver
} hc_tiling;

// A request to take a gradient back through a connection.
typedef struct {
    hc_conn *conn;
    // Times `scale`, the gradient of what the connection delivered, with the halo that was claimed.
    const hc_tensor *post;
    float scale;
    hc_tensor *pre;    // the gradient of the pre layer's activity, halo apart; NULL if not needed
    bool overwrites;   // `pre` holds nothing yet: all of it must be set, not added to
    hc_row_pass *then; // what comes next for `pre`, if this job completes it; may be NULL
} hc_backward;

typedef struct {
    hc_type type;
    // For a type whose layers are not parameters: sets `pre` and `post`.
    bool (*find_layers)(hc_conn *conn);
    // Once before the deliveries of an update. Collective.
    void (*prepare)(hc_conn *conn);
    // Carries out one request. Runs on many threads at once.
    void (*deliver)(const hc_conn *conn, const hc_delivery *order);
    hc_tiling (*tiling)(const hc_conn *conn); // once it has allocated; may be NULL
    // What a delivery costs a direct method, if not a patch for each pre neuron.
    double (*flop)(const hc_conn *conn);
    // Finds the gradients of its own parameters and of the pre layer. Only for the former may it
    // read the pre layer's activity. Collective.
    void (*backpropagate)(hc_backward *job);
    // If there is one, this finds the pre layer's instead, row by row and later, when that layer
    // can take each row on while it is in cache. Runs on many threads at once.
    void (*backpropagate_row)(const hc_backward *job, const hc_row *row, float *gradient);
    // Changes the weights if that is due, and says whether it did. Collective.
    bool (*learn)(hc_conn *conn);
    // After all connections have learned, for those that did; and for all at time 0.
    void (*normalize)(hc_conn *conn);
} hc_conn_type;

// Weights that are written to NAME<suffix>.pvp at the connection's output times.
typedef struct {
    const char *suffix;
    const hc_weights *weights;
} hc_weight_output;

// What a connection needs of the subdomains of its two layers (setup/cuts.c).
typedef enum {
    HC_LINED_UP, // on each rank they cover the same part of the column
    HC_SHIFTED,  // nothing, since it reads its pre layer through hc_conn_input alone
    HC_ANY_CUTS, // nothing, since it has views of its own
} hc_joint;

struct hc_conn {
    hc_object object;
    hc_layer *pre, *post;
    int channel; // -1 delivers nothing
    int arbors;
    hc_array delay;
    hc_weights *weights; // its own, another's, or NULL
    hc_output_times output;
    bool compress_output;
    hc_list outputs; // of hc_weight_output
    hc_joint joint;  // a type may change it when it resolves
    // A type may set it as it allocates. Its input then reaches as far as the post subdomain would
    // need if its rows were rounded outwards to multiples of this.
    int row_grain;

    int *delay_steps;                 // for each arbor
    struct hc_shifted_input *shifted; // for each arbor, if the layers do not line up
    bool has_learned;
    hc_point gradient_halo; // how far its backward pass reads around the post layer's subdomain
    bool learns_from_halo;  // not only for the pre layer's gradient, but for its own too
};

// The tables that connections share. The first includes the next two.
extern const hc_param hc_conn_head_params[], hc_conn_layer_params[], hc_conn_channel_params[],
    hc_conn_delay_params[], hc_conn_output_params[];

static inline const hc_conn_type *hc_conn_type_of(const hc_conn *conn) {
    return (const hc_conn_type *)conn->object.type;
}

// For types, as they resolve. Beyond the post layer's edge its gradient is 0, or wraps around if
// the pre layer is periodic.
void hc_conn_claim_gradient_halo(hc_conn *conn, hc_point halo);
bool hc_reads_gradient_halo(const hc_conn *conn);
// For types, as they allocate: the shape, halo and strides of a layer's gradient, without values.
hc_tensor hc_gradient_layout(const hc_layer *layer);

// For types, as they allocate. Does nothing if the connection writes no files.
bool hc_conn_add_output(hc_conn *conn, const char *suffix, const hc_weights *weights);

// What an arbor delivers from: the published activity, with its halo, of the part of the pre layer
// that lines up with the post subdomain. It holds from `prepare` to the end of the deliveries.
const hc_tensor *hc_conn_input(const hc_conn *conn, int arbor);

// Adds to the profile so many deliveries, or passes of a trainer that are as large.
void hc_conn_count_passes(hc_conn *conn, int passes);

// For the engine: before and after the type's own `resolve`.
bool hc_conn_resolve_layers(hc_conn *conn);
bool hc_conn_resolve_delays(hc_conn *conn);

#endif
