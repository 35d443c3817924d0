// The features of a tf.train.Example, in the protocol buffer encoding.
#ifndef HC_IO_TFRECORD_EXAMPLE_H
#define HC_IO_TFRECORD_EXAMPLE_H

#include "base/memory.h"
#include "io/numbers.h"

typedef struct {
    const char *at, *end;
} hc_bytes;

typedef struct {
    bool is_string; // then `numbers` are its bytes
    hc_numbers numbers;
} hc_feature;

// The values stay in the example where they can, and otherwise go to `scratch` as floats.
// An error says what is wrong with the feature, and leaves naming it to the caller.
bool hc_example_feature(hc_bytes example, const char *key, hc_buffer *scratch, hc_feature *feature);

#endif
