#include "app/convert/convert.h"

#include "base/error.h"

static bool write_array(hc_frames *frames, hc_frame_range span, hc_writer *writer) {
    float values[HC_RUN_LENGTH];
    hc_npy_write_header(writer, hc_array_shape(frames, span.end - span.first));
    for (int frame = (int)span.first; frame < span.end; frame++)
        for (int64_t at = 0; at < frames->size; at += HC_RUN_LENGTH) {
            int64_t count = hc_min64(HC_RUN_LENGTH, frames->size - at);
            if (hc_error_pending() || !hc_frames_read(frames, frame, at, count, values))
                return false;
            hc_write(writer, values, (size_t)count * sizeof *values);
        }
    return true;
}

bool hc_pvp_to_npy(const hc_conversion *job) {
    hc_frames frames;
    hc_frame_range span;
    hc_writer writer;
    hc_writer_clear(&writer);
    bool ok =
        hc_frames_open(&frames, job->source, false) && hc_choose_frames(job, frames.count, &span) &&
        hc_writer_create_temporary(&writer, job->target) && write_array(&frames, span, &writer);
    hc_frames_close(&frames);
    return hc_writer_commit(&writer, job->target, ok);
}
