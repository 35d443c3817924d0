// Turns a folder of pictures of any size and format into a small set to learn from.
#ifndef HC_APP_PROJECT_PHOTOS_H
#define HC_APP_PROJECT_PHOTOS_H

#include "base/memory.h"

// The files at any depth whose endings are those of pictures, in a mixed order that is always the
// same. Finding none is an error.
bool hc_find_photos(const char *folder, hc_pool *pool, hc_list *paths);
// Writes project/photos/*.png, with `side` pixels along the shorter edge, and project/photos.txt,
// which lists them. Warns of each that cannot be read, and fails only if none can.
bool hc_copy_photos(hc_list paths, int side, const char *project, int *copied);

#endif
