// Replaces and removes a block's part of a checkpoint so that a crash at any moment loses nothing.
//
// Each block writes its files and then its manifest to a hidden temporary folder, and syncs them.
// The checkpoint is committed from the moment that every block has done so, and only then does any
// block move its files into place. Those moves can be repeated, so whoever finds them unfinished
// finishes them. Moving files, and not their folder, leaves alone what else a user keeps there.
#ifndef HC_IO_CHECKPOINT_COMMIT_H
#define HC_IO_CHECKPOINT_COMMIT_H

#include "base/path.h"
#include "io/checkpoint/manifest.h"

#define HC_TEMPORARY_NAME ".incoming"

// None of these is collective. `folder` is a block's, and `checkpoint` the one above the blocks.
hc_path hc_temporary_folder(const char *folder);
// Creates the temporary folder, empty.
bool hc_temporary_begin(const char *folder);
// Syncs the listed files, reads them back if asked to, and adds the manifest.
bool hc_temporary_commit(const char *folder, const hc_manifest *manifest, bool verify);
// Removes a temporary folder that not all blocks have committed.
void hc_temporary_discard(const char *checkpoint, const char *folder);
// Moves the files into place. The first block also removes what another arrangement of blocks has
// left in the checkpoint.
bool hc_temporary_install(const char *checkpoint, const hc_manifest *manifest);

// Removes the files that the block's manifest lists, and its folder if that leaves it empty.
bool hc_remove_block(const char *folder);

#endif
