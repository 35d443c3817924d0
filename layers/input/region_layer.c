#include "layers/input/region.h"

#include "column/interface/probe.h"

typedef struct {
    hc_layer layer;
    float given_border;
} region_layer;

#define THE_ORIGINALS                                                                              \
    .flags = HC_UNPRINTED, .derived = "the original's", .help = "must be the original's"

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_size_params),
    {"phase", HC_FIELD(hc_layer, phase), THE_ORIGINALS},
    {"mirrorBCflag", HC_FIELD(hc_layer, mirror), THE_ORIGINALS},
    {"valueBC", HC_FIELD(region_layer, given_border), THE_ORIGINALS},
    HC_INCLUDE_AT(hc_layer, output, hc_output_time_params),
    HC_INCLUDE(hc_layer_original_params),
    HC_END,
};

static bool check_same(const hc_layer *layer, const char *param, double value, double wanted) {
    return !hc_is_given(&layer->object, param) || value == wanted ||
           hc_fail_at(&layer->object, param, "%s is %g, but must be that of %s, which is %g", param,
                      value, layer->original->object.name, wanted);
}

static bool resolve(hc_object *object) {
    region_layer *self = (region_layer *)object;
    hc_layer *layer = &self->layer, *original = layer->original;
    hc_input_layer *input = hc_resolve_input(object, "originalLayerName", original);
    if (!input || !hc_layer_match(layer, "originalLayerName", original, layer->domain.shape.nf) ||
        !check_same(layer, "broadcastFlag", layer->domain.replicated,
                    original->domain.replicated) ||
        !check_same(layer, "phase", layer->phase, original->phase) ||
        !check_same(layer, "mirrorBCflag", layer->mirror, original->mirror) ||
        !check_same(layer, "valueBC", self->given_border, input->unused_border))
        return false;
    layer->phase = original->phase;
    layer->mirror = original->mirror;
    layer->fills_border = original->fills_border;
    layer->period = 0;
    hc_layer_tie_halos(layer, original);
    return hc_list_add(&object->column->pool, &input->regions, layer);
}

// `valid` is in the pixels of the input's target, whose corner is at `corner` in the layer.
static void draw_element(hc_layer *layer, int element, hc_frame_reach valid, hc_point corner) {
    hc_tensor *activity = hc_history_newest(&layer->history);
    hc_box box =
        layer->fills_border ? hc_box_with_halo(layer->subdomain, layer->halo) : layer->subdomain;
    hc_point subdomain = layer->subdomain.origin;
    int64_t features = box.shape.nf;
    int first = hc_max(0, valid.left + corner.x - box.origin.x);
    int end = hc_min(box.shape.nx, valid.right + corner.x - box.origin.x);
    for (int z = 0; z < box.shape.nz; z++) {
        for (int y = box.origin.y; y < box.origin.y + box.shape.ny; y++) {
            float *row =
                hc_tensor_write(activity) +
                hc_tensor_offset(activity, element, z, y - subdomain.y, box.origin.x - subdomain.x);
            hc_fill(row, box.shape.nx * features, 0);
            if (first < end && y - corner.y >= valid.top && y - corner.y < valid.bottom)
                hc_fill(row + first * features, (end - first) * features, 1);
        }
    }
}

static void begin_update(hc_layer *layer) {
    hc_history_advance(&layer->history);
    layer->awaits_halo = true;
    HC_EACH (hc_probe, probe, layer->probes)
        probe->row_sums_are_current = false;
}

void hc_draw_regions(const hc_input_layer *input) {
    const hc_column *column = input->layer.object.column;
    if (input->regions.count == 0)
        return;
    hc_broadcast(column->grid.block, input->valid, (size_t)column->shape.nb * sizeof *input->valid);
    HC_EACH (hc_layer, layer, input->regions) {
        if (column->step > 0)
            begin_update(layer);
        for (int b = 0; b < layer->subdomain.shape.nb; b++)
            draw_element(layer, b, input->valid[layer->subdomain.first_element + b],
                         hc_input_target(input).origin);
    }
}

const hc_layer_type hc_input_region_layer = {
    .type = {"InputRegionLayer", HC_LAYER,
             "Is 1 where an input layer shows its frame, and 0 where it shows padValue.",
             sizeof(region_layer), params, .resolve = resolve},
    .starts_silent = true,
    .saves_only_delays = true,
};
