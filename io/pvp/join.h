// Joins the files that I/O blocks have written for one layer.
#ifndef HC_IO_PVP_JOIN_H
#define HC_IO_PVP_JOIN_H

#include "io/writer.h"
#include "mpi/grid.h"

// Of a `replicated` layer, blocks that lie side by side hold the same. Holds one frame at a time.
bool hc_pvp_join(const char *folder, hc_place blocks, const char *name, bool replicated,
                 hc_writer *writer);

#endif
