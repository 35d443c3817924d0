// Writes NAME.pvp for the layers and connections that ask for it, from a hook of the timestep.
#ifndef HC_IO_OUTPUT_FRAMES_H
#define HC_IO_OUTPUT_FRAMES_H

#include "column/interface/column.h"

// Call it after the column has been allocated. Not collective.
bool hc_attach_frame_output(hc_column *column);

#endif
