// The file .hypercol-output in each block's output folder. PVP headers do not say which part of a
// layer a file holds or when it was begun, and a resumed run must know both before it cuts
// anything.
#ifndef HC_IO_OUTPUT_OUTPUT_INFO_H
#define HC_IO_OUTPUT_OUTPUT_INFO_H

#include "io/output/claims.h"

enum { HC_FROM_THE_START = -1 };

typedef struct {
    bool exists; // PetaVision's folders have none
    hc_place blocks;
    int64_t begun_after; // the step of the checkpoint from which the files were begun afresh
    hc_buffer text;
} hc_output_info;

// Replaces `info`, which starts as zeros. A malformed file counts as none.
bool hc_output_info_read(const char *folder, hc_output_info *info);
void hc_output_info_free(hc_output_info *info);
// Whether an output file has the mark "replicated" or "cut", which are hc_stream's flags.
bool hc_output_info_says(const hc_output_info *info, const char *mark, const char *file);
// Whether a resumed run began the file by itself, from the checkpoint of this step or a later one.
bool hc_output_info_says_begun_since(const hc_output_info *info, const char *file, int64_t step);
// Describes the column's streams, and copies the lines "begun STEP FILE" from `begun`.
bool hc_output_info_write(const hc_column *column, const char *folder, int64_t begun_after,
                          const char *begun);

#endif
