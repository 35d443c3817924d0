// The shapes of a column, and the sizes of the files that it will write, as in one I/O block.
#include "app/check/check.h"

#include "base/log.h"
#include "base/text.h"
#include "column/interface/conn.h"
#include "column/interface/probe.h"
#include "io/output/stream.h"
#include "io/pvp/header.h"

enum { PATCH_HEADER = 8, FRAME_TIME = 8, SPARSE_COUNT = 4 };
// Lines of text vary, from 20 bytes for an energy to 150 for statistics.
enum { TYPICAL_LINE = 50 };
// What is shown of a run that has no stopTime.
enum { STEPS_SHOWN = 1000 };

static const hc_place WHOLE = {1, 1, 1, 1}, FIRST = {0};

static double patches_of(const hc_weights *weights) {
    return weights->arbors *
           (double)hc_element_size(hc_weights_held_by(weights, WHOLE, FIRST).shape);
}

static hc_shape patch_of(const hc_weights *weights) {
    return hc_weights_part_of(weights, WHOLE, FIRST).shape;
}

static void log_conn(const hc_conn *conn) {
    const hc_weights *weights = conn->weights;
    hc_path patches = weights ? hc_path_format(", %.0f patches of %s", patches_of(weights),
                                               hc_format_shape(patch_of(weights)).text)
                              : hc_path_format("%s", "");
    hc_info("  %-16s %-18s %s to %s%s", conn->object.name, conn->object.type->keyword,
            conn->pre->object.name, conn->post->object.name, patches.text);
}

void hc_log_shapes(const hc_column *column) {
    hc_info("Layers, in a batch of %d:", column->shape.nb);
    HC_EACH (const hc_layer, layer, column->layers)
        hc_info("  %-16s %-18s %s, phase %d", layer->object.name, layer->object.type->keyword,
                hc_format_shape(layer->domain.shape).text, layer->phase);
    if (column->conns.count > 0)
        hc_info("Connections:");
    HC_EACH (const hc_conn, conn, column->conns)
        log_conn(conn);
}

static double weight_frame_bytes(const hc_weights *weights, bool compressed) {
    double values = (double)hc_element_size(patch_of(weights));
    return sizeof(hc_pvp_weight_header) +
           patches_of(weights) * (PATCH_HEADER + values * (compressed ? 1 : sizeof(float)));
}

static double layer_frame_bytes(hc_shape shape, bool sparse) {
    double values = (double)hc_element_size(shape);
    return shape.nb * (FRAME_TIME + (sparse ? SPARSE_COUNT + values * sizeof(hc_pvp_sparse_entry)
                                            : values * sizeof(float)));
}

// As hc_output_is_due has it: one frame a step at most, from time 0 on.
static double count_frames(hc_output_times times, double steps, double dt, double slack) {
    double due_steps = steps + 1 - fmax(0, ceil((times.first - slack) / dt));
    double turns =
        times.step > 0 ? floor((steps * dt + slack - times.first) / times.step) + 1 : due_steps;
    return fmax(0, fmin(due_steps, turns));
}

static double log_size(const char *what, double bytes, const char *remark) {
    hc_info("  %-35s %9s%s%s", what, hc_format_bytes(bytes).text, *remark ? "  " : "", remark);
    return bytes;
}

static double log_layer_file(const hc_layer *layer, double steps) {
    double dt = layer->object.column->dt, frames = count_frames(layer->output, steps, dt, dt / 2);
    return log_size(hc_path_format("%s.pvp", layer->object.name).text,
                    sizeof(hc_pvp_header) +
                        frames * layer_frame_bytes(layer->domain.shape, layer->sparse),
                    hc_path_format("written %.0f times%s", frames,
                                   layer->sparse ? "; sparse, so that is if no value is 0" : "")
                        .text);
}

static double log_weight_file(const hc_conn *conn, const hc_weight_output *output, double steps) {
    double dt = conn->object.column->dt, frames = count_frames(conn->output, steps, dt, 1e-6 * dt);
    return log_size(hc_path_format("%s%s.pvp", conn->object.name, output->suffix).text,
                    frames * weight_frame_bytes(output->weights, conn->compress_output),
                    hc_path_format("written %.0f times", frames).text);
}

static double count_lines(const hc_object *owner, double steps) {
    const hc_column *column = owner->column;
    double blocks = column->grid.blocks.b;
    if (owner->type->family == HC_LAYER)
        return steps * column->dt / fmax(column->dt, ((const hc_layer *)owner)->period) *
               column->shape.nb;
    if (owner->type->family != HC_PROBE)
        return steps;
    const hc_probe *probe = (const hc_probe *)owner;
    const hc_layer *trigger =
        hc_probe_type_of(probe)->gives_time_scales ? NULL : probe->trigger.layer;
    return blocks * steps * (trigger ? column->dt / fmax(column->dt, trigger->period) : 1);
}

static double log_text_files(const hc_column *column, double steps) {
    double lines = 0;
    HC_EACH (const hc_state, state, column->states)
        if (state->kind == HC_STATE_STREAM && ((const hc_stream *)state->data)->text)
            lines += count_lines(state->owner, steps);
    return lines == 0 ? 0
                      : log_size("probes and logs", lines * TYPICAL_LINE,
                                 hc_path_format("roughly: %.0f lines", lines).text);
}

static double state_bytes(const hc_state *state) {
    if (state->kind == HC_STATE_WEIGHTS)
        return weight_frame_bytes(state->data, state->flags & HC_STATE_COMPRESSED);
    if (state->kind == HC_STATE_SHARD)
        return weight_frame_bytes(state->like, false);
    if (state->kind != HC_STATE_FIELD)
        return 0;
    hc_shape shape = state->domain.shape;
    if (state->flags & HC_STATE_WITH_HALO)
        shape = hc_shape_with_halo(shape, hc_state_level(state, 0).subdomain->halo);
    return sizeof(hc_pvp_header) + state->levels * layer_frame_bytes(shape, false);
}

// NAN if the clock decides. The last step has one in any case.
static double count_checkpoints(const hc_column *column, double steps) {
    const hc_checkpoint_settings *settings = &column->checkpoints;
    if (!settings->periodic)
        return hc_is_empty(settings->last_folder) ? 0 : 1;
    double interval = settings->trigger == HC_BY_STEP
                          ? (double)settings->step_interval
                          : fmax(1, settings->time_interval / column->dt);
    double count = settings->trigger == HC_BY_CLOCK ? NAN : floor((steps - 1) / interval) + 2;
    return settings->delete_older ? fmin(count, settings->kept) : count;
}

static double log_checkpoints(const hc_column *column, double steps) {
    double count = count_checkpoints(column, steps), bytes = 0;
    HC_EACH (const hc_state, state, column->states)
        if (!(state->flags & HC_STATE_UNCHANGING) || !column->checkpoints.lean)
            bytes += state_bytes(state);
    if (isnan(count))
        return INFINITY * log_size("each checkpoint", bytes, "by the clock, and none is deleted");
    return count == 0
               ? 0
               : log_size("checkpoints", count * bytes,
                          hc_path_format("%.0f of %s", count, hc_format_bytes(bytes).text).text);
}

double hc_log_disk_use(const hc_column *column) {
    bool ends = isfinite(hc_column_length(column));
    double steps = ends ? hc_column_length(column) : STEPS_SHOWN, bytes = 0;
    hc_info("Files after %.0f steps%s:", steps, ends ? "" : ", of a run that has no stopTime");
    HC_EACH (const hc_layer, layer, column->layers)
        bytes += layer->output.step >= 0 ? log_layer_file(layer, steps) : 0;
    HC_EACH (const hc_conn, conn, column->conns)
        HC_EACH (const hc_weight_output, output, conn->outputs)
            bytes += log_weight_file(conn, output, steps);
    bytes += log_text_files(column, steps);
    bytes += log_checkpoints(column, steps);
    if (isfinite(bytes))
        log_size("in all", bytes, "");
    return ends ? bytes : INFINITY;
}
