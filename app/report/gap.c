// With the residual r = x - D a and s = min(1, lambda / max D'r), no code has an energy below
// B = s <x, r> - s^2 |r|^2 / 2. A report has no ranks or threads to run a convolution plan on, and
// takes few samples, so the products are plain loops.
#include "app/report/gap.h"

#include "app/accelerate/loop.h"
#include "connections/weighted.h"

#include <string.h>

enum { MOST_PERIODS = 16 };
// A few seconds' work, for all periods of one code.
static const double MOST_PRODUCTS = 1e10;

// One period's end.
typedef struct {
    hc_page *page;
    hc_pool pool;
    double time, period;
    hc_shape shape;       // of the code
    float *code, *drive;  // a, and the sum of D'r over the terms
    double squares, dots; // |r|^2 and <x, r>, likewise
} sample;

static float *read_frame(sample *s, hc_frames *frames, int frame) {
    float *values = hc_pool_alloc(&s->pool, frames->size, sizeof *values);
    for (int64_t at = 0; values && at < frames->size; at += HC_RUN_LENGTH)
        if (!hc_frames_read(frames, frame, at, hc_min64(HC_RUN_LENGTH, frames->size - at),
                            values + at))
            return NULL;
    return values;
}

// The first batch element of the latest write from `earliest` to `latest`, or NULL.
static float *read_written(sample *s, const hc_object *object, int64_t size, double earliest,
                           double latest) {
    hc_frames frames;
    if (!hc_page_open(s->page, object, &frames))
        return NULL;
    double time = INFINITY, slack = object->column->dt / 2;
    int write = hc_count_writes(&frames);
    while (write > 0 && time > latest + slack)
        if (!hc_frames_time(&frames, --write * frames.batch, &time))
            break;
    bool fits = frames.size == size && time >= earliest - slack && time <= latest + slack;
    float *values = fits ? read_frame(s, &frames, write * frames.batch) : NULL;
    hc_frames_close(&frames);
    return values;
}

static float *read_layer(sample *s, const hc_layer *layer) {
    return read_written(s, &layer->object, hc_element_size(layer->domain.shape),
                        layer->unchanging ? 0 : s->time, s->time);
}

// Weights that learn are those that were written at the start of the period, or within it.
static float *read_atoms(sample *s, const hc_conn *dictionary) {
    const hc_column *column = s->page->column;
    const hc_weights *atoms = dictionary->weights;
    int64_t size = hc_weight_count(&atoms->geometry);
    bool learns = ((const hc_weighted_conn *)dictionary)->is_plastic;
    HC_EACH (const hc_conn, conn, column->conns) {
        const hc_weights *own = conn->weights;
        if (!own || (own != atoms && own != atoms->transpose_of) || conn->compress_output)
            continue;
        float *values = read_written(s, &conn->object, size, learns ? s->time - s->period : 0,
                                     learns ? s->time - column->dt : (double)INFINITY);
        if (!values)
            continue;
        float *turned = own == atoms ? values : hc_pool_alloc(&s->pool, size, sizeof *turned);
        if (turned && turned != values)
            hc_transpose_weights(&own->geometry, values, turned);
        return turned;
    }
    return NULL;
}

static float *read_input(sample *s, const hc_error_term *term, int64_t size) {
    float *sum = hc_pool_alloc(&s->pool, size, sizeof *sum);
    HC_EACH (const hc_summand, summand, term->summands) {
        const hc_conn *conn = summand->conn;
        const float *values = sum && conn->delay_steps[0] == 0 ? read_layer(s, conn->pre) : NULL;
        if (!values)
            return NULL;
        s->page->column->kernels->add_scaled(size, (float)summand->scale, values, sum);
    }
    return sum;
}

// Takes `amount` of an atom at a pixel of the code off the residual, and returns their dot product
// from before.
static double subtract_atom(const hc_weights *dictionary, const float *atom, hc_point at,
                            float amount, float *residual) {
    const hc_axis *axis = dictionary->geometry.axis;
    hc_shape input = dictionary->post.shape;
    hc_point head, from, to;
    for (int a = 0; a < HC_AXES; a++) {
        head.at[a] = hc_head(axis[a], at.at[a]);
        from.at[a] = hc_max(0, -head.at[a]);
        to.at[a] = hc_min(axis[a].patch, input.extent[a] - head.at[a]);
    }
    int64_t count = (int64_t)(to.x - from.x) * input.nf;
    double dot = 0;
    for (int64_t z = from.z; z < to.z; z++) {
        for (int64_t y = from.y; y < to.y; y++) {
            const float *weights =
                atom + ((z * axis[HC_Y].patch + y) * axis[HC_X].patch + from.x) * input.nf;
            float *row =
                residual +
                (((head.z + z) * input.ny + head.y + y) * input.nx + head.x + from.x) * input.nf;
            float sum = 0;
#pragma omp simd reduction(+ : sum)
            for (int64_t i = 0; i < count; i++) {
                sum += weights[i] * row[i];
                row[i] -= amount * weights[i];
            }
            dot += sum;
        }
    }
    return dot;
}

static double visit_neuron(const sample *s, const hc_weights *dictionary, const float *atoms,
                           int64_t neuron, float amount, float *residual) {
    const hc_geometry *geometry = &dictionary->geometry;
    hc_point at = hc_point_at(s->shape, neuron / s->shape.nf);
    int64_t kernel = hc_first_kernel(geometry, at) + neuron % s->shape.nf;
    return subtract_atom(dictionary, atoms + kernel * hc_element_size(hc_patch_shape(geometry)), at,
                         amount, residual);
}

static bool add_term(sample *s, const hc_error_term *term) {
    const hc_weights *dictionary = term->dictionary->weights;
    int64_t size = hc_element_size(dictionary->post.shape), neurons = hc_element_size(s->shape);
    const float *input = term->masker ? NULL : read_input(s, term, size);
    const float *atoms = input ? read_atoms(s, term->dictionary) : NULL;
    float *residual = atoms ? hc_pool_alloc(&s->pool, size, sizeof *residual) : NULL;
    if (!residual)
        return false;
    memcpy(residual, input, (size_t)size * sizeof *residual);
    for (int64_t n = 0; n < neurons; n++)
        if (s->code[n] != 0)
            visit_neuron(s, dictionary, atoms, n, s->code[n], residual);
    for (int64_t n = 0; n < neurons; n++)
        s->drive[n] += (float)(term->weight * visit_neuron(s, dictionary, atoms, n, 0, residual));
    for (int64_t i = 0; i < size; i++) {
        s->squares += term->weight * residual[i] * residual[i];
        s->dots += term->weight * input[i] * residual[i];
    }
    return true;
}

// NAN if the files lack something.
static double gap_of(sample *s, const hc_loop *loop) {
    int64_t neurons = hc_element_size(s->shape);
    s->code = read_layer(s, loop->code);
    s->drive = s->code ? hc_pool_alloc(&s->pool, neurons, sizeof *s->drive) : NULL;
    HC_EACH (const hc_error_term, term, loop->terms)
        if (!s->drive || !add_term(s, term))
            return NAN;
    double energy = s->squares / 2, largest = loop->threshold;
    for (int64_t n = 0; s->drive && n < neurons; n++) {
        energy += loop->threshold * fabsf(s->code[n]);
        largest = fmax(largest, loop->is_signed ? fabsf(s->drive[n]) : s->drive[n]);
    }
    double scale = loop->threshold / largest;
    double bound = fmax(0, scale * s->dots - scale * scale * s->squares / 2);
    return energy == 0 ? 0 : (energy - bound) / energy;
}

static int affordable_periods(const hc_loop *loop) {
    double products = 0;
    HC_EACH (const hc_error_term, term, loop->terms)
        products += (double)hc_element_size(loop->code->domain.shape) *
                    (double)hc_element_size(hc_patch_shape(&term->dictionary->weights->geometry));
    return (int)fmin(MOST_PERIODS, MOST_PRODUCTS / products);
}

// The latest times, at most `most`, at which a period has ended and the code was written.
static int find_ends(hc_page *page, const hc_layer *code, double period, int most, double *ends) {
    hc_frames frames;
    if (!hc_page_open(page, &code->object, &frames))
        return 0;
    int count = 0;
    double time;
    for (int write = hc_count_writes(&frames) - 1;
         write >= 0 && count < most && hc_frames_time(&frames, write * frames.batch, &time);
         write--)
        if (time > 0 && hc_is_on_beat(time, 0, period, page->column->dt))
            ends[count++] = time;
    hc_frames_close(&frames);
    return count;
}

void hc_measure_gaps(hc_page *page, const hc_layer *code, double period, hc_curve *gaps) {
    hc_loop loop;
    if (!hc_recognise_loop(code, &page->pool, &loop)) {
        hc_error_clear();
        return;
    }
    double ends[MOST_PERIODS];
    for (int i = find_ends(page, code, period, affordable_periods(&loop), ends); i-- > 0;) {
        sample s = {page, .time = ends[i], .period = period, .shape = code->domain.shape};
        double gap = gap_of(&s, &loop);
        if (!isnan(gap))
            hc_curve_add(gaps, s.time, 100 * gap);
        hc_pool_free(&s.pool);
    }
}
