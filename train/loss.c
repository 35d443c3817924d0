#include "train/loss.h"

#include "layers/activation/activation_layer.h"
#include "layers/input/input.h"

enum { TARGETS, ERRORS, LOGITS, COUNTS, ROWS_A_THREAD };

// Shares that were computed in half precision may be this far outside 0 to 1.
static const float SHARE_SLACK = 1e-3F;

const hc_param hc_loss_params[] = {
    {"outputLayerName", HC_FIELD(hc_loss, output), .flags = HC_REQUIRED,
     .help = "the network's last layer"},
    {"targetLayerName", HC_FIELD(hc_loss, target), .flags = HC_REQUIRED,
     .help = "what it should show; for classes, it may instead have one feature of class numbers"},
    {"loss", HC_FIELD(hc_loss, method), .family = HC_LOSS, .text = "mse",
     .help = "what is minimised"},
    HC_END,
};

const hc_param hc_class_loss_params[] = {
    {"classWeights", HC_FIELD(hc_class_loss, weights), HC_AT_LEAST(0),
     .help = "how much each class counts; without them, all count 1"},
    {"ignoreLabel", HC_FIELD(hc_class_loss, ignored_label), .derived = "none",
     .flags = HC_PRINTED_IF_GIVEN, .help = "the number in the target that marks what is left out"},
    HC_END,
};

// Shares with pixels may be brought to the range from 0 to 1.
static const char *spoiler_of(const hc_loss *loss, const hc_input_layer *labels) {
    const hc_preprocessing *steps = &labels->preprocessing;
    hc_shape shape = labels->layer.domain.shape;
    bool may_stretch = !hc_has_class_numbers(loss) && hc_has_pixels(shape);
    if (steps->normalize && (steps->to_unit_deviation || !may_stretch))
        return "normalizeLuminanceFlag";
    return labels->transform != HC_NO_TRANSFORM ? "transform"
           : labels->augmentation.noise > 0     ? "noiseStdDev"
           : steps->standardize_features        ? "standardizeFeatures"
           : steps->local_mean_width > 0        ? "localMeanWidth"
                                                : NULL;
}

static bool resolve_classes(const hc_loss *loss, const hc_object *owner) {
    hc_class_loss *method = (hc_class_loss *)loss->method;
    const hc_loss_type *type = hc_loss_type_of(loss);
    const char *name = type->method.type.keyword, *output = loss->output->object.name;
    int classes = loss->output->domain.shape.nf;
    bool is_softmax = strcmp(type->activation, "softmax") == 0;
    if (!hc_shows_only(loss->output, type->activation))
        return hc_fail_at(owner, "loss",
                          "loss = \"%s\" needs %s to be an ActivationLayer with activation = "
                          "\"%s\", and with no outputScale or dropoutRate",
                          name, output, type->activation);
    if (is_softmax && classes == 1)
        return hc_fail_at(owner, "loss",
                          "loss = \"%s\" needs a feature for each class, but %s has nf = 1; give "
                          "it 2, or use \"binaryCrossEntropy\" and a sigmoid",
                          name, output);
    if (method->weights.count > 0 && method->weights.count != classes)
        return hc_fail_at(owner, "classWeights", "classWeights has %d values, but %s has nf = %d",
                          method->weights.count, output, classes);
    const hc_input_layer *labels = hc_as_input(loss->target);
    const char *spoiler = labels ? spoiler_of(loss, labels) : NULL;
    if (spoiler)
        return hc_fail_at(&loss->target->object, spoiler,
                          "%s would change the labels that %s learns by loss = \"%s\"; remove it",
                          spoiler, owner->name, name);
    if (!hc_is_given(owner, "ignoreLabel"))
        method->ignored_label = NAN;
    else if (is_softmax && !hc_has_class_numbers(loss))
        return hc_fail_at(owner, "ignoreLabel",
                          "ignoreLabel needs a target with one feature of class numbers, but %s "
                          "has nf = %d",
                          loss->target->object.name, classes);
    return true;
}

bool hc_loss_resolve(hc_loss *loss, const hc_object *owner) {
    if (!hc_resolve(&loss->output->object) || !hc_resolve(&loss->target->object))
        return false;
    hc_shape output = loss->output->domain.shape, target = loss->target->domain.shape;
    hc_shape numbers = output;
    numbers.nf = 1;
    bool for_classes = hc_is_for_classes(loss),
         has_numbers = hc_same_element_shape(numbers, target);
    const char *advice = for_classes   ? "; it needs the same pixels, and the same nf or 1"
                         : has_numbers ? "; class numbers need a loss such as \"crossEntropy\""
                                       : "";
    if (!hc_same_element_shape(output, target) && !(for_classes && has_numbers))
        return hc_fail_at(
            owner, "targetLayerName", "the output %s is %s, but the target %s is %s%s",
            loss->output->object.name, hc_format_shape_against(output, target).text,
            loss->target->object.name, hc_format_shape_against(target, output).text, advice);
    hc_layer_read_beside(loss->output, loss->target);
    return !for_classes || resolve_classes(loss, owner);
}

const char *hc_feature_names(const hc_loss *loss) {
    const hc_input_layer *target = hc_as_input(loss->target);
    hc_csv_selection table = target ? target->selection.table : (hc_csv_selection){0};
    const char *names = hc_has_class_numbers(loss) ? table.class_names : table.columns;
    return names ? names : "";
}

bool hc_loss_allocate(hc_loss *loss) {
    const hc_loss_type *type = hc_loss_type_of(loss);
    hc_column *column = loss->output->object.column;
    hc_domain domain = loss->output->domain;
    hc_shape shape = domain.shape;
    loss->slopes = hc_pool_alloc(
        &column->pool, (int64_t)shape.nb * shape.nf * type->slopes_per_class, sizeof *loss->slopes);
    return loss->slopes &&
           hc_sums_create(&loss->sums, &column->pool, &column->grid, domain,
                          HC_LOSS_SUMS + type->sums_per_class * shape.nf, column->threads) &&
           hc_arrays_create(&loss->rows, &column->pool, column->threads * ROWS_A_THREAD,
                            (int64_t)loss->output->subdomain.shape.nx * shape.nf);
}

static void note_nonsense(const hc_loss *loss, const hc_row *row, float target) {
    hc_sum *sum = hc_sums_part(&loss->sums, row->thread, row->element) + HC_NONSENSE;
    hc_sum_add(sum, 1);
    hc_sum_show(sum, 1, &target);
}

static void expand_numbers(const hc_loss *loss, const hc_row *row, const float *numbers,
                           float *targets, float *counts) {
    int classes = loss->output->domain.shape.nf;
    hc_fill(targets, row->count, 0);
    hc_fill(counts, row->count, 1);
    for (int64_t at = 0; at < row->count; at += classes) {
        float number = *numbers++;
        if (number == hc_ignored_label(loss))
            hc_fill(counts + at, classes, 0);
        else if (number >= 0 && number < (float)classes && number == (float)(int)number)
            targets[at + (int)number] = 1;
        else
            note_nonsense(loss, row, number);
    }
}

static void copy_shares(const hc_loss *loss, const hc_row *row, const float *shares, float *targets,
                        float *counts) {
    for (int64_t i = 0; i < row->count; i++) {
        counts[i] = shares[i] == hc_ignored_label(loss) ? 0 : 1;
        targets[i] = counts[i] * shares[i];
        if (!(targets[i] >= -SHARE_SLACK && targets[i] <= 1 + SHARE_SLACK))
            note_nonsense(loss, row, shares[i]);
    }
}

static hc_loss_row prepare_row(const hc_loss *loss, const hc_row *own) {
    float *room[ROWS_A_THREAD];
    for (int i = 0; i < ROWS_A_THREAD; i++)
        room[i] = hc_array_at(&loss->rows, own->thread * ROWS_A_THREAD + i);
    const float *output = own->activity, *target = hc_row_at(loss->target, own->index).activity;
    hc_loss_row row = {own->kernels,
                       own->count,
                       loss->output->domain.shape.nf,
                       loss->output->subdomain.first_element + own->element,
                       output,
                       target,
                       room[ERRORS]};
    if (hc_is_for_classes(loss)) {
        (hc_has_class_numbers(loss) ? expand_numbers : copy_shares)(loss, own, target,
                                                                    room[TARGETS], room[COUNTS]);
        row.target = room[TARGETS];
        row.counts = room[COUNTS];
        row.logits = hc_logits(loss->output, own, room[LOGITS]);
#pragma omp simd
        for (int64_t i = 0; i < row.count; i++)
            room[ERRORS][i] = row.counts[i] * output[i] - row.target[i];
    } else {
#pragma omp simd
        for (int64_t i = 0; i < row.count; i++)
            room[ERRORS][i] = output[i] - target[i];
    }
    return row;
}

static void measure_row(void *context, const hc_row *own) {
    const hc_loss *loss = context;
    hc_loss_row row = prepare_row(loss, own);
    hc_sum *sums = hc_sums_part(&loss->sums, own->thread, own->element);
    row.kernels->add_terms(HC_MAGNITUDES, row.count, 1, row.error, NULL, sums + HC_ERRORS);
    // Sums of whole numbers are exact, so a row may be one term.
    hc_sum_add(sums + HC_COUNTED,
               row.counts ? row.kernels->norm(row.count, row.counts, HC_SUM_OF_MAGNITUDES, 0)
                          : (double)row.count);
    hc_loss_type_of(loss)->measure(loss, &row, sums);
}

static bool refuse_target(const hc_loss *loss, int element) {
    const hc_sum *nonsense = hc_sums_totals(&loss->sums, element) + HC_NONSENSE;
    float found =
        hc_sum_least(nonsense) <= hc_sum_greatest(nonsense) ? hc_sum_least(nonsense) : NAN;
    int classes = loss->output->domain.shape.nf;
    hc_path text =
        hc_has_class_numbers(loss)
            ? hc_path_format("it holds %g, but the classes of %s are the whole numbers from 0 to "
                             "%d; correct it, or leave it out with ignoreLabel",
                             found, loss->output->object.name, classes - 1)
            : hc_path_format("it holds %g, but the target of %s needs shares from 0 to 1", found,
                             loss->output->object.name);
    return hc_refuse_shown_sample(loss->target, element, text.text);
}

static void add_element(const hc_loss *loss, int element, double as_a_whole, hc_errors *errors) {
    errors->losses += hc_sums_total(&loss->sums, element, HC_LOSSES);
    errors->weights += hc_sums_total(&loss->sums, element, HC_WEIGHTS);
    errors->magnitudes += hc_sums_total(&loss->sums, element, HC_ERRORS);
    errors->count += hc_sums_total(&loss->sums, element, HC_COUNTED);
    errors->sample_losses += as_a_whole;
    errors->samples++;
}

bool hc_loss_measure(hc_loss *loss, int64_t elements, hc_errors *errors) {
    const hc_loss_type *type = hc_loss_type_of(loss);
    hc_sums_clear(&loss->sums);
    hc_for_each_row(loss->output, measure_row, loss);
    hc_reduce_together(&loss->sums, NULL);
    loss->batch = (hc_errors){0};
    for (int b = 0; b < hc_min64(elements, loss->output->domain.shape.nb); b++) {
        if (hc_sums_total(&loss->sums, b, HC_NONSENSE) > 0)
            return refuse_target(loss, b);
        double as_a_whole = type->conclude ? type->conclude(loss, b) : 0;
        add_element(loss, b, as_a_whole, &loss->batch);
        add_element(loss, b, as_a_whole, errors);
    }
    return true;
}

void hc_loss_backpropagate(const hc_loss *loss, const hc_row *row, float *gradient) {
    hc_loss_row prepared = prepare_row(loss, row);
    hc_fill(gradient, row->count, 0);
    hc_loss_type_of(loss)->differentiate(loss, &prepared, gradient);
    if (hc_is_for_classes(loss))
        hc_backpropagate_logits(loss->output, row, gradient);
    else
        hc_layer_type_of(loss->output)->backpropagate(loss->output, row, gradient);
}
