// A U-Net for the data: each level halves the sides that are still long, and doubles the features.
#include "app/project/design.h"

enum { FIRST_FEATURES = 16, MOST_LEVELS = 5, VOLUME_LEVELS = 4, SHORTEST_HALVED = 16 };
enum { VOLUME_SIDE = 64, FLAT_SIDE = 256 };
// A batch has at least two samples, and more until it has so many pixels.
enum { BATCH_PIXELS = 1 << 15, LARGEST_BATCH = 16 };
// A sample with more pixels than the column gets more steps, up to a limit.
enum { USUAL_STEPS = 500, MOST_STEPS = 8 * USUAL_STEPS };

static const char HIDDEN[] = "normalization = \"instance\"; activation = \"relu\";";

typedef struct {
    int count;
    hc_shape shapes[MOST_LEVELS];
} levels;

// The column is the usual sample, cut down to a size that halves evenly. Even a short side is
// halved once, since the levels would otherwise see too little.
static levels choose_levels(hc_design *design) {
    hc_shape usual = design->examples->data->median;
    bool is_volume = usual.nz > 1;
    levels chosen = {1};
    int halvings[HC_AXES] = {0};
    design->column = usual;
    for (int a = 0; a < HC_AXES; a++) {
        int side = hc_min(usual.extent[a], is_volume ? VOLUME_SIDE : FLAT_SIDE);
        while (halvings[a] + 1 < (is_volume ? VOLUME_LEVELS : MOST_LEVELS) &&
               side >> halvings[a] >= (halvings[a] ? SHORTEST_HALVED : SHORTEST_HALVED / 2))
            halvings[a]++;
        design->column.extent[a] = side >> halvings[a] << halvings[a];
        chosen.count = hc_max(chosen.count, halvings[a] + 1);
    }
    for (int l = 0; l < chosen.count; l++) {
        chosen.shapes[l] = (hc_shape){.nb = 1, .nf = FIRST_FEATURES << l};
        for (int a = 0; a < HC_AXES; a++)
            chosen.shapes[l].extent[a] = design->column.extent[a] >> hc_min(l, halvings[a]);
    }
    int64_t pixels = hc_element_size(design->column) / usual.nf;
    for (design->column.nb = 2;
         design->column.nb * pixels < BATCH_PIXELS &&
         design->column.nb < hc_min64(LARGEST_BATCH, hc_training_count(design) / 2);)
        design->column.nb *= 2;
    return chosen;
}

// Each returns the name of its last layer.
static hc_path print_way_down(hc_design *design, const levels *net) {
    hc_path last = {"Input"};
    hc_buffer_format(design->text, "// The way down.\n");
    for (int l = 0; l < net->count; l++) {
        hc_path down = hc_path_format("Down%d", l), skip = hc_path_format("Skip%d", l);
        hc_print_layer(design, down.text, net->shapes[l], HIDDEN);
        hc_print_layer(design, skip.text, net->shapes[l], HIDDEN);
        hc_print_convolution(
            design, last.text, down.text,
            l == 0 ? "" : hc_halving(design, "stride", net->shapes[l - 1], net->shapes[l]).text);
        hc_print_convolution(design, down.text, skip.text, "");
        hc_buffer_format(design->text, "\n");
        last = skip;
    }
    return last;
}

static hc_path print_way_up(hc_design *design, const levels *net, hc_path last) {
    hc_buffer_format(design->text,
                     "// The way up. Each layer adds the level below, enlarged, to its "
                     "own level's Skip.\n");
    for (int l = net->count - 2; l >= 0; l--) {
        hc_shape shape = net->shapes[l], below = net->shapes[l + 1];
        hc_path up = hc_path_format("Up%d", l);
        hc_print_layer(design, up.text, shape, HIDDEN);
        hc_print_conn(design, "TransposeConv3DConn", last.text, up.text,
                      hc_path_format(" nxp = %d; nyp = %d; nzp = %d;%s useBias = false;",
                                     shape.nx / below.nx, shape.ny / below.ny, shape.nz / below.nz,
                                     hc_halving(design, "stride", shape, below).text)
                          .text);
        hc_print_convolution(design, hc_path_format("Skip%d", l).text, up.text, "");
        hc_buffer_format(design->text, "\n");
        last = up;
    }
    return last;
}

static bool pads(const hc_design *design) {
    hc_shape least = hc_least_size(design->examples), column = design->column;
    return least.nx < column.nx || least.ny < column.ny || least.nz < column.nz;
}

bool hc_design_unet(hc_design *design) {
    hc_examples *examples = design->examples;
    levels net = choose_levels(design);
    examples->ignores |= pads(design);
    hc_print_column(design, "unet", "// A U-Net, which gives each pixel a class.\n");
    hc_print_inputs(
        design, "   standardizeFeatures = true;  // each sample to mean 0 and deviation 1\n",
        pads(design) ? hc_path_format("   padValue = %d;\n", examples->ignored_label).text : "");
    hc_path last = print_way_up(design, &net, print_way_down(design, &net));
    hc_shape output = design->column;
    output.nf = examples->classes;
    hc_print_layer(design, "Output", output, "activation = \"softmax\";");
    hc_print_conn(design, "Conv3DConn", last.text, "Output", " nxp = 1; nyp = 1; nzp = 1;");
    int64_t steps =
        USUAL_STEPS * hc_element_size(examples->data->median) / hc_element_size(design->column);
    return hc_print_trainer(design, "diceCrossEntropy", 0.01, hc_min64(steps, MOST_STEPS));
}
