#include "app/predict/pass.h"

#include "app/encode/pass.h"
#include "base/log.h"
#include "base/text.h"

enum { PROGRESS_SECONDS = 10 };

typedef struct {
    hc_comm comm;
    const hc_model *model;
    hc_samples *samples;
    hc_results *results;
    float *output; // of one window
} pass;

// Beyond the last window, `sample` is their count.
typedef struct {
    int64_t sample, window;
} cursor;

static bool is_over(const pass *p, cursor at) {
    return at.sample == p->samples->data.source.count;
}

static int64_t windows_of(const pass *p, int64_t sample) {
    return hc_window_count(&p->samples->leader->windows,
                           hc_shape_of_sample(p->samples->leader, sample));
}

static cursor after(const pass *p, cursor at, int64_t windows) {
    at.window += windows;
    for (; !is_over(p, at) && at.window >= windows_of(p, at.sample); at.sample++)
        at.window -= windows_of(p, at.sample);
    return at;
}

// What the last batch leaves over in the layer changes no other element's output.
static bool apply_to_batch(const pass *p, cursor at) {
    if (is_over(p, at))
        return true;
    for (int b = 0; b < p->model->column->shape.nb && !is_over(p, at); b++, at = after(p, at, 1))
        for (hc_samples *s = p->samples; s < p->samples + p->model->readers.count; s++)
            if (!hc_show_window(s, at.sample, at.window, hc_model_input(p->model, s->reader), b))
                return false;
    hc_model_apply(p->model);
    return true;
}

// A failure to write stays pending, and ends the next round.
static void collect_batch(const pass *p, int rank, cursor at) {
    const hc_tensor *activity = hc_working_activity(p->model->output);
    hc_tensor plain = hc_sample_tensor(p->output, activity->shape);
    int size = (int)hc_element_size(plain.shape);
    for (int b = 0; b < activity->shape.nb && !is_over(p, at); b++, at = after(p, at, 1)) {
        hc_tensor element = hc_element_of(activity, b);
        if (rank == p->comm.rank)
            hc_copy_box(&element, (hc_box){.shape = plain.shape}, &plain, 0);
        else
            hc_receive_floats(p->comm, rank, p->output, size);
        if (p->comm.rank > 0)
            hc_send_floats(p->comm, 0, p->output, size);
        else if (!hc_error_pending())
            hc_results_add(p->results, at.sample, at.window, p->output);
    }
}

static bool run_round(const pass *p, cursor *at) {
    int64_t batch = p->model->column->shape.nb;
    if (!hc_agree(p->comm,
                  hc_may_go_on() && apply_to_batch(p, after(p, *at, p->comm.rank * batch))))
        return false;
    for (int rank = 0; rank < p->comm.size; rank++, *at = after(p, *at, batch))
        if (p->comm.rank == 0 || rank == p->comm.rank)
            collect_batch(p, rank, *at);
    return true;
}

bool hc_predict_all(hc_comm comm, const hc_model *model, hc_samples *samples, hc_results *results) {
    HC_SCOPED(hc_pool) pool = {0};
    int64_t size = hc_element_size(samples->leader->windows.output);
    pass p = {comm, model, samples, results, hc_pool_alloc(&pool, size, sizeof(float))};
    double all = 0, done = 0, began = hc_seconds(), reported = began;
    for (cursor at = {0}; !is_over(&p, at); at.sample++)
        all += (double)windows_of(&p, at.sample);
    if (all > (double)samples->data.source.count)
        hc_info("They take %.0f windows of %s.", all,
                hc_format_shape(samples->leader->windows.input).text);
    for (cursor at = {0}; !is_over(&p, at);) {
        if (hc_seconds() > reported + PROGRESS_SECONDS) {
            reported = hc_seconds();
            hc_info("%.0f%% done; %s left", 100 * done / all,
                    hc_format_duration((reported - began) * (all - done) / done).text);
        }
        if (!run_round(&p, &at))
            return false;
        done += (double)comm.size * model->column->shape.nb;
    }
    return hc_agree(comm, true);
}
