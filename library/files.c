// PVP files, for a caller who wants their frames as arrays.
#include "library/library.h"

#include "library/frames/frames.h"

#include <stdlib.h>
#include <string.h>

struct hypercol_file {
    hc_frames frames;
};

static bool check_file(const hypercol_file *file) {
    return file || hc_fail("the file is NULL");
}

hypercol_file *hypercol_file_open(const char *path, int may_be_growing) {
    locale_t locale = hc_enter_library(hc_comm_serial());
    hypercol_file *file = calloc(1, sizeof *file);
    bool ok = (file || hc_fail("out of memory")) && (path || hc_fail("the path is NULL")) &&
              hc_frames_open(&file->frames, path, may_be_growing != 0);
    if (!ok)
        hypercol_file_close(file);
    hc_leave_library(locale, ok);
    return ok ? file : NULL;
}

int hypercol_file_close(hypercol_file *file) {
    if (file)
        hc_frames_close(&file->frames);
    free(file);
    return 0;
}

int hypercol_file_shape(hypercol_file *file, int64_t shape[HYPERCOL_MOST_AXES]) {
    locale_t locale = hc_enter_library(hc_comm_serial());
    bool ok = check_file(file) && (shape || hc_fail("the array for the shape is NULL"));
    hc_leave_library(locale, ok);
    if (!ok)
        return -1;
    hc_npy_shape found = hc_array_shape(&file->frames, file->frames.count);
    memcpy(shape, found.size, (size_t)found.axes * sizeof *shape);
    return found.axes;
}

static bool read_frame(hc_frames *frames, int frame, float *values) {
    for (int64_t at = 0; at < frames->size; at += HC_RUN_LENGTH)
        if (!hc_frames_read(frames, frame, at, hc_min64(HC_RUN_LENGTH, frames->size - at),
                            values + at))
            return false;
    return true;
}

int hypercol_file_read(hypercol_file *file, int64_t first, int64_t frames, float *values,
                       double *times) {
    locale_t locale = hc_enter_library(hc_comm_serial());
    bool ok =
        check_file(file) &&
        ((first >= 0 && frames >= 0 && frames <= file->frames.count - first) ||
         hc_fail("%s has %d frames, so it has no %lld from number %lld on", file->frames.path.text,
                 file->frames.count, (long long)frames, (long long)first));
    for (int64_t i = 0; ok && i < frames; i++)
        ok = (!times || hc_frames_time(&file->frames, (int)(first + i), times + i)) &&
             (!values ||
              read_frame(&file->frames, (int)(first + i), values + i * file->frames.size));
    return hc_leave_library(locale, ok);
}
