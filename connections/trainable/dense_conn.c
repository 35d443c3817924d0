// Every neuron of a layer to every neuron of a broadcast layer. All ranks hold all weights, and
// each uses those of its own subdomain.
#include "column/step/threads.h"
#include "connections/trainable/trainable.h"

typedef struct {
    hc_trainable base;
    hc_tensor row_sums; // the post features for each row of the pre subdomain
    double *totals;     // and for each batch element
} dense_conn;

static const hc_param params[] = {
    HC_INCLUDE(hc_conn_head_params),
    HC_INCLUDE(hc_trainable_tail_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    hc_trainable *self = (hc_trainable *)object;
    const hc_conn *conn = (hc_conn *)object;
    hc_shape pre = conn->pre->domain.shape;
    if (!conn->post->domain.replicated)
        return hc_fail_at(object, "postLayerName", "its post layer %s needs broadcastFlag = true",
                          conn->post->object.name);
    hc_geometry *geometry = &self->weights.values.geometry;
    *geometry = (hc_geometry){.filters = pre.nf, .channels = conn->post->domain.shape.nf};
    for (int axis = 0; axis < HC_AXES; axis++)
        geometry->axis[axis] = hc_centred_axis(pre.extent[axis], 1, 1);
    self->weights.npy_shape = (hc_npy_shape){2, {hc_element_size(pre), geometry->channels}};
    return hc_trainable_resolve(self);
}

static bool allocate(hc_object *object) {
    dense_conn *self = (dense_conn *)object;
    const hc_conn *conn = (hc_conn *)object;
    self->base.weights.is_partial = self->base.bias.is_partial = true;
    hc_column *column = object->column;
    hc_shape sums = conn->pre->subdomain.shape;
    sums.nx = 1;
    sums.nf = conn->post->domain.shape.nf;
    self->totals = hc_pool_alloc(&column->pool, (int64_t)sums.nb * sums.nf, sizeof *self->totals);
    return self->totals && hc_trainable_allocate(&self->base) &&
           hc_tensor_create(&self->row_sums, &column->pool, sums, (hc_point){.x = 0});
}

// Where the weights of the first neuron of a row of the pre subdomain are.
static int64_t weights_of_row(const hc_conn *conn, int z, int y) {
    hc_shape whole = conn->pre->domain.shape;
    hc_point origin = conn->pre->subdomain.origin;
    return (((int64_t)(origin.z + z) * whole.ny + origin.y + y) * whole.nx + origin.x) * whole.nf *
           conn->weights->patch_size;
}

static void sum_row(void *context, const hc_row *row) {
    dense_conn *self = context;
    const hc_conn *conn = context;
    int64_t features = conn->weights->patch_size;
    const float *weights = hc_weights_read(conn->weights, 0) + weights_of_row(conn, row->z, row->y);
    float *sums = hc_writable_row_in(&self->row_sums, row);
    hc_fill(sums, features, 0);
    for (int64_t i = 0; i < row->count; i++)
        row->kernels->add_scaled(features, row->previous[i], weights + i * features, sums);
}

static void prepare(hc_conn *conn) {
    dense_conn *self = (dense_conn *)conn;
    const hc_column *column = conn->object.column;
    hc_shape shape = self->row_sums.shape;
    hc_for_each_row(conn->pre, sum_row, self);
    hc_reduce_vectors(&column->grid, conn->pre->domain, hc_tensor_read(&self->row_sums),
                      (int64_t)shape.nz * shape.ny, shape.nf, self->totals);
}

static void deliver(const hc_conn *conn, const hc_delivery *order) {
    const dense_conn *self = (const dense_conn *)conn;
    int64_t features = conn->weights->patch_size;
    const float *bias = hc_weights_read(&self->base.bias.values, 0);
    for (int64_t f = 0; f < features; f++)
        order->post.values[f] +=
            order->scale * (float)(self->totals[order->element * features + f] + bias[f]);
}

// Threads take whole pre neurons, each with all batch elements.
static void backpropagate_neurons(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const hc_backward *job = context;
    const hc_conn *conn = job->conn;
    const hc_column *column = conn->object.column;
    const hc_tensor *input = hc_published(conn->pre, 0);
    hc_shape subdomain = input->shape;
    int64_t features = conn->weights->patch_size, length = (int64_t)subdomain.nx * subdomain.nf;
    float *gradient = hc_counts_in_sums(&column->grid, conn->pre->domain)
                          ? hc_gradient_of(&((hc_trainable *)job->conn)->weights)
                          : NULL;
    for (int64_t neuron = first; neuron < end; neuron++) {
        int z = (int)(neuron / length / subdomain.ny), y = (int)(neuron / length % subdomain.ny);
        int64_t own = weights_of_row(conn, z, y) + neuron % length * features;
        for (int b = 0; b < subdomain.nb; b++) {
            const float *post = hc_tensor_read(job->post) + b * job->post->stride_b;
            int64_t at = hc_tensor_offset(input, b, z, y, 0) + neuron % length;
            if (gradient)
                column->kernels->add_scaled(features, job->scale * hc_tensor_read(input)[at], post,
                                            gradient + own);
            if (job->pre)
                hc_tensor_write(job->pre)[at] +=
                    job->scale *
                    column->kernels->dot(features, hc_weights_read(conn->weights, 0) + own, post);
        }
    }
}

static void backpropagate(hc_backward *job) {
    const hc_conn *conn = job->conn;
    hc_parallel_for(conn->object.column, hc_element_size(conn->pre->subdomain.shape),
                    backpropagate_neurons, job);
    const hc_column *column = conn->object.column;
    float *bias = hc_gradient_of(&((hc_trainable *)job->conn)->bias);
    if (bias && hc_counts_in_sums(&column->grid, conn->post->domain))
        for (int b = 0; b < job->post->shape.nb; b++)
            column->kernels->add_scaled(job->post->shape.nf, job->scale, hc_array_at(job->post, b),
                                        bias);
}

const hc_conn_type hc_dense_conn = {
    .type = {"DenseConn", HC_CONNECTION,
             "Every neuron of a layer to every neuron of a broadcast layer.", sizeof(dense_conn),
             params, resolve, allocate, .initialize = hc_trainable_initialize},
    .prepare = prepare,
    .deliver = deliver,
    .backpropagate = backpropagate,
};
