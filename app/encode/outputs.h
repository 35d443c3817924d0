// The files that one command writes. They are made in hidden folders beside their places, and move
// there together once all are whole. None replaces an input, or any file unless that is allowed.
#ifndef HC_APP_ENCODE_OUTPUTS_H
#define HC_APP_ENCODE_OUTPUTS_H

#include "base/index.h"
#include "io/source/source.h"
#include "io/writer.h"

// Starts as zeros, but for `replaces`.
typedef struct {
    bool replaces;
    hc_pool pool;
    hc_index inputs, outputs; // by identity, and by absolute path
    hc_list paths, hidden_folders;
    hc_list new_folders; // that did not exist before, each before those within it
} hc_outputs;

// Add all inputs first.
bool hc_outputs_protect(hc_outputs *outputs, const char *input);
bool hc_outputs_protect_source(hc_outputs *outputs, const hc_source *source);
bool hc_outputs_add(hc_outputs *outputs, const char *path);
// Where to write a file that has been added. Scratch files may be made under longer names.
hc_path hc_temporary_output(const char *path);
// Moves the files to their places if all is `ok`, and otherwise leaves no trace.
bool hc_outputs_commit(hc_outputs *outputs, bool ok);

// A line of FILE.names.txt. A line break within the name is written as \n or \r.
void hc_write_name(hc_writer *writer, const char *name);

#endif
