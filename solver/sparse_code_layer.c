// SparseCodeLayer: its parameters, their checks, and the log of its solves.
#include "solver/sparse_code_layer.h"

#include "connections/weighted.h"
#include "io/output/stream.h"

#include <string.h>

typedef struct {
    hc_layer layer;
    hc_names inputs, dictionaries, masks;
    hc_sparse_problem problem;
    const char *log_file;

    hc_solver *solver;
    hc_solution *solutions; // for the whole batch
    hc_stream *log;
    int64_t unfinished;   // solves that have reached maxIterations
    int64_t silent_steps; // before the first code that is not all zero
    bool has_been_active;
} sparse_code_layer;

#define FIELD(member) HC_FIELD(sparse_code_layer, member)

static const hc_param params[] = {
    HC_INCLUDE(hc_layer_size_params),
    HC_INCLUDE(hc_layer_phase_params),
    HC_INCLUDE(hc_layer_trigger_params),
    {"inputLayerName", FIELD(inputs), .family = HC_LAYER, .flags = HC_REQUIRED,
     .help = "the layer to encode; several share one code"},
    {"dictionaryConnName", FIELD(dictionaries), .family = HC_CONNECTION, .flags = HC_REQUIRED,
     .help = "for each input, a connection from this layer to one of that shape"},
    {"maskLayerName", FIELD(masks), .family = HC_LAYER,
     .help = "multiplies the error, so 0 marks what is unknown; one for all inputs, or for each"},
    {"lambda", FIELD(problem.lambda), .flags = HC_REQUIRED | HC_CHANGEABLE, HC_ABOVE(0),
     .help = "the weight of the L1 norm; a larger one makes the code sparser"},
    {"signed", FIELD(problem.is_signed), .help = "the code may be negative"},
    {"tolerance", FIELD(problem.tolerance), .number = 0.05, HC_BELOW_ONE, .flags = HC_CHANGEABLE,
     .help = "stop once the energy is proven to be within this share of its minimum"},
    {"maxIterations", FIELD(problem.most_iterations), .number = 1000, HC_AT_LEAST(1),
     .flags = HC_CHANGEABLE, .help = "stop then anyway, with a warning"},
    {"warmStart", FIELD(problem.starts_warm),
     .help = "start from the last code, as for video, and not from zeros"},
    {"logFile", FIELD(log_file), .flags = HC_IN_OUTPUT, .derived = "the layer's name, and .csv",
     .help = "a file in outputPath with a line for each solve; NULL for none"},
    HC_INCLUDE(hc_layer_gpu_params),
    {"sparseLayer", FIELD(layer.sparse), .number = true,
     .help = "write a sparse file, and deliver only what is not zero"},
    HC_INCLUDE_AT(hc_layer, output, hc_output_time_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    sparse_code_layer *self = (sparse_code_layer *)object;
    int inputs = self->inputs.groups.count, masks = self->masks.groups.count;
    if (hc_border_of(&self->layer) != HC_FIXED_BORDER)
        return hc_fail_at(object, hc_border_param(&self->layer),
                          "a code has nothing beyond its edge, so %s must be false",
                          hc_border_param(&self->layer));
    if (inputs > HC_MOST_CODE_INPUTS)
        return hc_fail_at(object, "inputLayerName", "it has %d inputs; the limit is %d", inputs,
                          HC_MOST_CODE_INPUTS);
    if (self->dictionaries.groups.count != inputs)
        return hc_fail_at(object, "dictionaryConnName",
                          "inputLayerName has %d names and dictionaryConnName has %d; give a "
                          "dictionary for each input",
                          inputs, self->dictionaries.groups.count);
    if (masks > 1 && masks != inputs)
        return hc_fail_at(object, "maskLayerName",
                          "there are %d masks for %d inputs; give one for all, or one for each",
                          masks, inputs);
    if (!hc_is_given(object, "logFile"))
        self->log_file = hc_pool_format(&object->column->pool, "%s.csv", object->name);
    return !hc_error_pending();
}

static bool check_dictionary(const hc_layer *code, const hc_conn *conn, const hc_layer *input) {
    const hc_object *object = &code->object;
    const char *param = "dictionaryConnName", *name = conn->object.name;
    if (conn->pre != code)
        return hc_fail_at(object, param, "the dictionary %s must lead from %s, but leads from %s",
                          name, object->name, conn->pre->object.name);
    if (hc_conn_type_of(conn)->deliver != hc_weighted_deliver)
        return hc_fail_at(object, param,
                          "the dictionary %s is a %s, which has no atoms; use a "
                          "HyPerConn or a DictionaryConn",
                          name, conn->object.type->keyword);
    if (conn->weights->per_neuron && !code->domain.replicated)
        return hc_fail_at(object, param, "the dictionary %s needs sharedWeights = true", name);
    if (conn->arbors > 1)
        return hc_fail_at(object, param, "the dictionary %s has %d arbors, but may have only one",
                          name, conn->arbors);
    return hc_same_element_shape(conn->post->domain.shape, input->domain.shape) ||
           hc_fail_at(object, param,
                      "the dictionary %s leads to %s, which is %s, but the input %s "
                      "is %s",
                      name, conn->post->object.name, hc_format_shape(conn->post->domain.shape).text,
                      input->object.name, hc_format_shape(input->domain.shape).text);
}

static bool check_mask(const hc_layer *code, const hc_layer *mask, const hc_layer *input) {
    hc_shape found = mask->domain.shape, wanted = input->domain.shape;
    wanted.nf = found.nf == 1 ? 1 : wanted.nf;
    return hc_same_element_shape(found, wanted) ||
           hc_fail_at(&code->object, "maskLayerName",
                      "the mask %s is %s, but must be %s like the input %s, or have nf = 1",
                      mask->object.name, hc_format_shape(found).text,
                      hc_format_shape(input->domain.shape).text, input->object.name);
}

static bool read_from(hc_layer *code, const char *param, hc_layer *source) {
    if (source == code)
        return hc_fail_at(&code->object, param, "%s names the layer itself", param);
    if (source->phase >= code->phase && source->period > 0 && isfinite(source->period))
        hc_warn_at(&code->object, "phase",
                   "each code belongs to the step before, since %s has no earlier phase; set "
                   "phase = %d",
                   source->object.name, source->phase + 1);
    hc_layer_keep_published(source, 0, code->phase);
    return true;
}

static bool check(hc_layer *layer) {
    sparse_code_layer *self = (sparse_code_layer *)layer;
    hc_sparse_problem *problem = &self->problem;
    hc_list masks = self->masks.groups;
    problem->code = layer;
    for (int i = 0; i < self->inputs.groups.count; i++) {
        hc_layer *input = self->inputs.groups.items[i];
        hc_layer *mask = masks.count > 0 ? masks.items[i % masks.count] : NULL;
        const hc_conn *conn = self->dictionaries.groups.items[i];
        if (!read_from(layer, "inputLayerName", input) || !check_dictionary(layer, conn, input) ||
            (mask && !(read_from(layer, "maskLayerName", mask) && check_mask(layer, mask, input))))
            return false;
        hc_layer_read_beside(conn->post, input);
        hc_layer_read_beside(input, conn->post);
        if (mask)
            hc_layer_read_beside(input, mask);
        problem->inputs[problem->input_count++] = (hc_code_input){input, mask, conn->weights};
    }
    return true;
}

static bool check_layout(const sparse_code_layer *self) {
    HC_EACH (const hc_conn, conn, self->dictionaries.groups)
        if (hc_patches_are_cut(conn->weights) && self->layer.object.column->grid.slice.size > 1)
            return hc_fail(
                "rows, columns and planes of ranks would cut the atoms of %s apart; set its "
                "sharedWeights = true, or divide the ranks with -batchwidth alone",
                conn->object.name);
    return true;
}

static bool allocate(hc_object *object) {
    sparse_code_layer *self = (sparse_code_layer *)object;
    hc_column *column = object->column;
    if (!check_layout(self))
        return false;
    self->solver = hc_solver_create(&self->problem);
    self->solutions = hc_pool_alloc(&column->pool, column->shape.nb, sizeof *self->solutions);
    return self->solver && self->solutions &&
           hc_stream_declare_log(object, self->log_file,
                                 "time,element,energy,gap,iterations,active\n", &self->log);
}

static bool initialize(hc_object *object) {
    return hc_solver_connect(((sparse_code_layer *)object)->solver);
}

// The first such solve gets a warning, and then the tenth, the hundredth and so on.
static void warn_unfinished(sparse_code_layer *self, int element) {
    int64_t count = ++self->unfinished;
    while (count % 10 == 0)
        count /= 10;
    if (count == 1)
        hc_warn_at(&self->layer.object, "maxIterations",
                   "at t = %g, batch element %d still has a gap of %.3g after %d iterations (%lld "
                   "such solve%s so far); raise maxIterations, tolerance or lambda",
                   self->layer.object.column->time, element, self->solutions[element].gap,
                   self->problem.most_iterations, (long long)self->unfinished,
                   self->unfinished == 1 ? "" : "s");
}

// A dictionary that learns may need a few steps to match anything, and one blank sample says
// nothing.
static void warn_of_silence(sparse_code_layer *self) {
    enum { PATIENCE = 4 };
    const hc_column *column = self->layer.object.column;
    bool has_input = false;
    for (int b = 0; b < column->shape.nb; b++) {
        self->has_been_active |= self->solutions[b].active_share > 0;
        has_input |= self->solutions[b].energy > 0;
    }
    if (self->has_been_active || !has_input)
        return;
    self->silent_steps++;
    if (self->silent_steps == PATIENCE ||
        (self->silent_steps < PATIENCE && hc_column_is_over(column)))
        hc_warn_at(&self->layer.object, "lambda",
                   "its code is all zero at t = %g; lower lambda, or check the scale of the input "
                   "and the dictionary",
                   column->time);
}

static bool report(sparse_code_layer *self) {
    const hc_column *column = self->layer.object.column;
    for (int b = 0; b < column->shape.nb; b++) {
        const hc_solution *solution = &self->solutions[b];
        if (isnan(solution->energy))
            return hc_fail_at(&self->layer.object, "inputLayerName",
                              "at t = %g, the sample in batch element %d is not finite, or else "
                              "its mask or the dictionary is not",
                              column->time, b);
        if (solution->gap > self->problem.tolerance)
            warn_unfinished(self, b);
        if (self->log)
            hc_stream_print(self->log,
                            hc_path_format("%.15g,%d,%.9g,%.6g,%.0f,%.6g\n", column->time, b,
                                           solution->energy, solution->gap, solution->iterations,
                                           solution->active_share)
                                .text);
    }
    warn_of_silence(self);
    return true;
}

static bool load(hc_layer *layer, hc_tensor *activity) {
    sparse_code_layer *self = (sparse_code_layer *)layer;
    const hc_column *column = layer->object.column;
    size_t size = (size_t)column->shape.nb * sizeof *self->solutions;
    memset(self->solutions, 0, size);
    hc_solve(self->solver, activity, self->solutions + layer->subdomain.first_element);
    if (column->grid.size.b > 1)
        hc_or_bytes(column->grid.all, self->solutions, size);
    return report(self);
}

const hc_layer_type hc_sparse_code_layer = {
    .type = {"SparseCodeLayer", HC_LAYER,
             "The sparse code of its input: the minimum that an LCA tends to, found in one step.",
             sizeof(sparse_code_layer), params, resolve, allocate, initialize},
    .is_sparse_code = true,
    .check = check,
    .load = load,
};

const hc_sparse_problem *hc_problem_of(const hc_layer *layer) {
    return hc_layer_type_of(layer) == &hc_sparse_code_layer
               ? &((const sparse_code_layer *)layer)->problem
               : NULL;
}

const hc_solution *hc_solutions_of(const hc_layer *layer) {
    return ((const sparse_code_layer *)layer)->solutions;
}
