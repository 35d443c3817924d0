#include "io/output/output_info.h"

#include "base/limits.h"
#include "base/text.h"
#include "column/interface/state.h"
#include "io/output/stream.h"
#include "io/record.h"

#include <stdlib.h>
#include <string.h>

#define BEGUN "\nbegun "

void hc_output_info_free(hc_output_info *info) {
    hc_buffer_free(&info->text);
    *info = (hc_output_info){0};
}

bool hc_output_info_read(const char *folder, hc_output_info *info) {
    hc_path path = hc_path_join(folder, HC_OUTPUT_INFO_NAME);
    hc_output_info_free(info);
    if (!hc_exists(path.text))
        return true;
    if (!hc_file_read_up_to(path.text, HC_LARGEST_TEXT_FILE, &info->text))
        return false;
    char *cursor = info->text.data;
    info->exists = hc_take_place(&cursor, "blocks", &info->blocks) &&
                   hc_take_record(&cursor, "begun-after-step", 10, 1, &info->begun_after);
    return true;
}

bool hc_output_info_says(const hc_output_info *info, const char *mark, const char *file) {
    return info->exists && strstr(info->text.data, hc_path_format("\n%s %s\n", mark, file).text);
}

bool hc_output_info_says_begun_since(const hc_output_info *info, const char *file, int64_t step) {
    hc_path ending = hc_path_format(" %s\n", file);
    int64_t latest = HC_FROM_THE_START;
    for (char *line = info->text.data; line && (line = strstr(line, BEGUN));) {
        int64_t begun = strtoll(line + strlen(BEGUN), &line, 10);
        latest = hc_starts_with(line, ending.text) ? begun : latest;
    }
    return latest >= step;
}

bool hc_output_info_write(const hc_column *column, const char *folder, int64_t begun_after,
                          const char *begun) {
    HC_SCOPED(hc_buffer) text = {0};
    bool ok = hc_put_place(&text, "blocks", column->grid.blocks) &&
              hc_buffer_format(&text, "begun-after-step %lld\n", (long long)begun_after);
    HC_EACH (const hc_state, state, column->states) {
        const hc_stream *stream = state->data;
        if (state->kind == HC_STATE_STREAM && (stream->is_replicated || stream->is_cut))
            ok = ok && hc_buffer_format(&text, "%s %s\n", stream->is_cut ? "cut" : "replicated",
                                        stream->name);
    }
    for (const char *line = begun; (line = strstr(line, BEGUN)); line++)
        ok = ok && hc_buffer_format(&text, "%.*s\n", (int)strcspn(line + 1, "\n"), line + 1);
    hc_path path = hc_path_join(folder, HC_OUTPUT_INFO_NAME),
            temporary = hc_path_format("%s.new", path.text);
    return ok && hc_file_write_all(temporary.text, text.data, text.size) &&
           hc_sync(temporary.text) && hc_move(temporary.text, path.text) && hc_sync(folder);
}
