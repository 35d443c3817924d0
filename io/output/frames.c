#include "io/output/frames.h"

#include "base/clock.h"
#include "column/interface/conn.h"
#include "io/output/stream.h"
#include "io/pvp/writer.h"
#include "io/weights/write.h"

// Someone who follows a probe's file sees its lines after this many seconds at most.
static const double TEXT_DELAY = 2;
// Of a step: enough for the rounding of a time that is a sum of steps.
static const double WEIGHT_TIME_SLACK = 1e-6;

typedef struct {
    hc_layer *layer;
    hc_pvp_header header;
    hc_stream *stream;
} layer_file;

typedef struct {
    hc_conn *conn;
    hc_stream **streams; // one for each of its outputs
} conn_files;

typedef struct {
    hc_list layers, conns;
    float *band;
    double last_flush;
} frame_output;

static void write_layer(const layer_file *file, float *band) {
    hc_layer *layer = file->layer;
    hc_column *column = layer->object.column;
    hc_spread spread = {&column->grid, layer->domain, hc_history_slot(&layer->history, 0), false};
    hc_writer writer;
    hc_stream_begin(file->stream, &writer);
    hc_pvp_write_frames(&writer, spread, column->time, layer->sparse, band);
    int frames = hc_spread_window(spread).shape.nb;
    if (file->stream)
        hc_pvp_set_frame_count(&writer, file->stream->frames + frames);
    if (hc_stream_end(file->stream, &writer) && file->stream)
        file->stream->frames += frames;
}

static void write_conn(const conn_files *files) {
    const hc_conn *conn = files->conn;
    for (int i = 0; i < conn->outputs.count; i++) {
        const hc_weight_output *output = conn->outputs.items[i];
        hc_writer writer;
        hc_stream_begin(files->streams[i], &writer);
        hc_pvp_write_weights(&writer, output->weights, conn->object.column->time,
                             conn->compress_output);
        hc_stream_end(files->streams[i], &writer);
    }
}

static bool write_due_frames(hc_column *column, void *context) {
    frame_output *output = context;
    HC_EACH (const layer_file, file, output->layers)
        if (hc_output_is_due(&file->layer->output, column->time, column->dt, column->dt / 2))
            write_layer(file, output->band);
    HC_EACH (const conn_files, files, output->conns)
        if (hc_output_is_due(&files->conn->output, column->time, column->dt,
                             WEIGHT_TIME_SLACK * column->dt))
            write_conn(files);
    double now = hc_seconds();
    if (now - output->last_flush > TEXT_DELAY) {
        hc_flush_streams(column);
        output->last_flush = now;
    }
    return true;
}

static hc_stream describe(hc_object *owner, const char *suffix) {
    hc_pool *pool = &owner->column->pool;
    return (hc_stream){.name = hc_pool_format(pool, "%s%s.pvp", owner->name, suffix),
                       .entry = hc_pool_format(pool, "%s%s_filepos", owner->name, suffix)};
}

static bool add_layer(frame_output *output, hc_layer *layer, hc_box window) {
    hc_pool *pool = &layer->object.column->pool;
    if (!hc_pvp_check_shape(window.shape, layer->sparse))
        return hc_blame(&layer->object, "sparseLayer");
    layer_file *file = hc_list_new(pool, &output->layers, sizeof *file);
    if (!file)
        return false;
    *file = (layer_file){layer, hc_pvp_layer_header(window.shape, layer->sparse, 0), NULL};
    hc_stream stream = describe(&layer->object, "");
    stream.header = &file->header;
    stream.header_size = sizeof file->header;
    stream.is_replicated = layer->domain.replicated;
    stream.frames_entry =
        hc_pool_format(pool, "%s_numframes%s", layer->object.name, layer->sparse ? "_sparse" : "");
    return stream.frames_entry && hc_stream_declare(&layer->object, stream, &file->stream);
}

static bool add_conn(frame_output *output, hc_conn *conn) {
    hc_pool *pool = &conn->object.column->pool;
    conn_files *files = hc_list_new(pool, &output->conns, sizeof *files);
    if (!files)
        return false;
    *files = (conn_files){conn, hc_pool_alloc(pool, conn->outputs.count, sizeof(hc_stream *))};
    bool ok = files->streams != NULL;
    for (int i = 0; ok && i < conn->outputs.count; i++) {
        const hc_weight_output *weights = conn->outputs.items[i];
        hc_stream stream = describe(&conn->object, weights->suffix);
        stream.is_replicated =
            weights->weights->pre.replicated && weights->weights->post.replicated;
        stream.is_cut = hc_patches_are_cut(weights->weights);
        ok = hc_stream_declare(&conn->object, stream, &files->streams[i]);
    }
    return ok;
}

bool hc_attach_frame_output(hc_column *column) {
    frame_output *output = hc_pool_alloc(&column->pool, 1, sizeof *output);
    if (!output)
        return false;
    int64_t band_size = 0;
    HC_EACH (hc_layer, layer, column->layers) {
        if (layer->output.step < 0)
            continue;
        hc_box window = hc_window_of(&column->grid, layer->domain);
        band_size = hc_max64(band_size, hc_band_capacity(window));
        if (!add_layer(output, layer, window))
            return false;
    }
    HC_EACH (hc_conn, conn, column->conns)
        if (conn->outputs.count > 0 && !add_conn(output, conn))
            return false;
    output->band = hc_pool_alloc(&column->pool, band_size, sizeof(float));
    output->last_flush = hc_seconds();
    return output->band && hc_column_attach(column, HC_ON_OUTPUT, write_due_frames, output);
}
