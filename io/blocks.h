// The folders of I/O blocks: block_col<i>row<j>elem<k>, or none if there is only one block.
// From the second block along z on, plane<p> stands before elem.
#ifndef HC_IO_BLOCKS_H
#define HC_IO_BLOCKS_H

#include "base/path.h"
#include "mpi/grid.h"

#define HC_FIRST_BLOCK_NAME "block_col0row0elem0"

hc_path hc_block_folder(const char *folder, hc_place blocks, hc_place at);
bool hc_parse_block_name(const char *name, hc_place *at);
// The arrangement that the block subfolders suggest; all zeros if there are none. A subfolder that
// holds nothing but hidden files does not count.
bool hc_find_blocks(const char *folder, hc_place *blocks);

static inline hc_path hc_own_block_folder(const hc_grid *grid, const char *folder) {
    return hc_block_folder(hc_path_expand(folder).text, grid->blocks, grid->block_at);
}

#endif
