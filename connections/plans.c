#include "connections/plans.h"

#include "column/step/threads.h"

hc_conv_side hc_side_of(const hc_column *column, hc_domain layer) {
    return (hc_conv_side){layer.shape, hc_subdomain_of(&column->grid, layer), .density = 1};
}

hc_conv_problem hc_dictionary_problem(const hc_weights *weights) {
    hc_conv_problem problem = {hc_joins_broadcast_layer(weights) ? HC_CONV_MATRIX
                                                                 : HC_CONV_DICTIONARY,
                               weights->geometry,
                               .input = hc_side_of(weights->column, weights->post),
                               .output = hc_side_of(weights->column, weights->pre),
                               .weight_sets = weights->arbors,
                               .weights = &weights->values};
    // Of weights that are not shared, a rank holds only the matrix between its own subdomains.
    for (int a = 0; weights->per_neuron && a < HC_AXES; a++) {
        int inputs = problem.input.whole.extent[a] = hc_max(1, problem.input.own.shape.extent[a]);
        int outputs = problem.output.whole.extent[a] = problem.output.own.shape.extent[a];
        problem.input.own.origin.at[a] = problem.output.own.origin.at[a] = 0;
        problem.geometry.axis[a] = hc_centred_axis(outputs, inputs, inputs);
    }
    return problem;
}

hc_conv_plan *hc_column_plan(hc_column *column, const hc_conv_problem *problem) {
    return hc_conv_plan_create(
        problem, (hc_conv_resources){column->kernels, &column->pool, hc_team_of(column)});
}

void hc_count_job(const hc_column *column, const hc_conv_plan *plan, const hc_conv_job *job) {
    if (column->is_dry_run)
        column->profile.charged->peak_flop += hc_conv_peak_flop(plan, job);
}
