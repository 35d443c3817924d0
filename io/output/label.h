// The hidden label in each block's output folder. PVP headers do not say which part of a layer a
// file holds or when it was begun, and a resumed run must know both before it cuts anything.
#ifndef HC_IO_OUTPUT_LABEL_H
#define HC_IO_OUTPUT_LABEL_H

#include "column/interface/column.h"

#define HC_LABEL_NAME ".hypercol-output"

enum { HC_FROM_THE_START = -1 };

typedef struct {
    bool exists; // PetaVision's folders have none
    hc_place blocks;
    int64_t begun_after; // the step of the checkpoint from which the files were begun afresh
    hc_buffer text;
} hc_label;

// A label that is unreadable counts as none. Free `text` afterwards.
bool hc_label_read(const char *folder, hc_label *label);
bool hc_label_says_replicated(const hc_label *label, const char *file);
bool hc_label_says_cut(const hc_label *label, const char *file);
// Whether a resumed run began the file by itself, from the checkpoint of this step or a later one.
bool hc_label_says_begun_since(const hc_label *label, const char *file, int64_t step);
// Of `begun`, it keeps the lines "begun STEP FILE", from which the function above answers.
bool hc_label_write(const hc_column *column, const char *folder, int64_t begun_after,
                    const char *begun);

#endif
