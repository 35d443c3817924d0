#include "train/loss.h"

#include "column/step/tiles.h"

enum { MEAN_SQUARED, MEAN_ABSOLUTE };

static const hc_choice kinds[] = {{"mse", MEAN_SQUARED}, {"mae", MEAN_ABSOLUTE}, {NULL, 0}};

const hc_param hc_loss_params[] = {
    {"outputLayerName", HC_FIELD(hc_loss, output), .flags = HC_REQUIRED,
     .help = "the network's last layer"},
    {"targetLayerName", HC_FIELD(hc_loss, target), .flags = HC_REQUIRED,
     .help = "what it should show"},
    {"loss", HC_FIELD(hc_loss, kind), .choices = kinds, .text = "mse",
     .help = "the mean squared or absolute error"},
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
    int64_t rows = hc_row_count(hc_subdomain_of(&column->grid, loss->output->domain).shape);
    loss->rows = hc_pool_alloc(&column->pool, rows, sizeof *loss->rows);
    return loss->rows != NULL;
}

typedef struct {
    const hc_loss *loss;
    hc_tensor *gradient;
} measurement;

static void measure_rows(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const measurement *job = context;
    const hc_loss *loss = job->loss;
    double share = 1 / (double)hc_shape_size(loss->output->domain.shape);
    for (int64_t index = first; index < end; index++) {
        hc_row row = hc_row_at(loss->output, index);
        const float *target = hc_row_at(loss->target, index).activity;
        float *gradient = job->gradient
                              ? hc_tensor_write(job->gradient) + hc_row_offset(job->gradient, &row)
                              : NULL;
        hc_errors errors = {.count = (double)row.count};
        for (int64_t i = 0; i < row.count; i++) {
            double error = (double)row.activity[i] - target[i];
            errors.squares += error * error;
            errors.magnitudes += fabs(error);
            if (gradient)
                gradient[i] =
                    (float)(share *
                            (loss->kind == MEAN_SQUARED ? 2 * error : (error > 0) - (error < 0)));
        }
        loss->rows[index] = errors;
    }
}

void hc_loss_measure(const hc_loss *loss, int64_t elements, hc_tensor *gradient,
                     hc_errors *errors) {
    const hc_column *column = loss->output->object.column;
    hc_box subdomain = loss->output->subdomain;
    measurement job = {loss, gradient};
    hc_parallel_for(column, hc_row_count(subdomain.shape), measure_rows, &job);
    bool counts = hc_counts_in_sums(&column->grid, loss->output->domain);
    subdomain.shape.nb =
        counts ? (int)hc_min64(subdomain.shape.nb, elements - subdomain.first_element) : 0;
    double sums[3] = {0};
    for (int64_t row = 0; row < hc_row_count(subdomain.shape); row++) {
        sums[0] += loss->rows[row].squares;
        sums[1] += loss->rows[row].magnitudes;
        sums[2] += loss->rows[row].count;
    }
    hc_sum_doubles(column->grid.all, sums, HC_COUNT(sums));
    *errors = (hc_errors){errors->squares + sums[0], errors->magnitudes + sums[1],
                          errors->count + sums[2]};
}

double hc_loss_value(const hc_loss *loss, hc_errors errors) {
    return (loss->kind == MEAN_SQUARED ? errors.squares : errors.magnitudes) / errors.count;
}
