// Who writes which file of the output folder, so that no file has two writers and none is an input.
// Only the root of an I/O block has claims.
#ifndef HC_IO_OUTPUT_CLAIMS_H
#define HC_IO_OUTPUT_CLAIMS_H

#include "io/output/stream.h"

// Fails if its name, or that of its entry in a checkpoint, is taken.
bool hc_claim_stream(const hc_stream *stream);
// For a file that is read as the run goes. Fails if the run would write to it, by whatever path.
bool hc_check_unclaimed(const hc_column *column, const char *path);

#endif
