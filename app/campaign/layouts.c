#include "app/campaign/layouts.h"

#include "app/measure.h"
#include "base/text.h"
#include "library/types.h"
#include "params/source.h"

#include <stdio.h>

// A volume has hundreds of grids, and a dry run takes time for each rank. So the grids that are
// listed have about so many ranks in all.
enum { RANKS_IN_A_TABLE = 1 << 14, FEWEST_GRIDS = 6 };

typedef struct {
    hc_place size;
    int64_t memory, files, files_by_slice;
    hc_step_load step;
} candidate;

typedef struct {
    hc_column_spec spec;
    hc_machine machine;
    const hc_column *column;
    bool lists_all, has_planes;
    candidate best, smallest;
} comparison;

static double predicted_seconds(const comparison *c, const candidate *layout) {
    return hc_predicted_seconds(layout->step, c->machine.speeds).total;
}

static bool measure(const comparison *c, candidate *layout) {
    hc_place size = layout->size;
    hc_layout whole = {size, size}, sliced = {size, {size.x, size.y, size.z, 1}};
    if (!hc_measure_memory(c->spec, whole, c->machine.speeds.threads, &layout->memory) ||
        !hc_measure_checkpoint_files(c->spec, whole, &layout->files))
        return false;
    layout->files_by_slice = layout->files;
    return (size.b == 1 || hc_measure_checkpoint_files(c->spec, sliced, &layout->files_by_slice)) &&
           hc_measure_step(c->spec, size, &layout->step);
}

static void consider(comparison *c, hc_place size) {
    candidate layout = {size};
    printf("%7d %5d %10d ", size.x, size.y, size.b);
    if (!measure(c, &layout)) {
        printf(" cannot run: %s\n", hc_error_message());
        hc_error_clear();
        return;
    }
    printf("%12.1f %13.0f %15.0f %12.3f %10lld %13lld", (double)layout.memory / 1e6,
           layout.step.halo_bytes, layout.step.reduction_bytes, 1e3 * predicted_seconds(c, &layout),
           (long long)layout.files, (long long)layout.files_by_slice);
    if (c->has_planes)
        printf(" %7d", size.z);
    printf("\n");
    if (c->smallest.memory == 0 || layout.memory < c->smallest.memory)
        c->smallest = layout;
    if ((double)layout.memory <= 1e9 * c->machine.memory &&
        (c->best.memory == 0 || predicted_seconds(c, &layout) < predicted_seconds(c, &c->best)))
        c->best = layout;
}

static bool recommend(const comparison *c) {
    hc_place size = c->best.size;
    if (c->smallest.memory == 0)
        return hc_fail("none of these layouts can run");
    if (c->best.memory == 0)
        return hc_fail(
            "no layout fits in --memory %g GB: the smallest needs %s a rank; use more ranks",
            c->machine.memory, hc_format_bytes((double)c->smallest.memory).text);
    printf("\nRecommended: %s, the fastest%s.\n", hc_layout_flags(size).text,
           isfinite(c->machine.memory) ? " of those that fit" : "");
    hc_step_seconds parts = hc_predicted_seconds(c->best.step, c->machine.speeds);
    printf("Of its %.3f ms, arithmetic takes %.3f, memory %.3f, the bytes of messages %.3f, and "
           "%.0f\nmessages in %.0f rounds %.3f.\n",
           1e3 * parts.total, 1e3 * parts.arithmetic, 1e3 * parts.memory, 1e3 * parts.transfer,
           c->best.step.messages, c->best.step.rounds, 1e3 * parts.latency);
    if (size.b > 1)
        printf(
            "With CheckpointCellBatchDimension = 1, each of the %d slices reads its own input.\n",
            size.b);
    return true;
}

static void print_head(const comparison *c) {
    int ranks = c->machine.ranks;
    hc_speeds speeds = c->machine.speeds;
    printf("Layouts of %d rank%s. Bytes are one rank's in a step, and files a checkpoint's. The "
           "time is a\nprediction, for --threads %d --gflops %g --memory-speed %g --bandwidth %g "
           "--latency %g --message-rate %g.\n\n",
           ranks, ranks == 1 ? "" : "s", speeds.threads, speeds.gflops, speeds.memory_speed,
           speeds.bandwidth, speeds.latency, speeds.message_rate);
    printf("%7s %5s %10s %12s %13s %15s %12s %10s %13s%s\n%91s %13s\n", "columns", "rows",
           "batchwidth", "memory in MB", "halo bytes", "reduction bytes", "predicted ms",
           "files, in", "with a block", c->has_planes ? "  planes" : "", "one block",
           "a batch slice");
}

static bool compare(comparison *c) {
    int ranks = c->machine.ranks;
    HC_SCOPED(hc_pool) pool = {0};
    hc_list grids = {0};
    if (!hc_list_grids(c->column, ranks, (hc_layout){0}, &pool, &grids))
        return false;
    HC_EACH (const hc_place, size, grids)
        c->has_planes |= size->z > 1;
    int most = hc_max(FEWEST_GRIDS, RANKS_IN_A_TABLE / ranks);
    int left_out = c->has_planes && !c->lists_all ? hc_max(0, grids.count - most) : 0;
    if (left_out > 0 && !hc_sort_grids(c->spec, grids))
        return false;
    print_head(c);
    for (int i = 0; i < grids.count - left_out; i++)
        consider(c, *(const hc_place *)grids.items[i]);
    if (left_out > 0)
        printf("%d grids whose parts and halos are larger are left out; --all lists them.\n",
               left_out);
    return recommend(c);
}

bool hc_compare_layouts(hc_options *options, hc_machine machine, bool lists_all) {
    HC_SCOPED(hc_buffer) text = {0};
    bool ok = hc_read_params_text(options, &text);
    hc_column_spec spec = {text.data, options, hc_built_in_types(),
                           .default_seed = HC_SMALLEST_SEED};
    int runs = 1;
    hc_column *column = ok ? hc_build_column(spec, &runs) : NULL;
    if (column && runs > 1)
        printf("This is for the first of the sweep's %d runs.\n", runs);
    ok = column && compare(&(comparison){spec, machine, column, lists_all});
    hc_column_free(column);
    return ok;
}
