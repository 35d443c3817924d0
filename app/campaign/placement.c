#include "app/campaign/placement.h"

#include "base/error.h"
#include "base/file.h"
#include "io/source/list.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_RANKS = 1 << 26 };

static bool read_size(const char *flag, const char *text, hc_nodes *size) {
    *size = (hc_nodes){{1, 1, 1}};
    int64_t nodes = 1;
    const char *at = text;
    for (int axis = 0; axis < HC_TORUS_AXES && isdigit((unsigned char)*at); axis++) {
        char *end;
        long long length = strtoll(at, &end, 10);
        nodes = hc_product(nodes, length);
        if (nodes < 1 || nodes > MOST_RANKS || (*end != 'x' && *end != '\0'))
            break;
        size->at[axis] = (int)length;
        if (*end == '\0')
            return true;
        at = end + 1;
    }
    return hc_fail("%s is \"%s\", but takes up to three lengths such as 8x2x8, of at most %d nodes",
                   flag, text, MOST_RANKS);
}

bool hc_complete_placement(hc_placement *p) {
    if (!p->torus_text || !p->box_text)
        return hc_fail("placing instances needs both --torus and --box; see hypercol plan --help");
    if (!read_size("--torus", p->torus_text, &p->torus) ||
        !read_size("--box", p->box_text, &p->box))
        return false;
    int nodes = hc_node_count(p->box), room = hc_node_count(hc_boxes_in(p->torus, p->box));
    p->instances = p->instances != 0 ? p->instances : room;
    p->ranks = p->ranks != 0 ? p->ranks : nodes;
    p->rank_file = p->rank_file ? p->rank_file : "ranks.txt";
    if (room == 0)
        return hc_fail("a box of %s does not fit in a torus of %s", p->box_text, p->torus_text);
    if (p->instances < 1 || p->instances > room)
        return hc_fail("--instances is %d, but from 1 to %d boxes of %s fit in %s", p->instances,
                       room, p->box_text, p->torus_text);
    if (p->ranks < 1 || p->ranks % nodes != 0)
        return hc_fail("--ranks, those of one instance, is %d, which is no multiple of a box's %d "
                       "nodes",
                       p->ranks, nodes);
    return (int64_t)p->ranks * p->instances <= MOST_RANKS ||
           hc_fail("that makes more than %d ranks; lower --ranks or --instances", MOST_RANKS);
}

static bool read_hosts(const hc_placement *p, hc_pool *pool, hc_list *hosts) {
    return hc_read_list(hc_path_expand(p->hosts_file).text, NULL, pool, hosts, NULL) &&
           (hosts->count == hc_node_count(p->torus) ||
            hc_fail("%s names %d hosts, but a torus of %s has %d", p->hosts_file, hosts->count,
                    p->torus_text, hc_node_count(p->torus)));
}

static bool add_line(const hc_placement *p, hc_list hosts, int rank, hc_buffer *text) {
    int ranks_a_node = p->ranks / hc_node_count(p->box);
    hc_nodes node = hc_ring_node(p->torus, p->box, rank / p->ranks, rank % p->ranks / ranks_a_node);
    int index = node.at[0] + p->torus.at[0] * (node.at[1] + p->torus.at[1] * node.at[2]);
    return hosts.count > 0
               ? hc_buffer_format(text, "%s\n", (const char *)hosts.items[index])
               : hc_buffer_format(text, "(%d,%d,%d)\n", node.at[0], node.at[1], node.at[2]);
}

static void report(const hc_placement *p) {
    int hop = hc_longest_hop(p->torus, p->box), ranks = p->instances * p->ranks;
    printf("Placed %d box%s of %s in %s, on %d of its %d nodes. The longest hop in a ring is %d "
           "link%s.\n%s has the node of each rank; start %d ranks with -instances %d.\n",
           p->instances, p->instances == 1 ? "" : "es", p->box_text, p->torus_text,
           p->instances * hc_node_count(p->box), hc_node_count(p->torus), hop, hop == 1 ? "" : "s",
           p->rank_file, ranks, p->instances);
}

bool hc_write_placement(const hc_placement *p) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_list hosts = {0};
    HC_SCOPED(hc_buffer) text = {0};
    hc_path path = hc_path_expand(p->rank_file);
    bool ok =
        !p->hosts_file ||
        (read_hosts(p, &pool, &hosts) &&
         (!hc_is_same_file(hc_path_expand(p->hosts_file).text, path.text) ||
          hc_fail("the rank file would replace %s; name another with --rank-file", p->hosts_file)));
    for (int rank = 0; ok && rank < p->instances * p->ranks; rank++)
        ok = add_line(p, hosts, rank, &text);
    ok = ok && hc_file_write_all(path.text, text.data, text.size);
    if (ok)
        report(p);
    return ok;
}
