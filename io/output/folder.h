// Opens a run's output files: empty for a fresh run, cut back to the checkpoint for a resumed one.
#ifndef HC_IO_OUTPUT_FOLDER_H
#define HC_IO_OUTPUT_FOLDER_H

#include "column/interface/state.h"

typedef struct {
    hc_column *column;
    int64_t begun_after; // the step after which the files were begun; see output_info.h
    hc_state *state;
} hc_output_folder;

// Call it after the column has been allocated. Not collective.
hc_output_folder *hc_output_folder_create(hc_column *column);
// Both are collective. Resuming changes nothing unless every file of every block is in order.
bool hc_output_begin(const hc_output_folder *output);
bool hc_output_resume(hc_output_folder *output, hc_place checkpoint_blocks);

#endif
