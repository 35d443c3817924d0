#include "io/checkpoint/cuts.h"

#include "base/path.h"
#include "column/interface/layer.h"
#include "io/record.h"

#include <string.h>

static hc_path key_of(hc_domain domain, int axis) {
    return hc_path_format("grain %c %d", hc_axis_letter(axis), domain.shape.extent[axis]);
}

// 0 if the text has none.
static int grain_in(const hc_buffer *text, hc_domain domain, int axis) {
    hc_path key = key_of(domain, axis);
    int64_t grain;
    for (char *line = text->data; line && (line = strstr(line, key.text)); line++)
        if (hc_take_record(&line, key.text, 10, 1, &grain))
            return grain > 0 && grain <= domain.shape.extent[axis] ? (int)grain : 0;
    return 0;
}

bool hc_describe_cuts(const hc_column *column, hc_buffer *text) {
    bool ok = true;
    HC_EACH (const hc_layer, layer, column->layers) {
        hc_domain domain = layer->domain;
        for (int a = 0; !domain.replicated && a < HC_AXES; a++) {
            int grain = domain.grain.at[a];
            if (domain.shape.extent[a] / grain % hc_along(column->grid.blocks, a) != 0 &&
                grain_in(text, domain, a) == 0)
                ok = ok && hc_buffer_format(text, "%s %d\n", key_of(domain, a).text, grain);
        }
    }
    return ok;
}

bool hc_recall_cuts(const hc_buffer *text, hc_place blocks, const char *name, hc_domain *domain) {
    for (int a = 0; !domain->replicated && a < HC_AXES; a++) {
        domain->grain.at[a] = grain_in(text, *domain, a);
        if (domain->grain.at[a] == 0 && domain->shape.extent[a] % hc_along(blocks, a) != 0)
            return hc_fail("its %d blocks along %c cannot add up to %s, which is %s",
                           hc_along(blocks, a), hc_axis_letter(a), name,
                           hc_format_shape(domain->shape).text);
    }
    return true;
}
