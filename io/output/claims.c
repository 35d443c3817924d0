#include "io/output/claims.h"

#include "io/mllog.h"
#include "io/output/label.h"

#include <string.h>

// The prefixes keep the three kinds of key apart in one index.
static hc_path key_of_file(const char *path) {
    hc_file_identity file;
    return hc_identity_of(path, &file)
               ? hc_path_format("file %llx %llx", (unsigned long long)file.device,
                                (unsigned long long)file.node)
               : hc_path_format("%s", "");
}

static bool claim(const hc_stream *stream, hc_path key) {
    hc_column *column = stream->owner->column;
    const hc_stream *other = hc_index_find(&column->claims, key.text);
    if (other)
        return hc_fail_at(stream->owner, NULL, "its file %s clashes with %s of %s; rename one",
                          stream->name, other->name, other->owner->name);
    const char *kept = hc_pool_format(&column->pool, "%s", key.text);
    return kept && hc_index_add(&column->pool, &column->claims, kept, (void *)stream);
}

static bool is_the_columns_own(const hc_column *column, const char *name) {
    hc_path params = hc_path_plain(column->params_name);
    return strcmp(name, params.text) == 0 ||
           strcmp(name, hc_path_format("%s.lua", params.text).text) == 0 ||
           strcmp(name, HC_LABEL_NAME) == 0 || strcmp(name, HC_MLLOG_NAME) == 0;
}

bool hc_claim_stream(const hc_stream *stream) {
    hc_column *column = stream->owner->column;
    hc_path name = hc_path_plain(stream->name), file = key_of_file(stream->path);
    if (is_the_columns_own(column, name.text))
        return hc_fail_at(stream->owner, NULL,
                          "its file %s clashes with one that the column writes; rename it",
                          stream->name);
    column->claims_old_files |= file.text[0] != '\0';
    return claim(stream, hc_path_format("name %s", name.text)) &&
           claim(stream, hc_path_format("entry %s", hc_path_plain(stream->entry).text)) &&
           (file.text[0] == '\0' || claim(stream, file));
}

bool hc_check_unclaimed(const hc_column *column, const char *path) {
    if (!column->claims_old_files) // spares a shared disk a question for each file of a list
        return true;
    const hc_stream *stream = hc_index_find(&column->claims, key_of_file(path).text);
    return !stream || hc_fail("%s is also the output of %s, and would be overwritten; choose "
                              "another outputPath",
                              path, stream->owner->name);
}
