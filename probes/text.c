#include "probes/text.h"

#include "base/log.h"
#include "base/text.h"

#include <stdarg.h>
#include <string.h>

#define FIELD(member) HC_FIELD(hc_text_probe, member)
#define IF_WRITING .when = {"textOutputFlag", HC_SET}

const hc_param hc_probe_text_params[] = {
    {"textOutputFlag", FIELD(writes), .number = true, .help = "write a line at each evaluation"},
    {"probeOutputFile", FIELD(file), .flags = HC_IN_OUTPUT, IF_WRITING,
     .help = "a name in outputPath, to which _batchElement_N is added; NULL for the log"},
    {"message", FIELD(message), IF_WRITING,
     .help = "a label in the lines of statistics and quotient probes"},
    HC_END,
};

const hc_param hc_probe_trigger_params[] = {
    {"triggerLayerName", FIELD(probe.trigger.layer),
     .help = "write only when this layer updates; a time-scale probe resets then instead"},
    {"triggerOffset", FIELD(probe.trigger.offset), HC_AT_LEAST(0),
     .when = {"triggerLayerName", HC_SET}, .help = "that much earlier"},
    HC_END,
};

const hc_param hc_layer_probe_params[] = {
    {"targetLayer", FIELD(probe.target), .flags = HC_REQUIRED, .help = "the layer to measure"},
    HC_INCLUDE(hc_probe_text_params),
    HC_INCLUDE(hc_probe_trigger_params),
    HC_END,
};

static bool declare_file(hc_text_probe *self, int element, const char *header) {
    hc_pool *pool = &self->probe.object.column->pool;
    const char *file = self->file, *dot = strrchr(hc_path_name(file), '.');
    int stem = (int)(dot ? (size_t)(dot - file) : strlen(file));
    const char *name =
        hc_pool_format(pool, "%.*s_batchElement_%d%s", stem, file, element, file + stem);
    return name && hc_stream_declare_text(&self->probe.object, name,
                                          hc_pool_format(pool, "%s_filepos", name), header,
                                          &self->streams[element]);
}

bool hc_probe_text_allocate(hc_text_probe *self, const char *header) {
    hc_column *column = self->probe.object.column;
    const hc_grid *grid = &column->grid;
    self->streams = hc_pool_alloc(&column->pool, column->shape.nb, sizeof(hc_stream *));
    bool ok = self->streams != NULL;
    if (hc_is_empty(self->file) || !hc_is_first_in_slice(grid->block_at))
        return ok;
    hc_box batch = hc_window_of(grid, (hc_domain){column->shape, true});
    for (int b = 0; ok && b < batch.shape.nb; b++)
        ok = declare_file(self, batch.first_element + b, header);
    return ok;
}

bool hc_probe_writes_to_log(const hc_text_probe *self) {
    return self->writes && hc_is_empty(self->file);
}

bool hc_column_probe_writes_now(const hc_probe *probe) {
    return !probe->trigger.layer || hc_trigger_fires(probe->trigger, probe->object.column->time);
}

void hc_probe_flush(const hc_text_probe *self) {
    for (int b = 0; b < self->probe.object.column->shape.nb; b++)
        hc_stream_flush(self->streams[b]);
}

void hc_probe_print(const hc_text_probe *self, int element, const char *format, ...) {
    if (!self->streams[element] && !hc_probe_writes_to_log(self))
        return;
    char line[HC_ERROR_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (hc_probe_writes_to_log(self)) {
        hc_info("%s", line);
        return;
    }
    hc_stream_print(self->streams[element], line);
    hc_stream_print(self->streams[element], "\n");
}

bool hc_layer_probe_allocate(hc_object *object) {
    return hc_probe_text_allocate((hc_text_probe *)object, NULL);
}
