// The params file of `hypercol new lca`: a network that learns a dictionary, sized for the data.
#ifndef HC_APP_PROJECT_MODEL_H
#define HC_APP_PROJECT_MODEL_H

#include "app/project/survey.h"

// What the user has asked for. A number that is not above 0 is chosen to suit the data.
typedef struct {
    int atoms, patch, stride;
    double lambda;
    bool is_signed;
} hc_model_wishes;

// Fails where hc_model_for_photos would, and so before the pictures are copied.
bool hc_check_photo_wishes(hc_model_wishes wishes);
// For the pictures that hc_copy_photos lists, with 1 or 3 features.
bool hc_model_for_photos(hc_model_wishes wishes, int features, hc_buffer *params);
// For array files that hc_survey_files has found.
bool hc_model_for_arrays(hc_model_wishes wishes, hc_data_set *set, const char *project,
                         hc_buffer *params);

#endif
