// Stochastic release: a synapse adds its whole weight, with a chance of activity * dt.
//
// A rank makes all the draws of each generator that it holds, also those for synapses that end or
// begin on other ranks, so the streams are the same on every layout.
#include "column/step/threads.h"
#include "connections/patches/rows.h"
#include "connections/weighted.h"

typedef struct {
    hc_weighted_conn *self;
    int arbor;
    hc_box senders; // those whose generators are here
    int stripe_height;
    int first_stripe, stripes; // every other one from that on
} release;

static hc_generator *generators_at(const release *job, const hc_layer *layer, int element,
                                   hc_point at) {
    at = hc_point_minus(at, layer->subdomain.origin);
    return hc_generators_at(&job->self->generators, element, at.z, at.y, at.x);
}

static const float *activity_at(const release *job, int element, hc_point at) {
    const hc_conn *conn = &job->self->conn;
    return hc_read_at(hc_published(conn->pre, conn->delay_steps[job->arbor]), element,
                      hc_point_minus(at, conn->pre->subdomain.origin));
}

static float *sums_at(const release *job, int element, hc_point at) {
    return hc_write_at(&job->self->sums, element,
                       hc_point_minus(at, job->self->conn.post->subdomain.origin));
}

// The weights from feature 0 of a pre pixel to a post pixel.
static const float *synapses(const release *job, hc_point pre, hc_point post) {
    const hc_weights *weights = job->self->conn.weights;
    int64_t patch = weights->per_neuron ? hc_first_patch(weights->held, pre)
                                        : hc_first_kernel(&weights->geometry, pre);
    hc_point entry = hc_point_minus(post, hc_patch_corner(&weights->geometry, pre));
    return hc_weights_read(weights, job->arbor) + patch * weights->patch_size +
           hc_first_patch(weights->part, entry);
}

// For a broadcast post layer, what each pre pixel has released is one term of a sum with no order.
// One thread takes all of a batch element.
bool hc_release_allocate(hc_weighted_conn *self) {
    const hc_conn *conn = &self->conn;
    return !hc_is_funnel(conn) ||
           hc_sums_create(&self->released, &conn->object.column->pool, &conn->object.column->grid,
                          conn->pre->domain, conn->post->domain.shape.nf, 1);
}

static void end_pixel(const release *job, int element) {
    float *sums = hc_array_at(&job->self->sums, element);
    for (int g = 0; g < job->self->released.width; g++) {
        hc_sum_add(hc_sums_part(&job->self->released, 0, element) + g, sums[g]);
        sums[g] = 0;
    }
}

static void end_layer(hc_weighted_conn *self) {
    if (!hc_is_funnel(&self->conn))
        return;
    hc_reduce_in_slice(&self->released);
    const hc_sum *totals =
        hc_sums_totals(&self->released, self->conn.post->subdomain.first_element);
    for (int64_t i = 0; i < hc_shape_size(self->sums.shape); i++)
        hc_tensor_write(&self->sums)[i] = (float)hc_sum_value(totals + i);
    hc_sums_clear(&self->released);
}

static void skip_draws(hc_generator *generator, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        hc_draw(generator);
}

static void release_run(hc_generator *generator, double limit, int64_t count, const float *weights,
                        float *sums) {
    hc_generator own = *generator;
    for (int64_t i = 0; i < count; i++) {
        float weight = weights[i];
        sums[i] += hc_draw(&own) < limit ? weight : 0;
    }
    *generator = own;
}

// `reach` is the part of the neuron's patch inside the post layer.
static void release_patch(const release *job, int element, hc_point pre, int feature, hc_box reach,
                          float chance) {
    const hc_conn *conn = &job->self->conn;
    hc_generator *generator = generators_at(job, conn->pre, element, pre) + feature;
    hc_box subdomain = conn->post->subdomain;
    int64_t features = subdomain.shape.nf;
    // All ranks hold a broadcast layer, so only the sender's own rank delivers to it.
    if (conn->post->domain.replicated && !hc_box_contains(conn->pre->subdomain, pre)) {
        if (hc_box_contains((hc_box){.shape = conn->pre->domain.shape}, pre))
            skip_draws(generator, features);
        return;
    }
    int end = reach.origin.x + reach.shape.nx, first = hc_max(reach.origin.x, subdomain.origin.x);
    int count = hc_min(end, subdomain.origin.x + subdomain.shape.nx) - first;
    for (int64_t row = 0; row < hc_row_count(reach.shape); row++) {
        hc_point post = hc_start_of_row(reach, row);
        post.x = first;
        if (count <= 0 || !hc_box_contains(subdomain, post)) {
            skip_draws(generator, reach.shape.nx * features);
            continue;
        }
        skip_draws(generator, (first - reach.origin.x) * features);
        release_run(generator, trunc((double)chance * UINT32_MAX), count * features,
                    synapses(job, pre, post) + feature * conn->weights->patch_size,
                    sums_at(job, element, post));
        skip_draws(generator, (end - first - count) * features);
    }
}

static void release_row(const release *job, int element, hc_point pre) {
    const hc_conn *conn = &job->self->conn;
    float dt = (float)conn->object.column->dt;
    hc_box layer = {.shape = conn->post->domain.shape}, reach;
    for (int end = pre.x + job->senders.shape.nx; pre.x < end; pre.x++) {
        const float *activity = activity_at(job, element, pre);
        if (!hc_box_intersect(hc_reach(&conn->weights->geometry, pre), layer, &reach))
            continue;
        for (int f = 0; f < job->senders.shape.nf; f++)
            if (activity[f] != 0)
                release_patch(job, element, pre, f, reach, activity[f] * dt);
        end_pixel(job, element);
    }
}

static void release_stripes(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const release *job = context;
    hc_shape shape = job->senders.shape;
    for (int64_t index = first; index < end; index++) {
        int top = (job->first_stripe + 2 * (int)(index % job->stripes)) * job->stripe_height -
                  job->senders.origin.y;
        for (int64_t z = 0; z < shape.nz; z++)
            for (int y = hc_max(0, top); y < hc_min(top + job->stripe_height, shape.ny); y++)
                release_row(job, (int)(index / job->stripes),
                            hc_start_of_row(job->senders, z * shape.ny + y));
    }
}

// Threads take stripes of pre rows, first the even ones of the whole layer and then the odd. A
// stripe is as high as a post neuron's window, so those that run side by side never reach the same
// sum.
void hc_release_from_pre(hc_weighted_conn *self) {
    const hc_conn *conn = &self->conn;
    release job = {self, .senders = hc_box_with_halo(conn->pre->subdomain, conn->pre->halo),
                   .stripe_height = hc_reverse_axis(conn->weights->geometry.axis[HC_Y]).patch};
    if (conn->pre->domain.replicated)
        job.senders = conn->pre->subdomain;
    int first = hc_floor_div(job.senders.origin.y, job.stripe_height);
    int last = hc_floor_div(job.senders.origin.y + job.senders.shape.ny - 1, job.stripe_height);
    for (; job.arbor < conn->arbors; job.arbor++) {
        for (int parity = 0; parity < 2; parity++) {
            job.first_stripe = first + hc_floor_mod(parity - first, 2);
            job.stripes = hc_floor_div(last - job.first_stripe, 2) + 1;
            hc_parallel_for(conn->object.column, (int64_t)job.senders.shape.nb * job.stripes,
                            release_stripes, &job);
        }
    }
    end_layer(self);
}

static void listen_to_pixel(const release *job, int element, hc_point pre, hc_point post) {
    const hc_conn *conn = &job->self->conn;
    hc_generator *generators = generators_at(job, conn->post, element, post);
    int features = conn->post->subdomain.shape.nf;
    if (!hc_box_contains(job->senders, pre)) {
        for (int g = 0; g < features; g++)
            skip_draws(&generators[g], job->senders.shape.nf);
        return;
    }
    const float *activity = activity_at(job, element, pre), *weights = synapses(job, pre, post);
    float *sums = sums_at(job, element, post), dt = (float)conn->object.column->dt;
    for (int f = 0; f < job->senders.shape.nf; f++, weights += conn->weights->patch_size) {
        double chance = activity[f] * dt;
        for (int g = 0; g < features; g++) {
            float weight = weights[g];
            sums[g] += hc_draw(&generators[g]) / (double)UINT32_MAX < chance ? weight : 0;
        }
    }
    end_pixel(job, element);
}

static void listen(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const release *job = context;
    const hc_conn *conn = &job->self->conn;
    hc_geometry back = hc_reverse_geometry(&conn->weights->geometry);
    hc_box subdomain = conn->post->subdomain;
    int64_t pixels = hc_pixel_count(subdomain.shape);
    for (int64_t index = first; index < end; index++) {
        hc_point post = hc_start_of_row(subdomain, index % pixels / subdomain.shape.nx);
        post.x += (int)(index % subdomain.shape.nx);
        hc_box window = hc_reach(&back, post);
        for (int64_t row = 0; row < hc_row_count(window.shape); row++)
            for (hc_point pre = hc_start_of_row(window, row);
                 pre.x < window.origin.x + window.shape.nx; pre.x++)
                listen_to_pixel(job, (int)(index / pixels), pre, post);
    }
}

void hc_release_from_post(hc_weighted_conn *self) {
    const hc_conn *conn = &self->conn;
    hc_shape subdomain = conn->post->subdomain.shape;
    hc_box senders =
        hc_box_with_halo(conn->pre->subdomain, hc_geometry_halo(&conn->weights->geometry));
    for (release job = {self, .senders = senders}; job.arbor < conn->arbors; job.arbor++)
        hc_parallel_for(conn->object.column, hc_shape_size(subdomain) / subdomain.nf, listen, &job);
    end_layer(self);
}
