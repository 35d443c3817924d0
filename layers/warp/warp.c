#include "layers/warp/warp.h"

#include "base/text.h"
#include "column/step/threads.h"

#include <stdio.h>

// Room for two numbers of any size in %f.
enum { LONGEST_LINE = 512 };

void hc_warp_order_range(hc_warp_layer *self, const char *min_param, const char *max_param) {
    float min = self->min, max = self->max;
    if (min <= max)
        return;
    hc_warn_at(&self->layer.object, min_param, "%s = %g is above %s = %g, so they are swapped",
               min_param, min, max_param, max);
    self->min = max;
    self->max = min;
}

bool hc_warp_check(hc_layer *layer) {
    layer->fills_border = hc_border_of(layer) == HC_FIXED_BORDER && hc_layer_has_halo(layer);
    return true;
}

// It follows from the generator's last output, and so needs no state of its own.
static float drawn_number(const hc_warp_layer *self, int element) {
    float fraction = hc_fraction_of(self->generators[element].last);
    return (self->min + fraction * (self->max - self->min)) * self->unit;
}

static void add_corner(const hc_tensor *source, int y, int x, float weight, float *pixel) {
    if (y < 0 || y >= source->shape.ny || x < 0 || x >= source->shape.nx)
        return;
    const float *from = hc_tensor_read(source) + hc_tensor_offset(source, 0, 0, y, x);
    for (int f = 0; f < source->shape.nf; f++)
        pixel[f] += weight * from[f];
}

// Sets the pixels of a row from `first` up to `end`. They and the row may lie in the halo.
static void sample(const hc_warp_layer *self, const hc_row *row, int first, int end) {
    const hc_layer *layer = &self->layer;
    hc_shape whole = layer->domain.shape;
    hc_tensor slice = hc_element_of(&self->slices, row->element);
    slice.origin +=
        (layer->subdomain.origin.z + row->z - hc_view_box(self->view).origin.z) * slice.stride_z;
    const hc_warp_type *type = (const hc_warp_type *)layer->object.type;
    hc_warp warp =
        type->warp_for(drawn_number(self, layer->subdomain.first_element + row->element));
    float centre_x = (float)(whole.nx - 1) / 2, centre_y = (float)(whole.ny - 1) / 2;
    float y = (float)(layer->subdomain.origin.y + row->y) - centre_y;
    float *pixel = row->activity + (int64_t)first * whole.nf;
    hc_fill(pixel, (int64_t)(end - first) * whole.nf, 0);
    for (int i = first; i < end; i++, pixel += whole.nf) {
        float x = (float)(layer->subdomain.origin.x + i) - centre_x;
        float at_x = warp.xx * x + warp.xy * y + centre_x,
              at_y = warp.yx * x + warp.yy * y + centre_y;
        if (!(at_x > -1 && at_x < (float)whole.nx && at_y > -1 && at_y < (float)whole.ny))
            continue;
        int left = (int)floorf(at_x), top = (int)floorf(at_y);
        float across = at_x - (float)left, down = at_y - (float)top;
        add_corner(&slice, top, left, (1 - across) * (1 - down), pixel);
        add_corner(&slice, top, left + 1, across * (1 - down), pixel);
        add_corner(&slice, top + 1, left, (1 - across) * down, pixel);
        add_corner(&slice, top + 1, left + 1, across * down, pixel);
    }
}

void hc_warp_activate(const hc_layer *layer, const hc_row *row) {
    sample((const hc_warp_layer *)layer, row, 0, layer->subdomain.shape.nx);
}

static void sample_borders(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const hc_warp_layer *self = context;
    hc_shape shape = self->layer.subdomain.shape;
    hc_point halo = self->layer.halo;
    hc_box seen = hc_view_box(self->view);
    for (int64_t slice = first; slice < end; slice++) {
        hc_row row = {.element = (int)(slice / seen.shape.nz),
                      .z = (int)(slice % seen.shape.nz) + seen.origin.z -
                           self->layer.subdomain.origin.z};
        for (row.y = -halo.y; row.y < shape.ny + halo.y; row.y++) {
            row.activity = hc_writable_row_in(hc_working_activity(&self->layer), &row);
            sample(self, &row, -halo.x, row.y >= 0 && row.y < shape.ny ? 0 : shape.nx);
            sample(self, &row, shape.nx, shape.nx + halo.x);
        }
    }
}

// Any pixel may be sampled from anywhere in its slice.
static hc_box slices_at(const void *context, hc_place place) {
    const hc_layer *layer = context;
    hc_box box = hc_box_with_halo(hc_share(layer->domain, layer->object.column->grid.size, place),
                                  layer->halo);
    for (int a = HC_Y; a <= HC_X; a++) {
        box.origin.at[a] = 0;
        box.shape.extent[a] = layer->domain.shape.extent[a];
    }
    return box;
}

static void gather_and_fill_border(hc_warp_layer *self) {
    const hc_layer *layer = &self->layer;
    self->slices = hc_view_fill(self->view, &layer->potential);
    if (layer->fills_border)
        hc_parallel_for(layer->object.column,
                        (int64_t)self->slices.shape.nb * self->slices.shape.nz, sample_borders,
                        self);
}

static void log_draws(const hc_warp_layer *self) {
    const hc_column *column = self->layer.object.column;
    hc_box window = hc_window_of(&column->grid, self->layer.domain);
    if (!self->log || column->is_dry_run || (column->resuming && column->step == 0))
        return;
    for (int b = window.first_element; b < window.first_element + window.shape.nb; b++) {
        char line[LONGEST_LINE];
        snprintf(line, sizeof line, "t=%f, b=%d, %f\n", column->time, b, drawn_number(self, b));
        hc_stream_print(self->log, line);
    }
}

void hc_warp_pre_pass(hc_layer *layer) {
    hc_warp_layer *self = (hc_warp_layer *)layer;
    for (int b = 0; b < layer->domain.shape.nb; b++)
        hc_draw(&self->generators[b]);
    log_draws(self);
    gather_and_fill_border(self);
}

// A checkpoint of PetaVision's does not hold the border.
static void rebuild_border(hc_object *object) {
    hc_warp_layer *self = (hc_warp_layer *)object;
    if (self->layer.stored_border && !self->layer.stored_border->loaded)
        gather_and_fill_border(self);
}

static bool create_generators(hc_warp_layer *self) {
    hc_object *object = &self->layer.object;
    hc_column *column = object->column;
    self->generators = hc_pool_alloc(&column->pool, column->shape.nb, sizeof *self->generators);
    if (!self->generators)
        return false;
    uint32_t first = hc_column_take_seeds(column, column->shape.nb);
    self->next_seed = first + (uint32_t)column->shape.nb;
    for (int b = 0; b < column->shape.nb; b++)
        self->generators[b] = hc_generator_seeded(first + (uint32_t)b);
    return hc_declare(object, "_rand_state",
                      (hc_state){.kind = HC_STATE_NUMBERS,
                                 .flags = HC_STATE_PER_ELEMENT,
                                 .data = self->generators,
                                 .number_type = HC_UINT32,
                                 .count = HC_GENERATOR_WORDS,
                                 .after_loading = rebuild_border});
}

bool hc_warp_allocate(hc_object *object) {
    hc_warp_layer *self = (hc_warp_layer *)object;
    const hc_warp_type *type = (const hc_warp_type *)object->type;
    hc_pool *pool = &object->column->pool;
    self->view = hc_view_create(pool, &object->column->grid, self->layer.domain,
                                &self->layer.potential, slices_at, self);
    return self->view && create_generators(self) &&
           (hc_is_empty(self->log_name) ||
            hc_stream_declare_text(object, self->log_name,
                                   hc_pool_format(pool, "%s%s", object->name, type->log_suffix),
                                   NULL, &self->log));
}
