#include "column/step/threads.h"

#include "base/denormals.h"

#include <string.h>

#include <fenv.h>
#include <omp.h>

enum { PIECES_A_THREAD = 16 };

bool hc_take_float_exceptions(void) {
    int raised = fetestexcept(FE_OVERFLOW | FE_INVALID | FE_DIVBYZERO);
    if (raised)
        feclearexcept(raised);
    return raised != 0;
}

// Says whether the thread has had a floating-point exception.
static bool do_part(hc_work *work, void *context, int64_t count, int64_t part, int64_t parts,
                    int thread) {
    uint64_t mode = hc_flush_denormals();
    work(context, count * part / parts, count * (part + 1) / parts, thread);
    hc_restore_denormals(mode);
    return hc_take_float_exceptions();
}

static void raise_in_caller(bool has_exception) {
    if (has_exception)
        feraiseexcept(FE_OVERFLOW);
}

void hc_parallel_for(const hc_column *column, int64_t count, hc_work *work, void *context) {
    if (column->is_dry_run)
        return;
    if (column->threads == 1 || count == 1) {
        raise_in_caller(do_part(work, context, count, 0, 1, 0));
        return;
    }
    bool has_exception = false;
#pragma omp parallel num_threads(column->threads)
    if (do_part(work, context, count, omp_get_thread_num(), omp_get_num_threads(),
                omp_get_thread_num()))
#pragma omp atomic write
        has_exception = true;
    raise_in_caller(has_exception);
}

void hc_parallel_for_dynamic(const hc_column *column, int64_t count, int64_t grain, hc_work *work,
                             void *context) {
    if (column->is_dry_run || column->threads == 1) {
        hc_parallel_for(column, count, work, context);
        return;
    }
    int64_t each = hc_min64(PIECES_A_THREAD, 1 + (count - 1) / (grain * column->threads));
    int64_t pieces = hc_min64(count, each * column->threads);
    bool has_exception = false;
#pragma omp parallel for schedule(dynamic) num_threads(column->threads)
    for (int64_t piece = 0; piece < pieces; piece++)
        if (do_part(work, context, count, piece, pieces, omp_get_thread_num()))
#pragma omp atomic write
            has_exception = true;
    raise_in_caller(has_exception);
}

static void team_for(const void *column, int64_t count, bool is_dynamic, hc_work *work,
                     void *context) {
    if (is_dynamic)
        hc_parallel_for_dynamic(column, count, 1, work, context);
    else
        hc_parallel_for(column, count, work, context);
}

hc_team hc_team_of(const hc_column *column) {
    return (hc_team){column->threads, team_for, column};
}

static void clear_values(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    memset((float *)context + first, 0, (size_t)(end - first) * sizeof(float));
}

void hc_parallel_clear(const hc_column *column, hc_tensor *tensor) {
    hc_point halo = tensor->halo;
    hc_parallel_for(column, tensor->shape.nb * tensor->stride_b, clear_values,
                    hc_write_at(tensor, 0, (hc_point){.z = -halo.z, .y = -halo.y, .x = -halo.x}));
}
