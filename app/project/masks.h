// Pictures and their masks as arrays, which a layer can crop.
#ifndef HC_APP_PROJECT_MASKS_H
#define HC_APP_PROJECT_MASKS_H

#include "app/project/survey.h"

// The grey levels that occur in so many sets of masks, as rising floats.
bool hc_find_mask_levels(hc_data_set *masks, int sets, hc_buffer *levels);
// Writes a .npy file for each picture into a new folder, and turns the set into that one. With
// `levels`, a pixel becomes the number of its level.
bool hc_pictures_to_arrays(hc_data_set *set, const hc_buffer *levels, const char *folder);

#endif
