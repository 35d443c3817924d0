// Who writes which file of the output folder, so that no file has two writers and none is an input.
// Only the root of an I/O block has claims. Files are compared by identity, whatever their paths.
#ifndef HC_IO_OUTPUT_CLAIMS_H
#define HC_IO_OUTPUT_CLAIMS_H

#include "column/interface/column.h"

#define HC_OUTPUT_INFO_NAME ".hypercol-output"

// Fails if another object writes that file, or has that entry in a checkpoint. `name` is the path
// below the block's output folder.
bool hc_claim_output(const hc_object *owner, const char *name, const char *entry, const char *path);
// Notes that the run will replace this file, if it exists. `role` continues the sentence
// "FILE is also ...", with which such an input is refused.
bool hc_claim_old_file(hc_column *column, const char *path, const char *role);
// Claims the old MLPerf log and exported weights, which are rewritten but are no streams.
bool hc_claim_other_output(hc_column *column);

// Fails if the run would replace this file.
bool hc_check_unclaimed(const hc_column *column, const char *path);
// Checks each file that a parameter names, and each file that such a list names.
bool hc_check_inputs_unclaimed(const hc_column *column);

#endif
