#include "io/blocks.h"

#include "base/error.h"
#include "base/file.h"

#include <stdlib.h>

hc_path hc_block_folder(const char *folder, hc_place blocks, hc_place at) {
    if (hc_place_count(blocks) == 1)
        return hc_path_format("%s", folder);
    return hc_path_join(folder, hc_path_format("block_col%drow%delem%d", at.x, at.y, at.b).text);
}

bool hc_parse_block_name(const char *name, hc_place *at) {
    char x[7], y[7], b[7], rest;
    if (sscanf(name, "block_col%6[0-9]row%6[0-9]elem%6[0-9]%c", x, y, b, &rest) != 3)
        return false;
    *at = (hc_place){(int)strtol(x, NULL, 10), (int)strtol(y, NULL, 10), (int)strtol(b, NULL, 10)};
    return true;
}

static bool has_visible_files(const char *folder, hc_pool *pool) {
    hc_list names = {0};
    hc_folder_list(folder, pool, &names);
    HC_EACH (const char, name, names)
        if (name[0] != '.')
            return true;
    return false;
}

bool hc_find_blocks(const char *folder, hc_place *blocks) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_list names = {0};
    bool ok = hc_folder_list(folder, &pool, &names);
    *blocks = (hc_place){0, 0, 0};
    HC_EACH (const char, name, names) {
        hc_place at;
        if (hc_parse_block_name(name, &at) &&
            has_visible_files(hc_path_join(folder, name).text, &pool))
            *blocks = (hc_place){hc_max(blocks->x, at.x + 1), hc_max(blocks->y, at.y + 1),
                                 hc_max(blocks->b, at.b + 1)};
    }
    return ok && !hc_error_pending(); // a block that cannot be listed is not an empty one
}
