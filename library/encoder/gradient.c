#include "library/encoder/gradient.h"

#include "base/error.h"
#include "kernels/kernels.h"

#include <string.h>

static const double RESIDUAL_SHARE = 1e-5;

// An active neuron, with the part of its atom that lies within the sample.
typedef struct {
    int64_t in_atoms, in_sample; // where that part begins
    int slices, rows, length;
    double activity, damping, v, residual, direction, product;
} neuron;

typedef struct {
    const hc_code_gradients *job;
    const hc_kernels *kernels;
    hc_shape atom;
    int64_t size, count; // of the sample, and of the neurons
    neuron *neurons;
    const float *mask;
    float *u, *r;
} adjoint;

static int64_t offset_of_row(hc_shape shape, const neuron *n, int row) {
    return ((int64_t)(row / n->rows) * shape.ny + row % n->rows) * shape.nx * shape.nf;
}

static void add_atom(const adjoint *a, const neuron *n, double factor, float *sample) {
    const float *atom = a->job->dictionary->atoms + n->in_atoms;
    for (int row = 0; row < n->slices * n->rows; row++)
        a->kernels->add_scaled(n->length, (float)factor, atom + offset_of_row(a->atom, n, row),
                               sample + n->in_sample + offset_of_row(a->job->shape, n, row));
}

static void add_to_atom(const adjoint *a, const neuron *n, double factor, const float *sample) {
    for (int row = 0; row < n->slices * n->rows; row++)
        a->kernels->add_scaled(n->length, (float)factor,
                               sample + n->in_sample + offset_of_row(a->job->shape, n, row),
                               a->job->of_atoms + n->in_atoms + offset_of_row(a->atom, n, row));
}

static double correlate(const adjoint *a, const neuron *n, const float *sample) {
    const float *atom = a->job->dictionary->atoms + n->in_atoms;
    double sum = 0;
    for (int row = 0; row < n->slices * n->rows; row++)
        sum += a->kernels->dot(n->length, atom + offset_of_row(a->atom, n, row),
                               sample + n->in_sample + offset_of_row(a->job->shape, n, row));
    return sum;
}

// What the mask hides may be NaN.
static void weigh(const adjoint *a, float *sample) {
    int spread = a->mask ? a->job->shape.nf / a->job->mask_features : 0;
    for (int64_t i = 0; a->mask && i < a->size; i++) {
        float weight = a->mask[i / spread];
        sample[i] = weight == 0 ? 0 : sample[i] * weight * weight;
    }
}

static neuron place_neuron(const adjoint *a, hc_point at, int feature) {
    const hc_dictionary *dictionary = a->job->dictionary;
    int64_t size = hc_element_size(a->atom), in_atoms = feature, in_sample = 0;
    const float *atom = dictionary->atoms + feature * size;
    hc_point part;
    for (int axis = 0; axis < HC_AXES; axis++) {
        int head =
            dictionary->is_matrix ? 0 : hc_head(dictionary->geometry.axis[axis], at.at[axis]);
        int first = hc_max(0, head), side = a->job->shape.extent[axis];
        part.at[axis] = hc_min(side, head + a->atom.extent[axis]) - first;
        in_atoms = in_atoms * a->atom.extent[axis] + first - head;
        in_sample = in_sample * side + first;
    }
    return (neuron){in_atoms * a->atom.nf,
                    in_sample * a->atom.nf,
                    part.z,
                    part.y,
                    part.x * a->atom.nf,
                    .damping = a->job->damping * a->kernels->dot(size, atom, atom)};
}

static bool list_neurons(adjoint *a, int64_t element, hc_pool *pool) {
    hc_shape shape = hc_code_shape(a->job->dictionary, a->job->shape);
    int64_t size = hc_element_size(shape);
    const float *code = a->job->codes + element * size, *slope = a->job->of_codes + element * size;
    for (int64_t i = 0; i < size; i++)
        a->count += code[i] != 0;
    neuron *next = a->neurons = hc_pool_alloc(pool, a->count, sizeof *next);
    for (int64_t i = 0; next && i < size; i++) {
        if (code[i] == 0)
            continue;
        *next = place_neuron(a, hc_point_at(shape, i / shape.nf), (int)(i % shape.nf));
        next->activity = code[i];
        next->residual = slope[i];
        next++;
    }
    return next != NULL;
}

// Multiplies the direction by the damped Gram matrix, and returns the curvature along it.
static double multiply(const adjoint *a) {
    memset(a->u, 0, (size_t)a->size * sizeof *a->u);
    for (const neuron *n = a->neurons; n < a->neurons + a->count; n++)
        add_atom(a, n, n->direction, a->u);
    weigh(a, a->u);
    double curvature = 0;
    for (neuron *n = a->neurons; n < a->neurons + a->count; n++) {
        n->product = correlate(a, n, a->u) + n->damping * n->direction;
        curvature += n->product * n->direction;
    }
    return curvature;
}

static double squared_residual(const adjoint *a) {
    double sum = 0;
    for (const neuron *n = a->neurons; n < a->neurons + a->count; n++)
        sum += n->residual * n->residual;
    return sum;
}

// A gradient that is not finite spoils the result, as it should.
static void solve(const adjoint *a) {
    double squares = squared_residual(a), turn = 0;
    double goal = isfinite(squares) ? squares * RESIDUAL_SHARE * RESIDUAL_SHARE : 0;
    for (int i = 0; i < a->job->dictionary->most_iterations && !(squares <= goal); i++) {
        for (neuron *n = a->neurons; n < a->neurons + a->count; n++)
            n->direction = n->residual + turn * n->direction;
        double curvature = multiply(a), before = squares;
        if (curvature <= 0)
            return;
        for (neuron *n = a->neurons; n < a->neurons + a->count; n++) {
            n->v += squares / curvature * n->direction;
            n->residual -= squares / curvature * n->product;
        }
        squares = squared_residual(a);
        turn = squares / before;
        if (isnan(squares))
            return;
    }
}

static bool find_adjoint(adjoint *a, int64_t element, hc_pool *pool) {
    const hc_code_gradients *job = a->job;
    if (job->masks)
        a->mask = job->masks + element * (a->size / job->shape.nf * job->mask_features);
    a->u = job->of_samples ? job->of_samples + element * a->size
                           : hc_pool_alloc(pool, a->size, sizeof *a->u);
    a->r = hc_pool_alloc(pool, a->size, sizeof *a->r);
    if (!a->u || !a->r || !list_neurons(a, element, pool))
        return false;
    solve(a);
    memset(a->u, 0, (size_t)a->size * sizeof *a->u);
    hc_numbers_to_floats(job->samples, element * a->size, a->size, a->r);
    for (const neuron *n = a->neurons; n < a->neurons + a->count; n++) {
        add_atom(a, n, n->v, a->u);
        add_atom(a, n, -n->activity, a->r);
    }
    weigh(a, a->u);
    weigh(a, a->r);
    return true;
}

bool hc_find_code_gradients(const hc_code_gradients *job) {
    const hc_kernels *kernels = hc_kernels_choose();
    if (!kernels)
        return false;
    bool ok = true;
#pragma omp parallel for ordered schedule(dynamic) num_threads(job->threads)
    for (int element = 0; element < job->shape.nb; element++) {
        HC_SCOPED(hc_pool) pool = {0};
        adjoint a = {job, kernels, hc_patch_shape(&job->dictionary->geometry),
                     hc_element_size(job->shape)};
        bool is_found = find_adjoint(&a, element, &pool);
        hc_error_clear();
#pragma omp ordered
        {
            ok = ok && is_found;
            for (int64_t i = 0; ok && job->of_atoms && i < a.count; i++) {
                add_to_atom(&a, &a.neurons[i], a.neurons[i].v, a.r);
                add_to_atom(&a, &a.neurons[i], -a.neurons[i].activity, a.u);
            }
        }
    }
    return ok || hc_fail("out of memory");
}
