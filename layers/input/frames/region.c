#include "layers/input/frames/region.h"

#include "column/interface/probe.h"

static void draw_element(hc_layer *layer, int element, hc_frame_reach reach, hc_point corner) {
    hc_tensor *activity = hc_history_newest(&layer->history);
    hc_box box =
        layer->fills_border ? hc_box_with_halo(layer->subdomain, layer->halo) : layer->subdomain;
    hc_point subdomain = layer->subdomain.origin;
    int64_t features = box.shape.nf;
    int first = hc_max(0, reach.left + corner.x - box.origin.x);
    int end = hc_min(box.shape.nx, reach.right + corner.x - box.origin.x);
    for (int z = 0; z < box.shape.nz; z++) {
        for (int y = box.origin.y; y < box.origin.y + box.shape.ny; y++) {
            float *row =
                hc_tensor_write(activity) +
                hc_tensor_offset(activity, element, z, y - subdomain.y, box.origin.x - subdomain.x);
            hc_fill(row, box.shape.nx * features, 0);
            if (first < end && y - corner.y >= reach.top && y - corner.y < reach.bottom)
                hc_fill(row + first * features, (end - first) * features, 1);
        }
    }
}

void hc_draw_region(hc_layer *layer, const hc_frame_reach *rectangles, hc_point corner) {
    if (layer->object.column->step > 0) {
        hc_history_advance(&layer->history);
        layer->awaits_halo = true;
        HC_EACH (hc_probe, probe, layer->probes)
            probe->row_sums_are_current = false;
    }
    for (int b = 0; b < layer->subdomain.shape.nb; b++)
        draw_element(layer, b, rectangles[layer->subdomain.first_element + b], corner);
}
