#include "app/tools/facts.h"

#include "app/plot/markup.h"
#include "base/text.h"

#include <math.h>

void hc_fact_begin(hc_facts *facts, const char *name) {
    bool is_first = facts->text.size == 0;
    if (facts->is_json)
        hc_buffer_format(&facts->text, "%s\n  \"%s\": ", is_first ? "{" : ",", name);
    else
        hc_buffer_format(&facts->text, "%s%-14s", is_first ? "" : "\n", name);
}

void hc_facts_end(hc_facts *facts) {
    hc_buffer_format(&facts->text, facts->is_json ? "\n}\n" : "\n");
}

void hc_fact_text(hc_facts *facts, const char *name, const char *value) {
    hc_fact_begin(facts, name);
    if (facts->is_json)
        hc_json_string(&facts->text, value);
    else
        hc_buffer_format(&facts->text, "%s", value);
}

void hc_fact_flag(hc_facts *facts, const char *name, bool value) {
    static const char *const words[2][2] = {{"no", "yes"}, {"false", "true"}};
    hc_fact_begin(facts, name);
    hc_buffer_format(&facts->text, "%s", words[facts->is_json][value]);
}

void hc_fact_number(hc_facts *facts, const char *name, double value) {
    hc_fact_begin(facts, name);
    if (!isfinite(value))
        hc_buffer_format(&facts->text, facts->is_json ? "null" : "none");
    else if (facts->is_json || value == floor(value))
        hc_buffer_format(&facts->text, "%s", hc_format_double(value).text);
    else
        hc_buffer_format(&facts->text, "%.8g", value);
}
