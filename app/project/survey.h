// What `hypercol new` finds out about a data set: its format, what its axes mean, and its sizes.
#ifndef HC_APP_PROJECT_SURVEY_H
#define HC_APP_PROJECT_SURVEY_H

#include "app/encode/data.h"

// Starts as zeros.
typedef struct {
    hc_data data;
    const char *path;  // absolute
    hc_npy_shape axes; // of the first sample in an array file
    hc_shape least, median, most;
    hc_sample sample; // scratch
    hc_pool pool;
} hc_data_set;

// Both steps are needed. The first finds the files, and the axes of a sample. It takes the
// selection's key and channels_first, which may be set before. Where a layer could not find the
// files from the project's folder, it writes a list of them to `list` and names that instead.
bool hc_survey_files(hc_data_set *set, const char *path, const char *list);
// The spatial axes are `sides`, or are guessed if that is negative. Of the others, one may hold the
// features.
bool hc_survey_shapes(hc_data_set *set, int sides);
// The second step, for samples whose features and axes must be those of another set.
bool hc_survey_shapes_like(hc_data_set *set, const hc_data_set *other);

// The axes of a sample that are longer than 1.
int hc_long_axes(const hc_data_set *set);
bool hc_surveyed_shape(hc_data_set *set, int64_t index, hc_shape *shape);
// A whole sample's values, or NULL. They last until the next call.
float *hc_surveyed_values(hc_data_set *set, int64_t index);
void hc_data_set_free(hc_data_set *set);

// The keyword of a layer that reads such files.
const char *hc_layer_for(const hc_data_set *set);
// Appends `param = "path";`, from within the project if the path lies there.
void hc_print_path(const char *param, const char *path, const char *project, hc_buffer *text);
// Appends what such a layer needs besides, each with a space before it.
void hc_print_selection(const hc_data_set *set, hc_buffer *text);

#endif
