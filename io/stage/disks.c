#include "io/stage/disks.h"

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static bool read_node_size(int64_t *ranks) {
    const char *text = getenv("HYPERCOL_RANKS_PER_NODE");
    return hc_is_empty(text) ||
           (hc_parse_integer(text, 10, ranks) && *ranks >= 1 && *ranks <= INT_MAX) ||
           hc_fail("HYPERCOL_RANKS_PER_NODE is \"%s\", but takes a number of ranks", text);
}

static hc_path name_folder(const char *pattern, int node) {
    hc_path name = hc_path_format("%s", pattern);
    for (const char *mark; (mark = strstr(name.text, "%n"));)
        name = hc_path_format("%.*s%d%s", (int)(mark - name.text), name.text, node, mark + 2);
    return hc_absolute(name.text);
}

bool hc_find_disks(hc_comm world, const char *folder, hc_disks *disks) {
    *disks = (hc_disks){.world = world};
    int64_t ranks = 0;
    if (!hc_agree(world, world.rank > 0 || read_node_size(&ranks)))
        return false;
    hc_broadcast(world, &ranks, sizeof ranks);
    disks->node = ranks > 0 ? hc_comm_split(world, world.rank / (int)ranks) : hc_comm_node(world);
    disks->leaders = hc_comm_split(world, disks->node.rank == 0 ? 0 : -1);
    int place[] = {disks->leaders.rank, disks->leaders.size};
    hc_broadcast(disks->node, place, sizeof place);
    disks->index = place[0];
    disks->count = place[1];
    disks->folder = name_folder(folder, disks->index);
    return true;
}

void hc_disks_free(hc_disks *disks) {
    hc_comm_free(&disks->leaders);
    hc_comm_free(&disks->node);
}
