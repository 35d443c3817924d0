#include "app/convert/convert.h"

#include "base/error.h"

static int64_t clamp_index(int64_t index, int64_t count) {
    return index < 0 ? hc_max64(0, count + index) : hc_min64(index, count);
}

bool hc_choose_frames(const hc_conversion *job, int64_t count, hc_frame_range *chosen) {
    *chosen = (hc_frame_range){clamp_index(job->frames.first, count),
                               clamp_index(job->frames.end, count)};
    return chosen->first < chosen->end ||
           hc_fail("%s holds %lld frames%s", job->source, (long long)count,
                   count > 0 ? ", and none of them is in the range of --frames" : "");
}

static hc_path draft_of(const hc_conversion *job) {
    return hc_path_format("%s.partial", job->target);
}

bool hc_begin_target(const hc_conversion *job, hc_writer *writer) {
    return hc_folder_create(hc_path_parent(job->target).text) &&
           hc_writer_create(writer, draft_of(job).text, false);
}

bool hc_end_target(const hc_conversion *job, hc_writer *writer, bool ok) {
    bool was_begun = writer->file.is_open;
    if (hc_writer_close(writer) && ok && hc_move(draft_of(job).text, job->target))
        return true;
    if (was_begun)
        hc_remove(draft_of(job).text);
    return false;
}
