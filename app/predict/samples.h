// The samples to predict, read and preprocessed as the run's input layer would.
#ifndef HC_APP_PREDICT_SAMPLES_H
#define HC_APP_PREDICT_SAMPLES_H

#include "app/encode/data.h"
#include "app/predict/model.h"
#include "app/predict/windows.h"

// The samples of one input layer. Starts as zeros, but for the first three members.
typedef struct hc_samples {
    hc_input_layer *reader;
    hc_windows windows;
    const struct hc_samples *leader; // those that name the results and place the windows

    hc_data data;
    hc_buffer shapes; // of each sample, or one for all
    bool sizes_differ;
    bool is_one_array; // a single sample, in a file without an axis for samples
    hc_sample read, framed, *shown;
    int64_t shown_index;
} hc_samples;

// What the user says of the files. What is NULL or false stays as the run had it.
typedef struct {
    const char *path, *key;
    bool channels_first, channels_last;
} hc_sample_files;

// Collective, and the leader first. Refuses any sample that the windows cannot cover. Close the
// samples even if this fails.
bool hc_samples_open(hc_samples *samples, hc_comm comm, hc_sample_files files);
hc_shape hc_shape_of_sample(const hc_samples *samples, int64_t index);
// Fills an element of a layer's activity with one of a sample's windows.
bool hc_show_window(hc_samples *samples, int64_t index, int64_t window, hc_tensor *activity,
                    int element);
void hc_samples_close(hc_samples *samples);

#endif
