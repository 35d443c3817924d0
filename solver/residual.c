#include "solver/residual.h"

static hc_column *column_of(const hc_residual *residual) {
    return residual->input->layer->object.column;
}

static const hc_geometry *geometry_of(const hc_residual *residual) {
    return &residual->input->dictionary->geometry;
}

bool hc_residual_allocate(hc_residual *residual, const hc_code_input *input,
                          const hc_territory *territory) {
    *residual = (hc_residual){input, territory,
                              hc_reach_of(&input->dictionary->geometry, territory->positions)};
    hc_pool *pool = &column_of(residual)->pool;
    hc_shape shape = residual->reach.shape, mask_shape = shape;
    mask_shape.nf = input->mask ? input->mask->domain.shape.nf : 0;
    return hc_tensor_create(&residual->values, pool, shape, (hc_point){.x = 0}) &&
           hc_tensor_create(&residual->weights, pool, shape, (hc_point){.x = 0}) &&
           hc_tensor_create(&residual->mask, pool, mask_shape, (hc_point){.x = 0});
}

typedef struct {
    const hc_residual *residual;
    const hc_layer *layer; // that is fetched
    int colour;            // or whose changes are passed on
} traffic;

static hc_territory territory_at(const traffic *t, hc_place place) {
    return hc_territory_of(t->residual->territory->colouring, column_of(t->residual)->grid.size,
                           place);
}

static hc_box reach_at(const void *context, hc_place place) {
    const traffic *t = context;
    return hc_reach_of(geometry_of(t->residual), territory_at(t, place).positions);
}

static hc_box subdomain_at(const void *context, hc_place place) {
    const traffic *t = context;
    return hc_area_of(t->layer->domain, column_of(t->residual)->grid.size, place);
}

static bool reach_of_block(const void *context, hc_place place, int64_t index, hc_box *box) {
    const traffic *t = context;
    hc_territory territory = territory_at(t, place);
    if (index >= hc_blocks_of_colour(&territory, t->colour))
        return false;
    hc_point block = hc_block_of_colour(&territory, t->colour, index);
    *box = hc_reach_of(geometry_of(t->residual), hc_positions_of(&territory, block, 1));
    return true;
}

static hc_exchange *plan_fetch(hc_residual *residual, const hc_layer *layer, hc_tensor *target) {
    hc_column *column = column_of(residual);
    hc_redistribution pattern = {&(traffic){residual, layer}, subdomain_at, reach_at,
                                 .is_replicated = layer->domain.replicated};
    return hc_plan_redistribution(&column->pool, &column->grid, pattern, hc_published(layer, 0),
                                  target);
}

static hc_exchange *plan_sharing(hc_residual *residual, int colour) {
    hc_column *column = column_of(residual);
    hc_redistribution pattern = {&(traffic){residual, .colour = colour}, reach_at, reach_at,
                                 reach_of_block, .is_in_place = true};
    return hc_plan_redistribution(&column->pool, &column->grid, pattern, &residual->values,
                                  &residual->values);
}

// Of a row of a box of the input, in the residual's tensors.
static int64_t row_offset(const hc_residual *residual, hc_box box, int64_t row) {
    hc_point at = hc_start_of_row(box, row), origin = residual->reach.origin;
    return hc_tensor_offset(&residual->values, 0, at.z - origin.z, at.y - origin.y,
                            at.x - origin.x);
}

static void weigh_inside(hc_residual *residual) {
    hc_box inside, whole = {.shape = residual->input->layer->domain.shape};
    if (!hc_box_intersect(residual->reach, whole, &inside))
        return;
    for (int64_t row = 0; row < hc_row_count(inside.shape); row++)
        hc_fill(hc_tensor_write(&residual->weights) + row_offset(residual, inside, row),
                (int64_t)inside.shape.nx * inside.shape.nf, 1);
}

bool hc_residual_connect(hc_residual *residual) {
    const hc_code_input *input = residual->input;
    weigh_inside(residual);
    residual->from_input = plan_fetch(residual, input->layer, &residual->values);
    if (input->mask)
        residual->from_mask = plan_fetch(residual, input->mask, &residual->mask);
    bool ok = residual->from_input && (!input->mask || residual->from_mask);
    for (int colour = 0; ok && colour < hc_colour_count(residual->territory->colouring); colour++)
        ok = (residual->after_colour[colour] = plan_sharing(residual, colour)) != NULL;
    return ok;
}

// Beyond the input's edge the mask's tensor stays 0.
static void apply_mask(hc_residual *residual) {
    float *values = hc_tensor_write(&residual->values);
    float *weights = hc_tensor_write(&residual->weights);
    const float *mask = hc_tensor_read(&residual->mask);
    int spread = residual->values.shape.nf / residual->mask.shape.nf;
    for (int64_t i = 0, count = hc_element_size(residual->mask.shape); i < count; i++) {
        for (int f = 0; f < spread; f++) {
            *weights = mask[i] * mask[i];
            *values++ *= *weights++;
        }
    }
}

void hc_residual_start(hc_residual *residual, int element) {
    const hc_code_input *input = residual->input;
    hc_redistribute(residual->from_input, hc_element_of(hc_published(input->layer, 0), element),
                    residual->values);
    if (!input->mask)
        return;
    hc_redistribute(residual->from_mask, hc_element_of(hc_published(input->mask, 0), element),
                    residual->mask);
    apply_mask(residual);
}

void hc_residual_share(hc_residual *residual, int colour) {
    hc_redistribute(residual->after_colour[colour], residual->values, residual->values);
}

static double unweighted_squares(int64_t count, const float *values, const float *weights) {
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += weights[i] == 0 ? 0 : (double)values[i] * values[i] / weights[i];
    return sum;
}

double hc_residual_squares(const hc_residual *residual, hc_box positions) {
    hc_box pixels = hc_pixels_of(geometry_of(residual), positions);
    int64_t count = (int64_t)pixels.shape.nx * pixels.shape.nf;
    double sum = 0;
    for (int64_t row = 0; row < hc_row_count(pixels.shape); row++) {
        int64_t offset = row_offset(residual, pixels, row);
        const float *values = hc_tensor_read(&residual->values) + offset;
        sum += residual->input->mask
                   ? unweighted_squares(count, values, hc_tensor_read(&residual->weights) + offset)
                   : column_of(residual)->kernels->norm(count, values, HC_SUM_OF_SQUARES, 0);
    }
    return sum;
}

hc_field hc_residual_view(const hc_residual *residual) {
    hc_field view = hc_field_of(&residual->values, 0);
    view.origin += row_offset(residual, (hc_box){.shape.ny = 1}, 0);
    return view;
}

hc_footprint hc_footprint_shape(const hc_residual *residual) {
    hc_shape patch = hc_patch_shape(geometry_of(residual));
    return (hc_footprint){.slices = patch.nz,
                          .rows = patch.ny,
                          .run = patch.nx * patch.nf,
                          .stride_z = residual->values.stride_z,
                          .stride_y = residual->values.stride_y};
}
