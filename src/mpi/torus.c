#include "mpi/torus.h"

#include <stdlib.h>

hc_nodes hc_boxes_in(hc_nodes torus, hc_nodes box) {
    for (int axis = 0; axis < HC_TORUS_AXES; axis++)
        torus.at[axis] /= box.at[axis];
    return torus;
}

// To and fro along rows of this length, so that each place is beside the one before.
static int snake(int index, int length) {
    return index / length % 2 == 0 ? index % length : length - 1 - index % length;
}

// A line that does not go round the torus is walked out and back in steps of two.
static hc_nodes on_line(hc_nodes torus, int axis, int length, int position) {
    hc_nodes node = {{0}};
    node.at[axis] = length == torus.at[axis] ? position
                    : 2 * position < length  ? 2 * position
                                             : 2 * (length - position) - 1;
    return node;
}

// The box is a stack of layers along one axis, even in number if possible, and a snake through a
// layer makes it a row. The ring snakes through all rows but for their first places, and comes back
// along those.
static hc_nodes in_box(hc_nodes torus, hc_nodes box, int position) {
    int axis = 0, count = hc_node_count(box);
    for (int other = 1; other < HC_TORUS_AXES; other++)
        if (box.at[other] % 2 == 0 || (box.at[axis] % 2 != 0 && box.at[other] > box.at[axis]))
            axis = other;
    int rows = box.at[axis], length = count / rows, outward = rows * (length - 1);
    if (length == 1)
        return on_line(torus, axis, rows, position);
    int place = position < outward ? 1 + snake(position, length - 1) : 0;
    int fast = (axis + 1) % HC_TORUS_AXES, slow = (axis + 2) % HC_TORUS_AXES;
    hc_nodes node;
    node.at[axis] = position < outward ? position / (length - 1) : count - 1 - position;
    node.at[fast] = snake(place, box.at[fast]);
    node.at[slow] = place / box.at[fast];
    return node;
}

hc_nodes hc_ring_node(hc_nodes torus, hc_nodes box, int instance, int position) {
    hc_nodes node = in_box(torus, box, position), boxes = hc_boxes_in(torus, box);
    for (int axis = 0; axis < HC_TORUS_AXES; instance /= boxes.at[axis++])
        node.at[axis] += instance % boxes.at[axis] * box.at[axis];
    return node;
}

int hc_longest_hop(hc_nodes torus, hc_nodes box) {
    int longest = 0, count = hc_node_count(box);
    for (int position = 0; position < count; position++) {
        hc_nodes from = in_box(torus, box, position),
                 to = in_box(torus, box, (position + 1) % count);
        int links = 0;
        for (int axis = 0; axis < HC_TORUS_AXES; axis++) {
            int apart = abs(from.at[axis] - to.at[axis]);
            links += hc_min(apart, torus.at[axis] - apart);
        }
        longest = hc_max(longest, links);
    }
    return longest;
}
