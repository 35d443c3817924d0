// The connection interface.
#ifndef HC_COLUMN_CONN_H
#define HC_COLUMN_CONN_H

#include "column/layer.h"
#include "column/weights.h"

typedef struct {
    hc_type type;
    // Adds scale * (what one arbor makes of `pre`) to some rows of the post layer's tile. Runs on
    // many threads at once.
    void (*deliver)(const hc_conn *conn, int arbor, hc_field pre, float scale, hc_rows post);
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

    int *delay_steps; // for each arbor
    bool has_learned;
};

extern const hc_param hc_conn_layer_params[], hc_conn_channel_params[], hc_conn_delay_params[],
    hc_conn_output_params[];

static inline const hc_conn_type *hc_conn_type_of(const hc_conn *conn) {
    return (const hc_conn_type *)conn->object.type;
}

// For types, as they allocate. Does nothing if the connection writes no files.
bool hc_conn_add_output(hc_conn *conn, const char *suffix, const hc_weights *weights);

// For the engine: before and after the type's own `resolve`.
bool hc_conn_resolve_layers(hc_conn *conn);
bool hc_conn_resolve_delays(hc_conn *conn);

#endif
