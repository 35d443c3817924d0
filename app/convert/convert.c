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
