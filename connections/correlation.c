#include "connections/correlation.h"

#include "column/step/threads.h"
#include "mpi/view.h"

// The patches on a block's edge are visited from both sides, so a block holds many.
enum { LEAST_BLOCK = 1 << 10, PATCHES_A_BLOCK = 16 };
// It also has so many activities for each sum of its term, so the terms take little memory.
enum { VALUES_A_WEIGHT = 8 };

typedef struct {
    const hc_conn *conn;
    hc_view *pre, *post;
} source;

// A matrix's blocks are whole batch elements.
static hc_shape choose_block(const hc_weights *weights) {
    hc_shape post = weights->post.shape, patch = hc_patch_shape(&weights->geometry);
    double values = (double)(hc_element_size(weights->pre.shape) + hc_element_size(post));
    double pixels = VALUES_A_WEIGHT * (double)hc_weight_count(&weights->geometry) / values *
                    (double)hc_element_size(post) / post.nf;
    pixels = fmax(pixels,
                  fmax(LEAST_BLOCK, PATCHES_A_BLOCK * (double)hc_element_size(patch) / patch.nf));
    hc_point unit =
        hc_joins_broadcast_layer(weights) ? hc_extent_of(post) : (hc_point){.at = {1, 1, 1}};
    return hc_choose_block(post, unit, (int64_t)pixels);
}

static hc_box post_box_at(const void *context, hc_place place) {
    const hc_correlation *self = context;
    return hc_blocks_of_rank(&self->shape, &self->weights->column->grid, place);
}

static hc_box pre_box_at(const void *context, hc_place place) {
    const hc_geometry *geometry = &((const hc_correlation *)context)->weights->geometry;
    hc_box box = post_box_at(context, place);
    for (int a = 0; a < HC_AXES && !hc_box_is_empty(box); a++) {
        hc_span span = hc_sources(geometry->axis[a], box.origin.at[a], box.shape.extent[a]);
        box.origin.at[a] = span.first;
        box.shape.extent[a] = span.end - span.first;
    }
    return box;
}

static hc_view *view_of(const hc_correlation *self, const hc_layer *layer, hc_holding *wants) {
    hc_column *column = layer->object.column;
    hc_tensor layout = hc_tensor_layout(layer->subdomain.shape, layer->halo);
    return hc_view_create(&column->pool, &column->grid, layer->domain, &layout, wants, self);
}

static bool add_source(hc_correlation *self, const hc_conn *conn) {
    source *added = hc_list_new(&conn->object.column->pool, &self->sources, sizeof *added);
    if (added)
        *added = (source){conn, view_of(self, conn->pre, pre_box_at),
                          view_of(self, conn->post, post_box_at)};
    return added && added->pre && added->post;
}

static bool allocate_counts(hc_correlation *self, hc_column *column) {
    hc_block_sum_shape shape = self->shape;
    shape.width /= self->weights->geometry.channels;
    hc_shape row = {.nb = 1, .nz = 1, .ny = 1, .nx = shape.domain.shape.nx, .nf = 1};
    if (!hc_tensor_create(&self->ones, &column->pool, row, (hc_point){.x = 0}))
        return false;
    hc_fill(hc_tensor_write(&self->ones), row.nx, 1);
    self->ones.stride_b = self->ones.stride_z = self->ones.stride_y = 0;
    self->pairs = hc_block_sum_create(&column->pool, &column->grid, shape);
    self->counts = hc_pool_alloc(&column->pool, shape.filters * shape.width, sizeof(float));
    return self->pairs && self->counts;
}

bool hc_correlation_allocate(hc_correlation *self, hc_list sources, bool averages) {
    const hc_conn *owner = sources.items[0];
    const hc_weights *weights = owner->weights;
    hc_column *column = owner->object.column;
    hc_conv_problem problem = hc_dictionary_problem(weights);
    problem.passes[HC_BACKWARD_WEIGHTS] = true;
    *self = (hc_correlation){weights,
                             hc_column_plan(column, &problem),
                             {owner->post->domain, choose_block(weights), (int)weights->kernels,
                              weights->patch_size, 1}};
    self->products = hc_block_sum_create(&column->pool, &column->grid, self->shape);
    bool ok = self->plan && self->products && (!averages || allocate_counts(self, column));
    HC_EACH (const hc_conn, conn, sources)
        ok = ok && add_source(self, conn);
    return ok;
}

static void add_to_terms(const hc_correlation *self, const source *from, int delay) {
    hc_conv_job job = {
        HC_BACKWARD_WEIGHTS,
        .scale = 1,
        .overwrites = from == self->sources.items[0],
        .x = {hc_view_fill(from->post, hc_published(from->conn->post, 0)), hc_view_box(from->post)},
    };
    job.y = (hc_operand){hc_view_fill(from->pre, hc_published(from->conn->pre, delay)),
                         hc_view_box(from->pre)};
    job.terms = hc_block_sum_terms(self->products, &job.term_count);
    hc_count_job(self->weights->column, self->plan, &job);
    hc_conv_run(self->plan, &job);
    if (!self->pairs)
        return;
    job.x.values = self->ones;
    job.counts = true;
    job.terms = hc_block_sum_terms(self->pairs, &job.term_count);
    hc_conv_run(self->plan, &job);
}

typedef struct {
    const hc_correlation *self;
    float rate, *change;
} scaling;

static void scale_pixels(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const scaling *job = context;
    int64_t features = job->self->weights->geometry.channels;
    for (int64_t pixel = first; pixel < end; pixel++) {
        float count = job->self->pairs ? job->self->counts[pixel] : 1;
        float factor = job->rate / (count > 1 ? count : 1);
        for (int64_t i = pixel * features; i < (pixel + 1) * features; i++)
            job->change[i] *= factor;
    }
}

void hc_correlate(const hc_correlation *self, int delay, float rate, float *change) {
    const hc_weights *weights = self->weights;
    hc_team team = hc_team_of(weights->column);
    HC_EACH (const source, from, self->sources)
        add_to_terms(self, from, delay);
    hc_block_sum_start(self->products, team);
    if (self->pairs) {
        hc_block_sum_start(self->pairs, team);
        hc_block_sum_finish_whole(self->pairs, team, self->counts);
    }
    hc_block_sum_finish_whole(self->products, team, change);
    hc_parallel_for(weights->column, hc_arbor_size(weights) / weights->geometry.channels,
                    scale_pixels, &(scaling){self, rate, change});
}
