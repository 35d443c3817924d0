#include "io/output/label.h"

#include "base/limits.h"
#include "column/interface/state.h"
#include "io/output/stream.h"
#include "io/record.h"

#include <string.h>

bool hc_label_read(const char *folder, hc_label *label) {
    hc_path path = hc_path_join(folder, HC_LABEL_NAME);
    *label = (hc_label){0};
    if (!hc_exists(path.text))
        return true;
    if (!hc_file_read_up_to(path.text, HC_LARGEST_TEXT_FILE, &label->text))
        return false;
    char *cursor = label->text.data;
    label->exists = hc_take_place(&cursor, "blocks", &label->blocks) &&
                    hc_take_record(&cursor, "begun-after-step", 10, 1, &label->begun_after);
    return true;
}

bool hc_label_says_replicated(const hc_label *label, const char *file) {
    return label->exists &&
           strstr(label->text.data, hc_path_format("\nreplicated %s\n", file).text);
}

bool hc_label_says_cut(const hc_label *label, const char *file) {
    return label->exists && strstr(label->text.data, hc_path_format("\ncut %s\n", file).text);
}

bool hc_label_write(const hc_column *column, const char *folder, int64_t begun_after) {
    hc_place blocks = column->grid.blocks;
    hc_buffer text = {0};
    bool ok = hc_buffer_format(&text, "blocks %d %d %d\nbegun-after-step %lld\n", blocks.x,
                               blocks.y, blocks.b, (long long)begun_after);
    HC_EACH (const hc_state, state, column->states) {
        const hc_stream *stream = state->data;
        if (state->kind == HC_STATE_STREAM && (stream->is_replicated || stream->is_cut))
            ok = ok && hc_buffer_format(&text, "%s %s\n", stream->is_cut ? "cut" : "replicated",
                                        stream->name);
    }
    hc_path path = hc_path_join(folder, HC_LABEL_NAME), draft = hc_path_format("%s.new", path.text);
    ok = ok && hc_file_write_all(draft.text, text.data, text.size) && hc_sync(draft.text) &&
         hc_move(draft.text, path.text) && hc_sync(folder);
    hc_buffer_free(&text);
    return ok;
}
