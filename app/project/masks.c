#include "app/project/masks.h"

#include "base/log.h"
#include "io/arrays/array_writer.h"

#include <string.h>

enum { MOST_LEVELS = 64 };

// That of the first level that is no lower.
static int place_of(const hc_buffer *levels, float value) {
    int at = 0;
    while ((size_t)at < levels->size / sizeof value && ((const float *)levels->data)[at] < value)
        at++;
    return at;
}

static bool note_level(hc_buffer *levels, float value) {
    int at = place_of(levels, value), count = (int)(levels->size / sizeof value);
    if (at < count && ((const float *)levels->data)[at] == value)
        return true;
    if (count == MOST_LEVELS)
        return hc_fail("the masks have more than %d shades, but each must be a class; save them "
                       "as PNG, and scale them without smoothing",
                       MOST_LEVELS);
    if (!hc_buffer_resize(levels, count + 1, sizeof value))
        return false;
    float *all = (float *)levels->data;
    memmove(all + at + 1, all + at, (size_t)(count - at) * sizeof value);
    all[at] = value;
    return true;
}

bool hc_find_mask_levels(hc_data_set *masks, int sets, hc_buffer *levels) {
    for (hc_data_set *set = masks; set < masks + sets; set++) {
        set->data.selection.shape.nf = 1;
        for (int64_t i = 0; i < set->data.source.count; i++) {
            const float *values = hc_surveyed_values(set, i);
            if (!values)
                return false;
            for (int64_t at = 0; at < set->sample.numbers.count; at++)
                if (!note_level(levels, values[at]))
                    return hc_fail_in("%s: ", hc_data_name(&set->data, i).text);
        }
    }
    hc_info("The masks' %zu shades become the classes 0, 1, ..., from dark to bright.",
            levels->size / sizeof(float));
    return true;
}

static bool convert(hc_data_set *set, int64_t index, const hc_buffer *levels, const char *folder) {
    float *values = hc_surveyed_values(set, index);
    if (!values)
        return false;
    for (int64_t at = 0; levels && at < set->sample.numbers.count; at++)
        values[at] = (float)place_of(levels, values[at]);
    hc_array_writer writer = {0};
    bool ok = hc_array_writer_create(
                  &writer, hc_path_format("%s/%07lld.npy", folder, (long long)index).text,
                  (hc_array_plan){set->sample.shape, 0, levels ? HC_U8 : HC_F32}) &&
              hc_array_writer_append(&writer, values, NULL);
    return hc_array_writer_close(&writer) && ok;
}

bool hc_pictures_to_arrays(hc_data_set *set, const hc_buffer *levels, const char *folder) {
    bool ok = hc_folder_create(folder);
    for (int64_t i = 0; ok && i < set->data.source.count; i++)
        ok = convert(set, i, levels, folder);
    if (ok)
        hc_info("Copied %s to %s, as arrays.", set->path, folder);
    hc_data_set_free(set);
    return ok && hc_survey_files(set, folder, NULL) && hc_survey_shapes(set, 2);
}
