// What the command line of `hypercol encode` asks for.
#ifndef HC_APP_ENCODE_REQUEST_H
#define HC_APP_ENCODE_REQUEST_H

#include "app/encode/load.h"
#include "library/encoder/pooling.h"
#include "mpi/comm.h"

// What is not given is NULL, 0 or false; for `tolerance` and `local_mean` it is NaN.
typedef struct {
    hc_pool pool;
    const char *dictionary, *data, *choice, *key;
    bool channels_first;
    const char *codes, *reconstructions, *masks, *references;
    bool replaces;
    int threads;

    hc_array lambdas, stride;
    bool is_matrix, is_signed, is_nonnegative;
    double tolerance, local_mean;
    int most_iterations;
    bool standardizes, is_raw;

    hc_code_pooling pooling;
    int grid;
    int shifts;
    double peak;
} hc_encode_request;

// Loads the dictionary, lets the flags change its settings, and says what they are. Not collective.
bool hc_settle_dictionary(const hc_encode_request *request, hc_loaded_dictionary *loaded);
// Does all that is asked for. Collective.
bool hc_encode_files(hc_comm world, const hc_encode_request *request);

#endif
