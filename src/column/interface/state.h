// Objects declare their state once. Writing checkpoints, resuming on any layout and checksums are
// generic code over these declarations.
#ifndef HC_COLUMN_INTERFACE_STATE_H
#define HC_COLUMN_INTERFACE_STATE_H

#include "column/interface/object.h"
#include "mpi/transfer.h"

typedef enum {
    HC_STATE_NUMBERS, // an array that every rank holds whole
    HC_STATE_FIELD,   // a value for each neuron, split over the ranks
    HC_STATE_WEIGHTS, // an hc_weights
    HC_STATE_SHARD,   // a tensor with this rank's hc_shard_of the values of shared weights
    HC_STATE_STREAM,  // the position in an output file of this rank's I/O block
} hc_state_kind;

typedef enum { HC_INT32, HC_UINT32, HC_INT64, HC_FLOAT64 } hc_number_type;

enum {
    HC_STATE_INITIAL = 1 << 0,      // loaded by initializeFromCheckpointFlag too
    HC_STATE_OPTIONAL = 1 << 1,     // the owner can do without
    HC_STATE_OURS = 1 << 2,         // optional, since PetaVision does not write it
    HC_STATE_WRITE_ONLY = 1 << 3,   // follows from other state; PetaVision wants to find it
    HC_STATE_UNCHANGING = 1 << 4,   // left out under suppressNonplasticCheckpoints
    HC_STATE_ZERO_IF_LEAN = 1 << 5, // PetaVision leaves it out under that setting
    HC_STATE_COMPRESSED = 1 << 6,   // weights as bytes
    HC_STATE_PER_ELEMENT = 1 << 7,  // numbers: `count` for each batch element
    HC_STATE_WITH_HALO = 1 << 8,    // a field whose halo cannot be rebuilt
    HC_STATE_SHALLOW = 1 << 9,      // a field of which PetaVision may store fewer levels
    HC_STATE_ONCE = 1 << 10,        // shared weights or shards that only the first block stores
};

struct hc_weights;

// One entry of a checkpoint.
typedef struct hc_state {
    hc_state_kind kind;
    unsigned flags;
    void *data;

    // For numbers.
    hc_number_type number_type;
    int count;
    // Writes one batch element's part of the entry's .txt file, if one number a line will not do.
    bool (*describe)(const struct hc_state *state, int index, const void *numbers, hc_buffer *text);

    // For a field, which has a tensor for each of its levels, such as the steps of a history.
    hc_domain domain;
    int levels;
    // Without this function, `data` is the one tensor. With HC_UINT32 it holds the words of
    // generators.
    hc_tensor *(*level)(hc_object *owner, int level);
    // For state that is kept in another form between checkpoints. Optional, and collective.
    void (*before_saving)(hc_object *owner), (*after_loading)(hc_object *owner);

    const struct hc_weights *like; // for a shard: the weights whose shape all shards make up

    hc_object *owner;
    const char *name;
    bool loaded; // the checkpoint that the run began from had this entry
} hc_state;

// For types, as they allocate. Each adds an entry that is named after its owner, with the suffix.
hc_state *hc_declare(hc_object *owner, const char *suffix, hc_state state);
hc_state *hc_declare_number(hc_object *owner, const char *suffix, hc_number_type type, void *value,
                            unsigned flags);
hc_state *hc_declare_weights(hc_object *owner, const char *suffix, struct hc_weights *weights,
                             unsigned flags);

// Whether suppressNonplasticCheckpoints keeps it out of checkpoints.
bool hc_is_left_out(const hc_state *state);

// One level of a field, as it is spread over the ranks.
hc_spread hc_state_level(const hc_state *state, int level);
// The floats that a block's root needs to pass any field or shard on, band by band.
int64_t hc_state_band_capacity(const hc_column *column);

static inline size_t hc_number_size(hc_number_type type) {
    return type == HC_INT32 || type == HC_UINT32 ? 4 : 8;
}

#endif
