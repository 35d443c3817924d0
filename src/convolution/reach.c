#include "convolution/reach.h"

static hc_box round_outwards(hc_box box, hc_point grain) {
    for (int a = 0; a < HC_AXES; a++) {
        int end = box.origin.at[a] + box.shape.extent[a];
        box.origin.at[a] -= hc_floor_mod(box.origin.at[a], grain.at[a]);
        box.shape.extent[a] = end + hc_floor_mod(-end, grain.at[a]) - box.origin.at[a];
    }
    return box;
}

hc_box hc_conv_reach(const hc_conv_problem *problem, hc_pass pass, hc_point grain, hc_box box) {
    bool reads_input = pass != HC_BACKWARD_DATA;
    box.shape.nf = reads_input ? problem->geometry.channels : problem->geometry.filters;
    if (hc_box_is_empty(box))
        return box;
    box = round_outwards(box, grain);
    for (int a = 0; a < HC_AXES; a++) {
        hc_axis axis = problem->geometry.axis[a];
        int first = box.origin.at[a], last = first + box.shape.extent[a] - 1;
        int spread = (axis.patch - 1) * problem->dilation.at[a], pool = problem->pool.at[a];
        if (reads_input) {
            first = hc_head(axis, first * pool);
            last = hc_head(axis, last * pool + pool - 1) + spread;
        } else {
            first = hc_floor_div(first + axis.pad - spread + axis.stretch - 1, axis.stretch * pool);
            last = hc_floor_div(last + axis.pad, axis.stretch * pool);
        }
        box.origin.at[a] = first;
        box.shape.extent[a] = last + 1 - first;
    }
    return box;
}

// A cut between two ranks may need more than the layer's far edge, which a stride need not reach.
hc_point hc_conv_halo(const hc_conv_problem *problem, hc_pass pass) {
    bool reads_input = pass != HC_BACKWARD_DATA;
    hc_box first_cell = {.shape.nb = 1}, whole = {.shape = problem->output.whole};
    hc_shape source = problem->input.whole;
    if (!reads_input) {
        source = whole.shape;
        whole.shape = problem->input.whole;
    }
    hc_point halo, step;
    for (int a = 0; a < HC_AXES; a++) {
        step.at[a] = problem->geometry.axis[a].stretch * problem->pool.at[a];
        first_cell.shape.extent[a] = reads_input ? 1 : step.at[a];
    }
    first_cell = hc_conv_reach(problem, pass, HC_ONES, first_cell);
    whole = hc_conv_reach(problem, pass, HC_ONES, whole);
    for (int a = 0; a < HC_AXES; a++) {
        int at_cut =
            first_cell.origin.at[a] + first_cell.shape.extent[a] - (reads_input ? step.at[a] : 1);
        int at_edge = whole.origin.at[a] + whole.shape.extent[a] - source.extent[a];
        halo.at[a] = hc_max(hc_max(0, -whole.origin.at[a]), hc_max(at_cut, at_edge));
    }
    return halo;
}
