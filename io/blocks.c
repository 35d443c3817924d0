#include "io/blocks.h"

#include "base/error.h"
#include "base/file.h"

#include <stdlib.h>

hc_path hc_block_folder(const char *folder, hc_place blocks, hc_place at) {
    if (hc_place_count(blocks) == 1)
        return hc_path_format("%s", folder);
    hc_path plane = at.z > 0 ? hc_path_format("plane%d", at.z) : hc_path_format("%s", "");
    return hc_path_join(
        folder, hc_path_format("block_col%drow%d%selem%d", at.x, at.y, plane.text, at.b).text);
}

static int number(const char *digits) {
    return (int)strtol(digits, NULL, 10);
}

bool hc_parse_block_name(const char *name, hc_place *at) {
    char x[7], y[7], z[7] = "0", b[7], rest;
    if (sscanf(name, "block_col%6[0-9]row%6[0-9]elem%6[0-9]%c", x, y, b, &rest) != 3 &&
        sscanf(name, "block_col%6[0-9]row%6[0-9]plane%6[0-9]elem%6[0-9]%c", x, y, z, b, &rest) != 4)
        return false;
    *at = (hc_place){number(x), number(y), number(z), number(b)};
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
    *blocks = (hc_place){0};
    HC_EACH (const char, name, names) {
        hc_place at;
        if (hc_parse_block_name(name, &at) &&
            has_visible_files(hc_path_join(folder, name).text, &pool))
            *blocks = (hc_place){hc_max(blocks->x, at.x + 1), hc_max(blocks->y, at.y + 1),
                                 hc_max(blocks->z, at.z + 1), hc_max(blocks->b, at.b + 1)};
    }
    if ((double)blocks->x * blocks->y * blocks->z * blocks->b > INT32_MAX)
        return hc_fail("%s has absurdly many blocks", folder);
    return ok && !hc_error_pending(); // a block that cannot be listed is not an empty one
}
