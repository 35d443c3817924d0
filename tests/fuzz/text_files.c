// The readers of text.
#include "tests/fuzz/fuzz.h"

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "io/checkpoint/manifest.h"
#include "io/crc.h"
#include "io/lines.h"
#include "io/source/list.h"
#include "library/types.h"
#include "params/config.h"
#include "params/old_files.h"
#include "params/overrides.h"

void fuzz_params(fuzz_input input) {
    hc_buffer text = {0};
    hc_options options = {0};
    hc_document document = {.pool = &options.pool, .file = fuzz_save("in.params", input)};
    fuzz_check(hc_text_read(document.file, &text) && hc_parse_params(&document, text.data) &&
               hc_check_sweeps(&document) &&
               hc_apply_overrides(&document, &options, hc_count_runs(&document) - 1) &&
               hc_modernise(&document, hc_built_in_types()));
    hc_setting setting = {.where = "--set"};
    fuzz_check(hc_parse_value(&options.pool, hc_buffer_text(&text), &setting));
    hc_pool_free(&options.pool);
    hc_buffer_free(&text);
}

void fuzz_config(fuzz_input input) {
    hc_buffer text = {0};
    hc_options options = {0};
    const char *path = fuzz_save("in.cfg", input);
    fuzz_check(hc_text_read(path, &text) && hc_parse_config(&options, path, text.data) &&
               hc_check_options(&options, 4));
    hc_pool_free(&options.pool);
    hc_buffer_free(&text);
}

void fuzz_list(fuzz_input input) {
    const char *path = fuzz_save("in.txt", input);
    hc_pool pool = {0};
    hc_list names = {0};
    bool is_untidy;
    fuzz_check(hc_read_list(path, "#", &pool, &names, &is_untidy));
    HC_EACH (const char, name, names)
        hc_path_join("folder", hc_path_parent(hc_path_expand(name).text).text);
    hc_pool_free(&pool);

    static hc_lines lines;
    for (bool more = hc_lines_open(&lines, path); more;)
        more = hc_lines_next(&lines) != NULL;
    hc_file_close(&lines.file);
    hc_error_clear();
}

static void read_manifest(fuzz_input input) {
    hc_manifest manifest;
    fuzz_save(HC_MANIFEST_NAME, input);
    fuzz_check(hc_manifest_read(&manifest, ".") && hc_manifest_verify(&manifest, "."));
    hc_pool_free(&manifest.pool);
}

// A fuzzer would seldom guess the checksum, so it is tried with the right one too.
void fuzz_manifest(fuzz_input input) {
    read_manifest(input);
    hc_buffer text = {0};
    if (hc_buffer_append(&text, input.bytes, input.size) &&
        hc_buffer_format(&text, "end %08x\n", hc_crc(0, text.data, text.size)))
        read_manifest((fuzz_input){text.data, text.size});
    hc_buffer_free(&text);
}
