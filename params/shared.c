#include "params/shared.h"

#include "base/path.h"
#include "base/text.h"
#include "params/lookalikes.h"
#include "params/source.h"

static bool read_shared_text(hc_comm world, const char *what, const char *path,
                             bool (*read)(const char *, hc_buffer *), hc_buffer *text) {
    if (!hc_agree(world, world.rank > 0 || read(hc_path_expand(path).text, text))) {
        hc_error_prefix("the %s file: ", what);
        return false;
    }
    return hc_broadcast_buffer(world, text);
}

bool hc_read_options(hc_comm world, hc_options *options, int count, char **arguments) {
    bool has_config = count > 0 && arguments[0][0] != '-' && !hc_starts_with_dash(arguments[0]);
    options->config_file = has_config ? arguments[0] : NULL;
    hc_buffer text = {0};
    bool ok =
        !has_config || (read_shared_text(world, "config", arguments[0], hc_settings_read, &text) &&
                        hc_parse_config(options, arguments[0], text.data));
    hc_buffer_free(&text);
    return hc_agree(world,
                    ok && hc_parse_flags(options, count - has_config, arguments + has_config));
}

bool hc_read_shared_params(hc_comm world, const char *path, hc_buffer *text) {
    return read_shared_text(world, "params", path, hc_read_params_text, text);
}
