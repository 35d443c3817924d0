// A layer's rows, and passes over them.
#include "column/interface/layer.h"

#include "column/step/threads.h"

int64_t hc_row_start(const hc_layer *layer, const hc_row *row) {
    hc_shape whole = layer->domain.shape;
    hc_box subdomain = layer->subdomain;
    int64_t slice =
        (int64_t)(subdomain.first_element + row->element) * whole.nz + subdomain.origin.z + row->z;
    return ((slice * whole.ny + subdomain.origin.y + row->y) * whole.nx + subdomain.origin.x +
            row->x) *
           whole.nf;
}

hc_row hc_row_at(hc_layer *layer, int64_t index) {
    hc_shape shape = layer->subdomain.shape;
    hc_row row = {.kernels = layer->object.column->kernels,
                  .element = (int)(index / shape.ny / shape.nz),
                  .z = (int)(index / shape.ny % shape.nz),
                  .y = (int)(index % shape.ny),
                  .count = (int64_t)shape.nx * shape.nf,
                  .index = index};
    hc_point_row_at_data(layer, &row);
    return row;
}

static void take_rows(void *context, int64_t first, int64_t end, int thread) {
    const hc_row_pass *loop = context;
    for (int64_t index = first; index < end; index++) {
        hc_row row = hc_row_at(loop->layer, index);
        row.thread = thread;
        loop->work(loop->context, &row);
    }
}

void hc_for_each_row(hc_layer *layer, hc_row_work *work, void *context) {
    layer->object.column->profile.streamed += 2 * (double)hc_shape_size(layer->subdomain.shape);
    hc_parallel_for(layer->object.column, hc_row_count(layer->subdomain.shape), take_rows,
                    &(hc_row_pass){layer, work, context});
}

void hc_pass_over_box(void *pass, hc_box box, int thread) {
    const hc_row_pass *self = pass;
    hc_box own = self->layer->subdomain;
    box.origin = hc_point_minus(box.origin, own.origin);
    for (int b = box.first_element; b < hc_end_element(box); b++) {
        for (int64_t i = 0; i < (int64_t)box.shape.nz * box.shape.ny; i++) {
            hc_point at = hc_start_of_row(box, i);
            hc_row row = {.kernels = self->layer->object.column->kernels,
                          .element = b - own.first_element,
                          .z = at.z,
                          .y = at.y,
                          .x = at.x,
                          .count = (int64_t)box.shape.nx * own.shape.nf,
                          .thread = thread};
            hc_point_row_at_data(self->layer, &row);
            self->work(self->context, &row);
        }
    }
}
