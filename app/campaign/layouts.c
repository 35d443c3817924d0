#include "app/campaign/layouts.h"

#include "app/measure.h"
#include "base/text.h"
#include "library/types.h"
#include "params/source.h"

#include <stdio.h>

typedef struct {
    hc_place size;
    int64_t memory, files, files_by_slice;
    double halo, reduction;
} candidate;

typedef struct {
    hc_column_spec spec;
    hc_machine machine;
    const hc_column *column;
    candidate best, smallest;
} comparison;

// In a ring, each rank sends twice what it puts into a reduction.
static double predicted_seconds(const comparison *c, const candidate *layout) {
    return (layout->halo + 2 * layout->reduction) / (1e9 * c->machine.bandwidth);
}

static bool measure(const comparison *c, candidate *layout) {
    hc_place size = layout->size;
    hc_layout whole = {size, size}, sliced = {size, {size.x, size.y, size.z, 1}};
    return hc_measure_memory(c->spec, whole, c->machine.threads, &layout->memory) &&
           hc_measure_checkpoint_files(c->spec, whole, &layout->files) &&
           hc_measure_checkpoint_files(c->spec, sliced, &layout->files_by_slice) &&
           hc_measure_traffic(c->spec, size, &layout->halo, &layout->reduction);
}

static void consider(comparison *c, hc_place size) {
    candidate layout = {size};
    printf("%7d %5d %10d ", size.x, size.y, size.b);
    if (!measure(c, &layout)) {
        printf(" cannot run: %s\n", hc_error_message());
        hc_error_clear();
        return;
    }
    printf("%12.1f %13.0f %15.0f %12.3f %10lld %13lld\n", (double)layout.memory / 1e6, layout.halo,
           layout.reduction, 1e3 * predicted_seconds(c, &layout), (long long)layout.files,
           (long long)layout.files_by_slice);
    if (c->smallest.memory == 0 || layout.memory < c->smallest.memory)
        c->smallest = layout;
    if ((double)layout.memory <= 1e9 * c->machine.memory &&
        (c->best.memory == 0 || predicted_seconds(c, &layout) < predicted_seconds(c, &c->best)))
        c->best = layout;
}

static bool is_valid(const comparison *c, hc_place size) {
    bool fits = hc_choose_layout(c->column, c->machine.ranks, &(hc_layout){size});
    hc_error_clear();
    return fits;
}

// False if there is none. The action may be NULL.
static bool for_each_layout(comparison *c, void (*action)(comparison *, hc_place)) {
    int ranks = c->machine.ranks;
    bool found = false;
    for (int slices = hc_min(ranks, c->column->shape.nb); slices >= 1; slices--) {
        for (int rows = ranks % slices == 0 ? ranks / slices : 0; rows >= 1; rows--) {
            hc_place size = {ranks / slices / rows, rows, 1, slices};
            if (hc_place_count(size) != ranks || !is_valid(c, size))
                continue;
            if (!action)
                return true;
            action(c, size);
            found = true;
        }
    }
    return found;
}

static bool recommend(const comparison *c) {
    hc_place size = c->best.size;
    if (c->smallest.memory == 0)
        return hc_fail("none of these layouts can run");
    if (c->best.memory == 0)
        return hc_fail(
            "no layout fits in --memory %g GB: the smallest needs %s a rank; use more ranks",
            c->machine.memory, hc_format_bytes((double)c->smallest.memory).text);
    printf("\nRecommended: -columns %d -rows %d -batchwidth %d, which moves least%s.\n", size.x,
           size.y, size.b, isfinite(c->machine.memory) ? " of those that fit" : "");
    if (size.b > 1)
        printf(
            "With CheckpointCellBatchDimension = 1, each of the %d slices reads its own input.\n",
            size.b);
    return true;
}

static bool compare(comparison *c) {
    int ranks = c->machine.ranks;
    // Asking for a grid that has them all brings the engine's own explanation and advice.
    if (!for_each_layout(c, NULL))
        return hc_choose_layout(c->column, ranks, &(hc_layout){{ranks, 1, 1, 1}});
    printf("Layouts of %d rank%s. Bytes are one rank's in a step, and files a checkpoint's. The "
           "time is "
           "a\nprediction, for the messages alone, at %g GB/s a rank.\n\n"
           "%7s %5s %10s %12s %13s %15s %12s %10s %13s\n%91s %13s\n",
           ranks, ranks == 1 ? "" : "s", c->machine.bandwidth, "columns", "rows", "batchwidth",
           "memory in MB", "halo bytes", "reduction bytes", "predicted ms", "files, in",
           "with a block", "one block", "a batch slice");
    for_each_layout(c, consider);
    return recommend(c);
}

bool hc_compare_layouts(const char *params_file, hc_machine machine) {
    HC_SCOPED(hc_buffer) text = {0};
    hc_options options = {.params_file = params_file};
    bool ok = hc_read_params_text(&options, &text);
    hc_column_spec spec = {text.data, &options, hc_built_in_types(),
                           .default_seed = HC_SMALLEST_SEED};
    int runs = 1;
    hc_column *column = ok ? hc_build_column(spec, &runs) : NULL;
    if (column && runs > 1)
        printf("This is for the first of the sweep's %d runs.\n", runs);
    ok = column && compare(&(comparison){spec, machine, column});
    hc_column_free(column);
    return ok;
}
