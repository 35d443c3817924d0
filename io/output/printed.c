#include "io/output/printed.h"

#include "base/file.h"
#include "base/log.h"
#include "io/blocks.h"
#include "params/build.h"

static hc_path find_in(const char *folder) {
    hc_path path = hc_path_join(folder, "pv.params");
    hc_path in_effect = hc_path_format("%s" HC_IN_EFFECT_ENDING, path.text);
    hc_file_stamp plain = {0}, other;
    bool exists = hc_stamp_of(path.text, &plain);
    if (hc_stamp_of(in_effect.text, &other) && other.modified >= plain.modified)
        return in_effect;
    if (exists)
        return path;
    HC_SCOPED(hc_pool) pool = {0};
    hc_list names = {0};
    hc_folder_list(folder, &pool, &names);
    HC_EACH (const char, name, names) {
        path = hc_path_join(folder, name);
        if (hc_exists(hc_path_format("%s.lua", path.text).text))
            return path;
    }
    return (hc_path){""};
}

hc_path hc_find_printed_params(const char *folder) {
    hc_path path = find_in(folder);
    return path.text[0] != '\0' || hc_error_pending()
               ? path
               : find_in(hc_path_join(folder, HC_FIRST_BLOCK_NAME).text);
}

hc_column *hc_read_printed_params(const char *path, hc_registry registry) {
    HC_SCOPED(hc_buffer) text = {0};
    hc_options options = {.params_file = path};
    if (!hc_text_read(path, &text))
        return NULL;
    hc_column_spec spec = {hc_buffer_text(&text), &options, registry,
                           .default_seed = HC_SMALLEST_SEED};
    hc_log_set_speaker(false);
    hc_column *column = hc_build_column(spec, NULL);
    hc_log_set_speaker(true);
    return column;
}
