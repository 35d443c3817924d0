// A list of named facts, as aligned lines for people or as a JSON object.
#ifndef HC_APP_TOOLS_FACTS_H
#define HC_APP_TOOLS_FACTS_H

#include "base/memory.h"

typedef struct {
    bool is_json;
    hc_buffer text;
} hc_facts;

// A failure to grow the text leaves its error pending.
void hc_fact_text(hc_facts *facts, const char *name, const char *value);
void hc_fact_flag(hc_facts *facts, const char *name, bool value);
// One that is not finite is null in JSON.
void hc_fact_number(hc_facts *facts, const char *name, double value);
// Begins a fact whose value the caller appends to `text`.
void hc_fact_begin(hc_facts *facts, const char *name);
void hc_facts_end(hc_facts *facts);

#endif
