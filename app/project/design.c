#include "app/project/design.h"

#include "base/log.h"
#include "layers/input/samples/held_out.h"

#include <string.h>

// Validation takes a fifth of the samples, and less of a large set.
enum { MANY_SAMPLES = 10000, FEWEST_EPOCHS = 4 };
enum { LONGEST_INLINE = 34 }; // of a connection's settings

hc_shape hc_least_size(const hc_examples *examples) {
    hc_shape size = examples->data->least;
    for (int a = 0; a < HC_AXES; a++)
        size.extent[a] = hc_min(size.extent[a], examples->data[examples->sets - 1].least.extent[a]);
    return size;
}

hc_shape hc_most_size(const hc_examples *examples) {
    hc_shape size = examples->data->most;
    for (int a = 0; a < HC_AXES; a++)
        size.extent[a] = hc_max(size.extent[a], examples->data[examples->sets - 1].most.extent[a]);
    return size;
}

// Whether the samples must be cropped or padded.
static bool crops(const hc_design *design) {
    return !hc_holds_pictures(&design->examples->data->data) &&
           !(hc_same_element_shape(hc_least_size(design->examples), design->column) &&
             hc_same_element_shape(hc_most_size(design->examples), design->column));
}

static double validation_share(const hc_examples *examples) {
    return examples->data->data.source.count < MANY_SAMPLES ? 0.2 : 0.05;
}

int64_t hc_training_count(const hc_design *design) {
    int64_t count = design->examples->data->data.source.count;
    return design->examples->sets > 1
               ? count
               : count - hc_held_out_count(count, validation_share(design->examples));
}

void hc_print_column(hc_design *design, const char *kind, const char *about) {
    hc_shape column = design->column;
    hc_buffer_format(
        design->text,
        "%s// In this folder: hypercol -p %s.params; add -r to resume. `hypercol report output` "
        "shows\n"
        "// how it went, and `hypercol predict output DATA -o FILE` applies it.\n"
        "// `hypercol describe TYPE` explains every parameter.\n\n"
        "HyPerCol \"column\" = {\n"
        "   nx = %d; ny = %d; nz = %d; nbatch = %d;\n"
        "   stopTime = infinity;  // the trainer ends the run\n"
        "   progressInterval = 1000; randomSeed = 1234567890; outputPath = \"output\";\n"
        "   checkpointWrite = true; checkpointWriteDir = \"output/checkpoints\";\n"
        "   checkpointWriteTriggerMode = \"clock\"; checkpointWriteClockInterval = 600;  // "
        "seconds\n"
        "   deleteOlderCheckpoints = true; numCheckpointsKept = 2;\n"
        "};\n\n",
        about, kind, column.nx, column.ny, column.nz, column.nb);
}

static void print_reader(hc_design *design, const char *name, const hc_data_set *sets, int features,
                         bool is_vector) {
    hc_buffer *text = design->text;
    hc_buffer_format(text, "%s \"%s\" = {\n   %snf = %d; writeStep = -1;\n   ", hc_layer_for(sets),
                     name, is_vector ? "broadcastFlag = true; " : "", features);
    hc_print_path("inputPath", sets->path, design->project, text);
    hc_print_selection(sets, text);
    if (design->examples->sets > 1) {
        hc_buffer_format(text, "\n   ");
        hc_print_path("validationPath", sets[HC_VALIDATION_SET].path, design->project, text);
    }
    hc_buffer_format(text, "\n");
}

static bool is_vector(hc_shape shape) {
    return hc_element_size(shape) == shape.nf;
}

void hc_print_inputs(hc_design *design, const char *of_input, const char *of_labels) {
    const hc_examples *e = design->examples;
    hc_buffer *text = design->text;
    print_reader(design, "Input", e->data, design->column.nf, is_vector(design->column));
    if (e->sets == 1)
        hc_buffer_format(text, "   validationShare = %g;  // held out from training\n",
                         validation_share(e));
    hc_buffer_format(text, "   shuffle = true;%s\n%s",
                     crops(design) ? " randomCrop = true;  // to the column's size" : "", of_input);
    if (!is_vector(design->column))
        hc_buffer_format(text,
                         "   // flipAxes = \"%s\";  // helps, if mirror images keep their labels\n",
                         design->column.nz > 1 ? "xyz" : "xy");
    hc_buffer_format(text, "};\n");
    print_reader(design, "Labels", e->labels, e->labels->median.nf, is_vector(e->labels->median));
    if (e->mask_value)
        hc_buffer_format(text, "   featureDeviations = [%d];  // so that %d is class 1\n",
                         e->mask_value, e->mask_value);
    hc_buffer_format(text, "   sameSamplesAs = \"Input\";\n%s};\n\n", of_labels);
}

void hc_print_layer(hc_design *design, const char *name, hc_shape shape, const char *settings) {
    hc_buffer_format(design->text, "ActivationLayer \"%s\" = {\n   %s", name,
                     shape.nx == 0 ? "broadcastFlag = true; " : "");
    for (int a = HC_X; a >= HC_Z && shape.nx > 0; a--)
        if (shape.extent[a] != design->column.extent[a])
            hc_buffer_format(design->text, "n%cScale = %.9g; ", hc_axis_letter(a),
                             (double)shape.extent[a] / design->column.extent[a]);
    hc_buffer_format(design->text, "nf = %d; phase = %d; writeStep = -1;\n%s%s%s};\n", shape.nf,
                     ++design->phase, *settings ? "   " : "", settings, *settings ? "\n" : "");
}

void hc_print_conn(hc_design *design, const char *type, const char *pre, const char *post,
                   const char *settings) {
    bool is_long = strlen(settings) > LONGEST_INLINE;
    hc_buffer_format(design->text, "%s \"%sTo%s\" = {%schannelCode = 0;%s writeStep = -1;%s};\n",
                     type, pre, post, is_long ? "\n   " : " ", settings, is_long ? "\n" : " ");
}

void hc_print_convolution(hc_design *design, const char *pre, const char *post,
                          const char *settings) {
    hc_print_conn(
        design, "Conv3DConn", pre, post,
        hc_path_format("%s%s useBias = false;", design->column.nz > 1 ? "" : " nzp = 1;", settings)
            .text);
}

hc_path hc_halving(const hc_design *design, const char *param, hc_shape shape, hc_shape smaller) {
    hc_path text = {""};
    bool halves_all = true;
    for (int a = HC_X; a >= HC_Z; a--) {
        if (smaller.extent[a] < shape.extent[a])
            text = hc_path_format("%s %s%c = 2;", text.text, param, hc_axis_capital(a));
        else
            halves_all &= design->column.extent[a] == 1;
    }
    return halves_all ? hc_path_format(" %s = 2;", param) : text;
}

static void describe(const hc_design *design, int64_t steps) {
    const hc_examples *e = design->examples;
    hc_shape least = hc_least_size(e), most = hc_most_size(e);
    int64_t count = hc_training_count(design);
    int64_t others = e->data[e->sets - 1].data.source.count - (e->sets > 1 ? 0 : count);
    bool differ = !hc_same_element_shape(least, most);
    hc_info("Found %d classes, and samples of %s%s%s (x, y, %sfeatures).", e->classes,
            hc_format_shape(least).text, differ ? " to " : "",
            differ ? hc_format_shape(most).text : "", most.nz > 1 ? "z, " : "");
    hc_info(
        "The network takes %s. It learns from %lld samples in %lld steps, and validates on %lld.",
        hc_format_shape(design->column).text, (long long)count, (long long)steps,
        (long long)others);
}

bool hc_print_trainer(hc_design *design, const char *loss, double rate, int64_t steps) {
    int64_t count = hc_training_count(design), batch = design->column.nb;
    int64_t epochs = design->epochs ? design->epochs
                                    : hc_max64(FEWEST_EPOCHS, hc_ceil_div64(steps * batch, count));
    steps = hc_ceil_div64(epochs * count, batch);
    hc_buffer_format(
        design->text,
        "\nBackpropTrainer \"Trainer\" = {\n"
        "   outputLayerName = \"Output\"; targetLayerName = \"Labels\"; loss = \"%s\";",
        loss);
    if (design->examples->ignores)
        hc_buffer_format(design->text, " ignoreLabel = %d;", design->examples->ignored_label);
    hc_buffer_format(design->text,
                     "\n   optimizer = \"adamw\"; learningRate = %g; weightDecay = 0.01;\n"
                     "   warmupSteps = %lld; schedule = \"cosine\";\n"
                     "   maxEpochs = %lld;  // more take longer, and often do better\n"
                     "   keepBest = true;  // in output/best, for predict\n"
                     "};\n",
                     rate, (long long)hc_min64(100, steps / 20), (long long)epochs);
    describe(design, steps);
    return !hc_error_pending();
}
