// The files of `predict`. Only one rank writes them.
#ifndef HC_APP_PREDICT_RESULTS_H
#define HC_APP_PREDICT_RESULTS_H

#include "app/encode/outputs.h"
#include "app/predict/samples.h"
#include "io/arrays/array_writer.h"
#include "io/csv.h"

// Starts as zeros, but for the first four members.
typedef struct {
    const char *path;
    bool wants_shares;
    const hc_samples *samples; // the leader
    hc_outputs *outputs;

    const hc_windows *windows;
    enum { HC_ARRAY_OF_RESULTS, HC_TABLE_OF_RESULTS, HC_FOLDER_OF_RESULTS } form;
    // What the output's features are: any values, the shares of classes, or each a yes or no.
    enum { HC_VALUE_FEATURES, HC_CLASS_FEATURES, HC_DECISION_FEATURES } meaning;
    hc_csv_row feature_names; // may be too few
    hc_list files;            // in a folder
    hc_array_writer array;
    hc_writer text; // the table, or the names
    hc_pool pool;

    hc_blend blend;
    hc_buffer values, line; // of the present sample
    int64_t filled;
    bool is_finite;
} hc_results;

// Close the results even if this fails.
bool hc_results_open(hc_results *results, const hc_model *model);
// All windows of all samples must come in their order.
bool hc_results_add(hc_results *results, int64_t sample, int64_t window, const float *output);
// The path and what it holds, for the log.
hc_path hc_describe_results(const hc_results *results);
bool hc_results_close(hc_results *results);

#endif
