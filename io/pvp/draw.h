// Pictures of PVP files, as grids of enlarged panels.
#ifndef HC_IO_PVP_DRAW_H
#define HC_IO_PVP_DRAW_H

#include "io/image/image.h"
#include "io/pvp/header.h"

// `write` counts the times at which a file was written; a negative one counts from the end.
bool hc_draw_weights(const char *path, int write, hc_image *picture);
bool hc_draw_layers(const char *const *paths, int count, int write, hc_image *picture);

#endif
