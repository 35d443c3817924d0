#include "app/synthetic/set.h"

#include "app/synthetic/record.h"
#include "base/error.h"
#include "base/file.h"

#include <omp.h>

static bool write_share(const hc_universe_set *set, int first, int step) {
    hc_pool pool = {0};
    hc_universe u;
    bool ok = hc_universe_allocate(&u, &pool, (int)set->side);
    for (int index = first; ok && index < set->count; index += step) {
        hc_universe_draw(&u, (uint32_t)set->seed, (uint32_t)index);
        ok = hc_universe_write(
            &u, hc_path_format("%s/synthetic-%07d.tfrecord", set->folder, index).text);
    }
    hc_pool_free(&pool);
    return ok;
}

// Each thread has its own error, so one is handed over to the caller's.
bool hc_write_universes(const hc_universe_set *set) {
    char error[HC_ERROR_SIZE] = "";
    if (!hc_folder_create(set->folder))
        return false;
#pragma omp parallel
    if (!write_share(set, omp_get_thread_num(), omp_get_num_threads())) {
#pragma omp critical
        snprintf(error, sizeof error, "%s", hc_error_message());
    }
    return error[0] == '\0' || hc_fail("%s", error);
}
