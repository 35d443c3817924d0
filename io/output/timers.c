#include "io/output/timers.h"

#include "base/log.h"

#include <string.h>

typedef struct {
    const char *name, *type;
    hc_cost cost;
} entry;

static int entry_count(const hc_column *column) {
    return column->objects.count + 3;
}

static entry entry_at(const hc_column *column, int index) {
    const hc_profile *profile = &column->profile;
    const entry rest[] = {{"output", "", profile->output},
                          {"checkpoints", "", profile->checkpoints},
                          {"other", "", profile->other}};
    if (index >= column->objects.count)
        return rest[index - column->objects.count];
    const hc_object *object = column->objects.items[index];
    return (entry){object->name, object->type->keyword, object->cost};
}

// A spreadsheet would take a name that starts like a formula for one. Names hold no double quotes.
static bool add_name(hc_buffer *text, const char *name) {
    return hc_buffer_format(text, "\"%s%s\"", name[0] && strchr("=+-@\t\r", name[0]) ? "'" : "",
                            name);
}

bool hc_write_profile_csv(const hc_column *column, hc_buffer *text) {
    bool ok = hc_buffer_format(text, "object,type,seconds,waiting_seconds,gflop\n");
    for (int i = 0; ok && i < entry_count(column); i++) {
        entry e = entry_at(column, i);
        ok = add_name(text, e.name) &&
             hc_buffer_format(text, ",%s,%.6f,%.6f,%.6g\n", e.type, e.cost.seconds, e.cost.waiting,
                              e.cost.flop / 1e9);
    }
    return ok;
}

void hc_log_profile(const hc_column *column) {
    double total = 0;
    int names = 0, types = 0;
    for (int i = 0; i < entry_count(column); i++) {
        entry e = entry_at(column, i);
        total += e.cost.seconds;
        names = hc_max(names, (int)strlen(e.name));
        types = hc_max(types, (int)strlen(e.type));
    }
    hc_info("%-*s  %-*s  %10s  %6s  %10s  %8s", names, "on rank 0", types, "", "seconds", "share",
            "waiting", "GFLOP/s");
    for (int i = 0; i < entry_count(column); i++) {
        entry e = entry_at(column, i);
        HC_SCOPED(hc_buffer) rate = {0};
        if (e.cost.flop > 0 && e.cost.seconds > 0)
            hc_buffer_format(&rate, "  %8.1f", e.cost.flop / e.cost.seconds / 1e9);
        hc_info("%-*s  %-*s  %10.4f  %5.1f%%  %10.4f%s", names, e.name, types, e.type,
                e.cost.seconds, total > 0 ? 100 * e.cost.seconds / total : 0, e.cost.waiting,
                hc_buffer_text(&rate));
    }
}
