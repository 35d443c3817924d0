#include "probes/text.h"

typedef struct {
    hc_text_probe text;
    hc_probe *denominator, *numerator;
} quotient_probe;

static const hc_param params[] = {
    HC_INCLUDE(hc_probe_text_params),
    HC_INCLUDE(hc_probe_trigger_params),
    {"denominator", HC_FIELD(quotient_probe, denominator), .flags = HC_REQUIRED,
     .help = "the probe to divide by"},
    {"numerator", HC_FIELD(quotient_probe, numerator), .flags = HC_REQUIRED,
     .help = "the probe to divide"},
    HC_END,
};

static bool resolve_operand(const hc_object *object, const char *param, hc_probe *operand) {
    operand->needed_every_step = true;
    return hc_probe_check_value(operand, object, param) && hc_resolve(&operand->object);
}

static bool resolve(hc_object *object) {
    quotient_probe *self = (quotient_probe *)object;
    return resolve_operand(object, "denominator", self->denominator) &&
           resolve_operand(object, "numerator", self->numerator);
}

static const char *label(const hc_text_probe *text) {
    return text->message ? text->message : text->probe.object.name;
}

static bool allocate(hc_object *object) {
    hc_text_probe *text = (hc_text_probe *)object;
    const char *header =
        hc_pool_format(&object->column->pool, "Probe_name,time,index,%s\n", label(text));
    return header && hc_probe_text_allocate(text, header);
}

// Another probe of the column may stand later in the file, and not have had its turn.
static const double *present_values(hc_probe *operand) {
    if (hc_probe_type_of(operand)->stage == HC_AFTER_LEARNING)
        hc_probe_evaluate(operand);
    return operand->values;
}

static void evaluate(hc_probe *probe) {
    const quotient_probe *self = (quotient_probe *)probe;
    const double *above = present_values(self->numerator);
    const double *below = present_values(self->denominator);
    for (int b = 0; b < probe->object.column->shape.nb; b++)
        probe->values[b] = above[b] / below[b];
}

static void report(hc_probe *probe) {
    const hc_text_probe *text = (hc_text_probe *)probe;
    const hc_column *column = probe->object.column;
    for (int b = 0; hc_column_probe_writes_now(probe) && b < column->shape.nb; b++)
        hc_probe_print(text, b, "\"%s\",%g,%d,%g", label(text), column->time, b, probe->values[b]);
}

const hc_probe_type hc_quotient_probe = {
    .type = {"QuotientProbe", HC_PROBE, "One probe's value divided by another's.",
             sizeof(quotient_probe), params, resolve, .allocate = allocate},
    .stage = HC_AFTER_LEARNING,
    .evaluate = evaluate,
    .report = report,
};
