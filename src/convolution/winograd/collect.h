// Takes a region's products from the points back to a layer.
#ifndef HC_CONVOLUTION_WINOGRAD_COLLECT_H
#define HC_CONVOLUTION_WINOGRAD_COLLECT_H

#include "convolution/winograd/tiling.h"

// The outputs of some panels before their transform along z: [panel][point][y][x][feature], with
// the rows of all the region's elements and layers of tiles one after another.
typedef struct {
    const hc_tiling *tiling;
    hc_box region;
    hc_span panels;
    float *values;
} hc_collection;

// The floats of scratch for so many tiles and features.
int64_t hc_collection_size(const hc_tiling *tiling, int tiles, int width);
// Room for a matrix of [pixel][feature] for each point along y, for one row of tiles.
hc_matrices hc_room_along_y(const hc_collection *collection, int width);
// Takes the matrices that lie in that room.
void hc_collect_along_y(const hc_collection *collection, int panel, int plane, int row);
// Takes a matrix of [tile][feature] for each point of a plane, for some rows of tiles.
void hc_collect_plane(const hc_collection *collection, int panel, int plane, hc_span rows,
                      hc_matrices from);
// Once all are collected: writes those pixels that lie in the job's box. `pool` is 1 or 2.
void hc_store_collection(const hc_collection *collection, const hc_conv_job *job, int pool);
// The pixels that hc_store_collection writes.
hc_box hc_region_pixels(const hc_tiling *tiling, hc_box region, hc_box box, int pool);

#endif
