#include "column/threads.h"

#include <omp.h>

enum { PIECES_A_THREAD = 16 };

void hc_in_turns(const hc_column *column, int64_t count, hc_work *work, void *context) {
    int64_t pieces = hc_min64(count, (int64_t)column->threads * PIECES_A_THREAD);
#pragma omp parallel for schedule(dynamic) num_threads(column->threads)
    for (int64_t piece = 0; piece < pieces; piece++)
        work(context, count * piece / pieces, count * (piece + 1) / pieces, omp_get_thread_num());
}
