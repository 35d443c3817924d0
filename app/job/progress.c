#include "app/job/progress.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "column/interface/probe.h"

#include <stdio.h>

enum { MOST_LAYERS_SHOWN = 12 };

// Seconds between lines. In a log the pause doubles, so that days of it stay readable.
static const double TERMINAL_PAUSE = 0.25, LONGEST_PAUSE = 60;

static const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

static void log_layers(const hc_column *column) {
    int shown = 0;
    HC_EACH (const hc_layer, layer, column->layers) {
        if (shown++ == MOST_LAYERS_SHOWN) {
            hc_info("  and %d more", column->layers.count - MOST_LAYERS_SHOWN);
            break;
        }
        hc_info("  phase %-2d %-16s %-16s %s", layer->phase, layer->object.name,
                layer->object.type->keyword, hc_format_shape(layer->domain.shape).text);
    }
}

void hc_log_summary(const hc_column *column) {
    hc_place size = column->grid.size;
    int ranks = hc_place_count(size), blocks = hc_place_count(column->grid.blocks);
    hc_info("hypercol " HC_VERSION ": %d layer%s, %d connection%s, %d probe%s, a batch of %d",
            column->layers.count, plural(column->layers.count), column->conns.count,
            plural(column->conns.count), column->probes.count, plural(column->probes.count),
            column->shape.nb);
    log_layers(column);
    hc_info("%d rank%s (columns %d, rows %d%s, batch width %d) of %d thread%s and %.1f MB; %d I/O "
            "block%s; %s kernels",
            ranks, plural(ranks), size.x, size.y,
            size.z > 1 ? hc_path_format(", planes %d", size.z).text : "", size.b, column->threads,
            plural(column->threads), (double)column->pool.bytes / 1e6, blocks, plural(blocks),
            column->kernels->name);
}

static double mean_energy(const hc_column *column, bool *exists) {
    HC_EACH (const hc_probe, probe, column->probes) {
        *exists = hc_probe_type_of(probe)->sums_terms;
        double sum = 0;
        for (int b = 0; *exists && b < column->shape.nb; b++)
            sum += probe->values[b];
        if (*exists)
            return sum / column->shape.nb;
    }
    return 0;
}

static void show(const hc_progress *progress, double now) {
    const hc_column *column = progress->column;
    double rate = (double)(column->step - progress->last_step) / (now - progress->last_shown);
    double mean_rate = (double)(column->step - progress->first_step) / (now - progress->started);
    bool has_end = isfinite(hc_column_length(column)), has_energy = false;
    double energy = mean_energy(column, &has_energy);
    char end[32] = "", level[32] = "", left[48] = "", line[192];
    if (has_end) {
        double steps = fmax(0, column->stop_time - column->time) / column->dt;
        snprintf(end, sizeof end, " of %.10g", column->stop_time);
        snprintf(left, sizeof left, ", %s left", hc_format_duration(steps / mean_rate).text);
    }
    if (has_energy)
        snprintf(level, sizeof level, ", energy %.6g", energy);
    else if (column->loss)
        snprintf(level, sizeof level, ", loss %.6g", *column->loss);
    snprintf(line, sizeof line, "t = %.10g%s, %.*f steps/s%s%s", column->time, end,
             rate < 100 ? 2 : 0, rate, level, left);
    hc_log_progress(column->progress_to_error, line);
}

static bool show_if_due(hc_column *column, void *context) {
    hc_progress *progress = context;
    progress->after = hc_traffic_so_far;
    if (column->step == progress->first_step)
        progress->before = progress->after;
    if (!column->progress_is_due || column->grid.all.rank > 0)
        return true;
    double now = hc_seconds();
    if (now - progress->last_shown < progress->pause)
        return true;
    show(progress, now);
    progress->last_shown = now;
    progress->last_step = column->step;
    progress->pause = hc_log_is_terminal(column->progress_to_error)
                          ? TERMINAL_PAUSE
                          : fmin(LONGEST_PAUSE, fmax(1, 2 * progress->pause));
    return true;
}

bool hc_attach_progress(hc_progress *progress, hc_column *column) {
    double now = hc_seconds();
    *progress = (hc_progress){
        column, now, now, 0, column->step, column->step, hc_traffic_so_far, hc_traffic_so_far};
    return hc_column_attach(column, HC_ON_OUTPUT, show_if_due, progress);
}

static void log_traffic(const hc_progress *progress, int64_t steps) {
    hc_comm all = progress->column->grid.all;
    int64_t bytes[] = {progress->after.halo_bytes - progress->before.halo_bytes,
                       progress->after.reduction_bytes - progress->before.reduction_bytes};
    hc_max_integers(all, bytes, HC_COUNT(bytes));
    if (all.size > 1 && steps > 0)
        hc_info(
            "In a step, the busiest rank sent %.0f bytes of halos and put %.0f into reductions.",
            (double)bytes[0] / (double)steps, (double)bytes[1] / (double)steps);
}

void hc_log_ending(const hc_progress *progress, double checkpoint_seconds) {
    const hc_column *column = progress->column;
    int64_t steps = column->step - progress->first_step;
    double seconds = hc_seconds() - progress->started;
    log_traffic(progress, steps);
    hc_info(
        "%s t = %.10g: %lld step%s in %s (%.3f ms a step, and %.3f s for checkpoints). Output is "
        "in %s",
        column->stopping ? "Paused at" : "Finished at", column->time, (long long)steps,
        plural(steps), hc_format_duration(seconds).text,
        steps > 0 ? 1e3 * (seconds - checkpoint_seconds) / (double)steps : 0, checkpoint_seconds,
        hc_path_expand(column->output_path).text);
}
