// The parts that the params of `new unet` and `new classifier` have in common.
#ifndef HC_APP_PROJECT_DESIGN_H
#define HC_APP_PROJECT_DESIGN_H

#include "app/project/examples.h"

typedef struct {
    hc_examples *examples;
    const char *project;
    int epochs;      // 0 chooses them
    hc_buffer *text; // the params so far

    hc_shape column; // with the batch, and the input's features
    int phase;       // of the last layer so far
} hc_design;

// Each fills `text`, from the first four members.
bool hc_design_unet(hc_design *design);
bool hc_design_classifier(hc_design *design);

// Over the training and the validation samples.
hc_shape hc_least_size(const hc_examples *examples);
hc_shape hc_most_size(const hc_examples *examples);
int64_t hc_training_count(const hc_design *design);

// `about` says what the network does, in comment lines.
void hc_print_column(hc_design *design, const char *kind, const char *about);
// The layers Input and Labels. Each gets more settings, as whole lines.
void hc_print_inputs(hc_design *design, const char *of_input, const char *of_labels);
// An ActivationLayer in the next phase. With nx = 0 it is a vector.
void hc_print_layer(hc_design *design, const char *name, hc_shape shape, const char *settings);
void hc_print_conn(hc_design *design, const char *type, const char *pre, const char *post,
                   const char *settings);
// With 3 taps a side, and no bias, since a normalisation follows.
void hc_print_convolution(hc_design *design, const char *pre, const char *post,
                          const char *settings);
// Such as " strideX = 2; strideY = 2;", for the axes on which `smaller` is the shorter.
hc_path hc_halving(const hc_design *design, const char *param, hc_shape shape, hc_shape smaller);
// Trains Output for about so many steps, unless the epochs are given.
bool hc_print_trainer(hc_design *design, const char *loss, double rate, int64_t steps);

#endif
