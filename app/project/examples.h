// Samples with their labels, for training and perhaps for validation.
#ifndef HC_APP_PROJECT_EXAMPLES_H
#define HC_APP_PROJECT_EXAMPLES_H

#include "app/project/survey.h"
#include "layers/input/input.h"

// As the user has given them; NULL where not.
typedef struct {
    const char *data[HC_SAMPLE_SETS], *labels[HC_SAMPLE_SETS];
    const char *key, *label_key, *column, *name_column;
    bool channels_first;
    int sides; // of a classifier's samples, or 0
} hc_example_files;

enum { HC_MOST_CLASSES = 1024 };

// Starts as zeros.
typedef struct {
    hc_data_set data[HC_SAMPLE_SETS], labels[HC_SAMPLE_SETS];
    int sets, classes;
    bool ignores; // some labels are `ignored_label`, which is no class
    int ignored_label;
    int mask_value; // if not 0, the labels are 0 and this, which stands for class 1
} hc_examples;

// With `of_pixels`, each pixel has a label. Writes what a layer cannot read as it is into the
// project's folder `data`, and refuses labels that do not fit their samples.
bool hc_find_examples(hc_examples *examples, hc_example_files files, bool of_pixels,
                      const char *project);
void hc_examples_free(hc_examples *examples);

#endif
