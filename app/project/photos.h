// Turns a folder of pictures of any size and format into a small set to learn from.
#ifndef HC_APP_PROJECT_PHOTOS_H
#define HC_APP_PROJECT_PHOTOS_H

#include "base/memory.h"

// Starts as zeros; free its pool.
typedef struct {
    hc_pool pool;
    int found;       // files whose extensions are those of pictures
    hc_list paths;   // of those that will be copied, in a mixed order that is always the same
    hc_list skipped; // for each other file, its path and the reason
    int copied;      // these two are set by hc_copy_photos
    bool has_colour;
} hc_photos;

// Chooses up to `most` pictures, at any depth. Finding none is an error.
bool hc_find_photos(const char *folder, int most, hc_photos *photos);
// Writes project/photos/*.png, with `side` pixels along the shorter edge, and project/photos.txt,
// which lists them. Names each file that is left out, and fails only if none can be read.
bool hc_copy_photos(hc_photos *photos, int side, const char *project);

#endif
