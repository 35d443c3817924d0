#include "train/loss.h"

const hc_param hc_loss_params[] = {
    {"outputLayerName", HC_FIELD(hc_loss, output), .flags = HC_REQUIRED,
     .help = "the network's last layer"},
    {"targetLayerName", HC_FIELD(hc_loss, target), .flags = HC_REQUIRED,
     .help = "what it should show"},
    {"loss", HC_FIELD(hc_loss, method), .family = HC_LOSS, .text = "mse",
     .help = "what is minimised"},
    HC_END,
};

bool hc_loss_resolve(const hc_loss *loss, const hc_object *owner) {
    if (!hc_resolve(&loss->output->object) || !hc_resolve(&loss->target->object))
        return false;
    hc_shape output = loss->output->domain.shape, target = loss->target->domain.shape;
    return hc_same_element_shape(output, target) ||
           hc_fail_at(owner, "targetLayerName", "the output %s is %s, but the target %s is %s",
                      loss->output->object.name, hc_format_shape_against(output, target).text,
                      loss->target->object.name, hc_format_shape_against(target, output).text);
}

bool hc_loss_allocate(hc_loss *loss) {
    hc_column *column = loss->output->object.column;
    hc_domain domain = loss->output->domain;
    loss->totals = hc_pool_alloc(&column->pool, domain.shape.nb, 2 * sizeof *loss->totals);
    return loss->totals &&
           hc_reduction_create(&loss->losses, &column->pool, &column->grid, domain) &&
           hc_reduction_create(&loss->magnitudes, &column->pool, &column->grid, domain);
}

typedef struct {
    const hc_loss *loss;
    hc_tensor *gradient;
} measurement;

static void measure_row(void *context, const hc_row *own) {
    const measurement *job = context;
    const hc_loss *loss = job->loss;
    const hc_loss_type *type = (const hc_loss_type *)loss->method->type;
    hc_shape shape = loss->output->domain.shape;
    hc_loss_row row = {own->count,
                       shape.nf,
                       own->activity,
                       hc_row_at(loss->target, own->index).activity,
                       job->gradient ? hc_writable_row_in(job->gradient, own) : NULL,
                       1 / (double)hc_shape_size(shape)};
    double magnitudes = 0;
    for (int64_t i = 0; i < row.count; i++)
        magnitudes += fabs((double)row.output[i] - row.target[i]);
    loss->losses.rows[own->index].sum = type->measure(loss->method, &row);
    loss->magnitudes.rows[own->index].sum = magnitudes;
}

void hc_loss_measure(hc_loss *loss, int64_t elements, hc_tensor *gradient, hc_errors *errors) {
    const hc_layer *output = loss->output;
    hc_for_each_row(loss->output, measure_row, &(measurement){loss, gradient});
    loss->losses.next = &loss->magnitudes;
    hc_reduce_batch(&loss->losses, loss->totals);
    for (int b = 0; b < hc_min64(elements, output->domain.shape.nb); b++) {
        errors->loss += loss->losses.totals[b].sum;
        errors->magnitudes += loss->magnitudes.totals[b].sum;
        errors->count += (double)hc_element_size(output->domain.shape);
    }
}
