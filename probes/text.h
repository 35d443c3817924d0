// A probe's lines: one file for each batch element, or the log.
#ifndef HC_PROBES_TEXT_H
#define HC_PROBES_TEXT_H

#include "column/interface/probe.h"
#include "io/output/stream.h"

// Every probe type starts with this.
typedef struct {
    hc_probe probe;
    bool writes;
    const char *file, *message;
    hc_stream **streams; // by batch element; NULL where another rank writes
} hc_text_probe;

// The first table has the parameters that all probes of layers share, and includes the other two.
extern const hc_param hc_layer_probe_params[], hc_probe_text_params[], hc_probe_trigger_params[];

// Declares the files, which begin with `header` unless that is NULL, as it is for the second.
bool hc_probe_text_allocate(hc_text_probe *self, const char *header);
bool hc_layer_probe_allocate(hc_object *object);
bool hc_probe_writes_to_log(const hc_text_probe *self);
bool hc_column_probe_writes_now(const hc_probe *probe);
void hc_probe_flush(const hc_text_probe *self);
// The line is given without its newline.
void hc_probe_print(const hc_text_probe *self, int element, const char *format, ...)
    HC_PRINTF(3, 4);

#endif
