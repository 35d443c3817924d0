// Idle settings: those whose names are known, but which have no effect on this run. Real params
// files have hundreds, so they share one warning, beside which a misspelt name stands out.
#ifndef HC_PARAMS_IDLE_H
#define HC_PARAMS_IDLE_H

#include "params/document.h"

// Adds a setting to the document's summary. The reason continues "it is ...", and is copied. A
// setting that --set or a sweep gives was surely meant to matter, and gets a warning of its own.
bool hc_note_idle(hc_document *document, const char *group, const hc_setting *setting,
                  const char *reason);
// Prints the summary, if there is anything in it.
void hc_warn_of_idle(const hc_document *document);

#endif
