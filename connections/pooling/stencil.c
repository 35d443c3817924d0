#include "connections/pooling/stencil.h"

static int longest_window(const hc_conn *conn, hc_window *window, int axis) {
    int longest = 0;
    hc_tap tap;
    for (int post = 0; post < conn->post->domain.shape.extent[axis]; post++)
        while (window(conn, axis, post, longest, &tap))
            longest++;
    return longest;
}

// Counts each target pixel's taps in first[pixel + 2], or stores them and moves first[pixel + 1]
// on.
static void list_taps(hc_stencil *stencil, const hc_conn *conn, hc_window *window, int axis,
                      int place_stride) {
    int size = conn->pre->domain.shape.extent[axis];
    int64_t *first = stencil->axis[axis].first;
    hc_tap tap, *taps = stencil->axis[axis].taps;
    for (int post = 0; post < conn->post->domain.shape.extent[axis]; post++) {
        for (int index = 0; window(conn, axis, post, index, &tap); index++) {
            int pre = hc_border_source(hc_border_of(conn->pre), tap.pixel, size);
            bool is_forward = stencil->target == conn->post;
            if (pre >= 0 && taps)
                taps[first[(is_forward ? post : pre) + 1]++] =
                    (hc_tap){is_forward ? pre : post, tap.weight, index * place_stride};
            else if (pre >= 0)
                first[(is_forward ? post : pre) + 2]++;
        }
    }
}

static bool tabulate(hc_stencil *stencil, const hc_conn *conn, hc_window *window) {
    hc_pool *pool = &conn->object.column->pool;
    for (int axis = HC_X, place_stride = 1; axis >= HC_Z; axis--) {
        int size = stencil->target->domain.shape.extent[axis];
        int64_t *first = stencil->axis[axis].first = hc_pool_alloc(pool, size + 2, sizeof *first);
        if (!first)
            return false;
        list_taps(stencil, conn, window, axis, place_stride);
        for (int pixel = 0; pixel <= size; pixel++)
            first[pixel + 1] += first[pixel];
        stencil->axis[axis].taps = hc_pool_alloc(pool, first[size + 1], sizeof(hc_tap));
        if (!stencil->axis[axis].taps)
            return false;
        list_taps(stencil, conn, window, axis, place_stride);
        place_stride *= longest_window(conn, window, axis);
    }
    return true;
}

typedef struct {
    const hc_tap *first, *end;
} tap_list;

static tap_list taps_of(const hc_stencil *stencil, int axis, int pixel, int pixels) {
    const hc_tap *taps = stencil->axis[axis].taps;
    const int64_t *first = stencil->axis[axis].first;
    return (tap_list){taps + first[pixel], taps + first[pixel + pixels]};
}

static hc_box reach(const void *context, hc_place place) {
    const hc_stencil *stencil = context;
    hc_box box =
        hc_share(stencil->target->domain, stencil->target->object.column->grid.size, place);
    for (int a = 0; a < HC_AXES; a++) {
        tap_list taps = taps_of(stencil, a, box.origin.at[a], box.shape.extent[a]);
        hc_span span = {INT32_MAX, 0};
        for (const hc_tap *tap = taps.first; tap < taps.end; tap++)
            span = (hc_span){hc_min(span.first, tap->pixel), hc_max(span.end, tap->pixel + 1)};
        box.origin.at[a] = hc_min(span.first, span.end);
        box.shape.extent[a] = span.end - box.origin.at[a];
    }
    return box;
}

static hc_view *view_of(const hc_stencil *stencil, const hc_layer *source,
                        const hc_tensor *layout) {
    hc_column *column = source->object.column;
    return hc_view_create(&column->pool, &column->grid, source->domain, layout, reach, stencil);
}

bool hc_stencil_create(hc_stencil *stencil, const hc_conn *conn, hc_window *window) {
    stencil->target = conn->post;
    return tabulate(stencil, conn, window) &&
           (stencil->view = view_of(stencil, conn->pre, hc_published(conn->pre, 0)));
}

void hc_stencil_fill(hc_stencil *stencil, const hc_tensor *source) {
    stencil->values = hc_view_fill(stencil->view, source);
}

// What one tap does to the features of one target pixel.
typedef enum { ADD, ADD_IF_CHOSEN, KEEP_LARGEST } tap_action;

typedef struct {
    const hc_tensor *chosen; // the source's places, for ADD_IF_CHOSEN
    hc_span pixels, features;
    float scale, *result;
    int32_t *places; // for KEEP_LARGEST
} row_job;

static inline void take_tap(tap_action action, int count, const float *values,
                            const int32_t *chosen, hc_tap tap, float *result, int32_t *places) {
#pragma omp simd
    for (int f = 0; f < count; f++) {
        if (action == KEEP_LARGEST) {
            bool wins = isgreater(values[f], result[f]) | isnan(values[f]);
            result[f] = wins ? values[f] : result[f];
            places[f] = wins ? tap.place : places[f];
        } else {
            float term = tap.weight * values[f];
            result[f] += action == ADD || chosen[f] == tap.place ? term : 0;
        }
    }
}

static inline __attribute__((always_inline)) void
take_row(tap_action action, const hc_stencil *stencil, const hc_row *row, row_job job) {
    hc_box own = stencil->target->subdomain, box = hc_view_box(stencil->view);
    int element = own.first_element + row->element - box.first_element;
    int count = job.features.end - job.features.first;
    tap_list zs = taps_of(stencil, HC_Z, own.origin.z + row->z, 1);
    tap_list ys = taps_of(stencil, HC_Y, own.origin.y + row->y, 1);
    for (const hc_tap *z = zs.first; z < zs.end; z++) {
        for (const hc_tap *y = ys.first; y < ys.end; y++) {
            for (int pixel = job.pixels.first; pixel < job.pixels.end; pixel++) {
                tap_list xs = taps_of(stencil, HC_X, own.origin.x + pixel, 1);
                int64_t to = (int64_t)(pixel - job.pixels.first) * count;
                for (const hc_tap *x = xs.first; x < xs.end; x++) {
                    hc_point at = hc_point_minus(
                        (hc_point){.z = z->pixel, .y = y->pixel, .x = x->pixel}, box.origin);
                    hc_tap tap = {.weight = job.scale * z->weight * y->weight * x->weight,
                                  .place = z->place + y->place + x->place};
                    const void *chosen = job.chosen ? hc_read_at(job.chosen, element, at) : NULL;
                    take_tap(action, count,
                             hc_read_at(&stencil->values, element, at) + job.features.first, chosen,
                             tap, job.result + to, job.places ? job.places + to : NULL);
                }
            }
        }
    }
}

static row_job whole_row(const hc_stencil *stencil, float scale, float *result) {
    hc_shape shape = stencil->target->subdomain.shape;
    return (row_job){NULL, {0, shape.nx}, {0, shape.nf}, scale, result};
}

void hc_stencil_add_sums(const hc_stencil *stencil, const hc_row *row, float scale, float *result) {
    take_row(ADD, stencil, row, whole_row(stencil, scale, result));
}

void hc_stencil_add_maxima(const hc_stencil *stencil, const hc_row *row, float scale, float *result,
                           int32_t *places) {
    enum { ROOM = 1024 };
    float maxima[ROOM];
    hc_shape shape = stencil->target->subdomain.shape;
    int features = hc_min(shape.nf, ROOM), pixels = ROOM / features;
    for (int x = 0; x < shape.nx; x += pixels) {
        for (int f = 0; f < shape.nf; f += features) {
            int64_t at = (int64_t)x * shape.nf + f;
            row_job job = {.pixels = {x, hc_min(shape.nx, x + pixels)},
                           .features = {f, hc_min(shape.nf, f + features)},
                           .result = maxima,
                           .places = places + at};
            int count = (job.pixels.end - x) * (job.features.end - f);
            hc_fill(maxima, count, -INFINITY);
            take_row(KEEP_LARGEST, stencil, row, job);
            row->kernels->add_scaled(count, scale, maxima, result + at);
        }
    }
}

bool hc_adjoint_create(hc_adjoint_stencil *adjoint, const hc_conn *conn, hc_window *window,
                       int32_t *places) {
    hc_stencil *stencil = &adjoint->stencil;
    hc_tensor gradient = hc_gradient_layout(conn->post);
    stencil->target = conn->pre;
    if (!tabulate(stencil, conn, window) ||
        !(stencil->view = view_of(stencil, conn->post, &gradient)))
        return false;
    // A view only copies bytes, so it carries integers as well as floats.
    adjoint->own_places = hc_tensor_layout(gradient.shape, (hc_point){.x = 0});
    adjoint->own_places.origin = (float *)places;
    return !places || (adjoint->places_view = view_of(stencil, conn->post, &adjoint->own_places));
}

void hc_adjoint_fill(hc_adjoint_stencil *adjoint, const hc_backward *job) {
    hc_stencil_fill(&adjoint->stencil, job->post);
    if (adjoint->places_view)
        adjoint->places = hc_view_fill(adjoint->places_view, &adjoint->own_places);
}

void hc_adjoint_row(const hc_adjoint_stencil *adjoint, const hc_backward *job, const hc_row *row,
                    float *gradient) {
    row_job whole = whole_row(&adjoint->stencil, job->scale, gradient);
    whole.chosen = adjoint->places_view ? &adjoint->places : NULL;
    if (job->overwrites)
        hc_fill(gradient, row->count, 0);
    if (whole.chosen)
        take_row(ADD_IF_CHOSEN, &adjoint->stencil, row, whole);
    else
        take_row(ADD, &adjoint->stencil, row, whole);
}
