// A classifier for the data: convolutions and pools until few pixels are left, and two dense
// layers.
#include "app/project/design.h"

#include "base/text.h"

enum { FIRST_FEATURES = 16, MOST_FEATURES = 128, HIDDEN_FEATURES = 128, FEW_PIXELS = 64 };
enum { VOLUME_SIDE = 128, FLAT_SIDE = 512, PICTURE_SIDE = 96, SHORTEST_POOLED = 4 };
// A batch has about so many pixels, and at most a quarter of the samples.
enum { BATCH_PIXELS = 1 << 16, SMALLEST_BATCH = 4, LARGEST_BATCH = 64 };
enum {
    MEASURED_VALUES = 1 << 22,
    FEWEST_MEASURED = 16,
    USUAL_STEPS = 500,
    ENOUGH_FOR_PLACES = 10000
};

// Any part of a sample may decide its class, so the column holds the largest if it can.
static void choose_column(hc_design *design) {
    const hc_data_set *data = design->examples->data;
    bool are_pictures = hc_holds_pictures(&data->data);
    hc_shape size = are_pictures ? data->median : hc_most_size(design->examples);
    double zoom = are_pictures ? fmin(1, (double)PICTURE_SIDE / hc_max(size.nx, size.ny)) : 1;
    design->column = size;
    for (int a = 0; a < HC_AXES; a++)
        design->column.extent[a] = hc_min(hc_max(1, (int)lround(zoom * size.extent[a])),
                                          size.nz > 1 ? VOLUME_SIDE : FLAT_SIDE);
    int64_t most = hc_min64(hc_min64(LARGEST_BATCH, hc_training_count(design) / 4),
                            BATCH_PIXELS / hc_pixel_count(design->column));
    for (design->column.nb = SMALLEST_BATCH; 2 * (int64_t)design->column.nb <= most;)
        design->column.nb *= 2;
}

typedef struct {
    double count, mean, squares;
} moments;

static bool measure_features(hc_data_set *data, moments *all) {
    int64_t count = data->data.source.count, features = data->median.nf;
    int64_t taken =
        hc_min64(count, hc_max64(FEWEST_MEASURED, MEASURED_VALUES / hc_element_size(data->median)));
    for (int64_t i = 0; i < taken; i++) {
        const float *values = hc_surveyed_values(data, i * count / taken);
        if (!values)
            return false;
        for (int64_t at = 0; at < data->sample.numbers.count; at++) {
            moments *m = &all[at % features];
            double distance = values[at] - m->mean;
            m->mean += distance / ++m->count;
            m->squares += distance * (values[at] - m->mean);
        }
    }
    return true;
}

// By the whole set, since a sample's own level may tell its class.
static bool print_levels(hc_data_set *data, hc_buffer *text) {
    HC_SCOPED(hc_pool) pool = {0};
    int features = data->median.nf;
    moments *all = hc_pool_alloc(&pool, features, sizeof *all);
    if (!all || !measure_features(data, all))
        return false;
    for (int f = 0; f < features; f++)
        hc_buffer_format(text, "%s%s", f ? ", " : "   featureMeans = [",
                         hc_format_float((float)all[f].mean).text);
    for (int f = 0; f < features; f++)
        hc_buffer_format(text, "%s%.4g", f ? ", " : "]; featureDeviations = [",
                         all[f].squares > 0 ? sqrt(all[f].squares / all[f].count) : 1);
    return hc_buffer_format(text, "];  // of the data\n");
}

static hc_shape pooled(hc_shape shape, int features) {
    for (int a = 0; a < HC_AXES; a++)
        shape.extent[a] /= shape.extent[a] >= SHORTEST_POOLED ? 2 : 1;
    shape.nf = hc_min(features, MOST_FEATURES);
    return shape;
}

static hc_path print_block(hc_design *design, const char *pre, hc_shape shape, const char *pool) {
    hc_path name = hc_path_format("Block%d", design->phase + 1);
    hc_print_layer(design, name.text, shape, "normalization = \"batch\"; activation = \"relu\";");
    hc_print_convolution(design, pre, name.text, pool);
    hc_buffer_format(design->text, "\n");
    return name;
}

// Returns the name of the last layer.
static hc_path print_blocks(hc_design *design) {
    hc_path last = {"Input"};
    hc_shape shape = design->column;
    int features = shape.nz > 1 ? FIRST_FEATURES : 2 * FIRST_FEATURES;
    for (; hc_pixel_count(shape) > (design->phase == 0 ? 1 : FEW_PIXELS); features *= 2) {
        hc_shape smaller = pooled(shape, features);
        last = print_block(design, last.text, smaller,
                           hc_halving(design, "maxPoolSize", shape, smaller).text);
        shape = smaller;
    }
    if (hc_pixel_count(shape) == 1 || hc_training_count(design) >= ENOUGH_FOR_PLACES)
        return last;
    shape.nf = hc_min(features, MOST_FEATURES);
    last = print_block(design, last.text, shape, "");
    hc_buffer_format(design->text,
                     "// With few samples, weights for each place would learn them by heart.\n");
    hc_print_layer(design, "Mean", (hc_shape){.nz = 1, .ny = 1, .nx = 1, .nf = shape.nf}, "");
    hc_buffer_format(design->text,
                     "ResampleConn \"%sToMean\" = { channelCode = 0; method = \"average\"; };\n\n",
                     last.text);
    return (hc_path){"Mean"};
}

bool hc_design_classifier(hc_design *design) {
    HC_SCOPED(hc_buffer) levels = {0};
    if (!print_levels(design->examples->data, &levels))
        return false;
    choose_column(design);
    hc_print_column(design, "classifier", "// A network that gives each sample a class.\n");
    hc_print_inputs(design, levels.data, "");
    hc_path last = print_blocks(design);
    hc_print_layer(design, "Hidden", (hc_shape){.nf = HIDDEN_FEATURES},
                   "normalization = \"batch\"; activation = \"relu\"; dropoutRate = 0.2;");
    hc_print_layer(design, "Output", (hc_shape){.nf = design->examples->classes},
                   "activation = \"softmax\";");
    hc_print_conn(design, "DenseConn", last.text, "Hidden", " useBias = false;");
    hc_print_conn(design, "DenseConn", "Hidden", "Output", "");
    return hc_print_trainer(design, "crossEntropy", 0.002, USUAL_STEPS);
}
