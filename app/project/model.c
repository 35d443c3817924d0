#include "app/project/model.h"

#include "base/log.h"
#include "base/text.h"

enum { CROP_SIDE = 64, USUAL_ATOMS = 64, MOST_COLOURS = 4 };
// A batch has about so many places at which an atom can be active.
enum { PLACES_IN_BATCH = 1024, LARGEST_BATCH = 256 };

typedef struct {
    hc_shape sample; // nb is the batch
    hc_point stride, patch;
    int atoms;
    double lambda;
    bool is_signed;
} model;

static bool is_vector(hc_shape sample) {
    return !hc_has_pixels(sample);
}

// Along an axis of one pixel there is nothing to choose.
static bool choose_axis(hc_model_wishes wishes, int axis, model *chosen) {
    int size = chosen->sample.extent[axis], stride = wishes.stride, patch = wishes.patch;
    bool is_volume = chosen->sample.nz > 1;
    chosen->stride.at[axis] = chosen->patch.at[axis] = 1;
    if (size == 1)
        return true;
    if (stride == 0)
        for (stride = size >= CROP_SIDE && !is_volume ? 4 : 2; size % stride || patch % stride;)
            stride /= 2;
    if (patch == 0)
        patch = is_volume ? hc_max(3, 2 * stride) : hc_max(5, 3 * stride);
    chosen->stride.at[axis] = stride;
    chosen->patch.at[axis] = patch;
    if (size % stride != 0 || (stride & (stride - 1)) != 0)
        return hc_fail(
            "--stride %d must be a power of two that divides a sample's %d pixels along %c", stride,
            size, hc_axis_letter(axis));
    if (stride == 1 && patch % 2 == 0)
        return hc_fail("--patch %d must be odd, since the stride along %c is 1", patch,
                       hc_axis_letter(axis));
    return patch % stride == 0 ||
           hc_fail("--patch %d must be a multiple of the stride, %d", patch, stride);
}

static bool choose(hc_model_wishes wishes, hc_shape sample, model *chosen) {
    *chosen =
        (model){sample, .atoms = wishes.atoms ? wishes.atoms : USUAL_ATOMS,
                .lambda = wishes.lambda > 0 ? wishes.lambda : 1, .is_signed = wishes.is_signed};
    if (is_vector(sample) && (wishes.patch || wishes.stride))
        return hc_fail(
            "--patch and --stride need pictures or volumes, but the samples are vectors");
    int64_t places = 1;
    for (int axis = 0; axis < HC_AXES; axis++) {
        if (!choose_axis(wishes, axis, chosen))
            return false;
        places *= sample.extent[axis] / chosen->stride.at[axis];
    }
    // A power of two, so that ranks can share it.
    for (chosen->sample.nb = 2;
         chosen->sample.nb < LARGEST_BATCH && chosen->sample.nb * places < PLACES_IN_BATCH;)
        chosen->sample.nb *= 2;
    return true;
}

static void print_column(const model *m, hc_buffer *text) {
    hc_buffer_format(text,
                     "// Learns a dictionary of %d atoms: each step finds the sparse codes of a "
                     "batch, and then\n"
                     "// improves the atoms. In this folder: hypercol -p lca.params, then hypercol "
                     "report output.\n"
                     "// `hypercol describe TYPE` explains every parameter.\n"
                     "//\n"
                     "//   Input --> V1 --> Recon        Error = Input - Recon\n\n"
                     "HyPerCol \"column\" = {\n"
                     "   nx = %d; ny = %d; %snbatch = %d;\n"
                     "   stopTime = 500;  // batches\n"
                     "   randomSeed = 1234567890;\n"
                     "   outputPath = \"output\";\n"
                     "};\n\n",
                     m->atoms, m->sample.nx, m->sample.ny,
                     m->sample.nz > 1 ? hc_path_format("nz = %d; ", m->sample.nz).text : "",
                     m->sample.nb);
}

#define WRITES "   writeStep = 50; initialWriteTime = 50;\n"

// Many features are no colours, but such things as another dictionary's codes.
static void print_preprocessing(const model *m, hc_buffer *text) {
    if (!is_vector(m->sample) && m->sample.nf <= MOST_COLOURS)
        hc_buffer_format(text,
                         "   localMeanWidth = 2;  // so that no atom is spent on a flat patch\n");
    hc_buffer_format(
        text, "   normalizeLuminanceFlag = true;  // to mean 0 and deviation 1\n" WRITES "};\n\n");
}

static void print_code(const model *m, hc_buffer *text) {
    hc_buffer_format(text, "// The sparse code: the minimum of |Error|^2 / 2 + lambda |V1|.\n"
                           "SparseCodeLayer \"V1\" = {\n  ");
    for (int axis = HC_X; axis >= HC_Z; axis--)
        if (m->sample.extent[axis] > 1)
            hc_buffer_format(text, " n%cScale = %s;", hc_axis_letter(axis),
                             hc_format_double(1.0 / m->stride.at[axis]).text);
    hc_buffer_format(text,
                     "%s nf = %d; phase = 1;\n"
                     "   inputLayerName = \"Input\"; dictionaryConnName = \"Dictionary\";\n"
                     "   lambda = %s;  // a larger one makes the code sparser\n"
                     "   signed = %s;\n" WRITES "};\n\n",
                     is_vector(m->sample) ? " broadcastFlag = true;" : "", m->atoms,
                     hc_format_double(m->lambda).text, m->is_signed ? "true" : "false");
}

static void print_learning(const model *m, hc_buffer *text) {
    hc_buffer_format(
        text,
        "HyPerLayer \"Error\" = { nf = %d; phase = 2; InitVType = \"ZeroV\"; writeStep = -1; };\n"
        "IdentConn \"InputToError\" = { channelCode = 0; };\n\n"
        "// Holds the atoms, subtracts their sum from Error, and learns from what is left.\n"
        "DictionaryConn \"Dictionary\" = {\n"
        "   preLayerName = \"V1\"; postLayerName = \"Error\"; channelCode = 1;\n  ",
        m->sample.nf);
    for (int axis = HC_X; axis >= (m->sample.nz > 1 ? HC_Z : HC_Y); axis--)
        hc_buffer_format(text, " n%cp = %d;", hc_axis_letter(axis), m->patch.at[axis]);
    hc_buffer_format(
        text,
        "\n   writeStep = 50;\n};\n\n"
        "// The rest is only to be looked at.\n"
        "HyPerLayer \"Recon\" = {\n   nf = %d; phase = 2; InitVType = \"ZeroV\";\n" WRITES "};\n"
        "CloneConn \"V1ToRecon\" = { originalConnName = \"Dictionary\"; channelCode = 0; };\n\n"
        "ColumnEnergyProbe \"Energy\" = { probeOutputFile = \"Energy.txt\"; };\n"
        "L2NormProbe \"ErrorEnergy\" = {\n"
        "   targetLayer = \"Error\"; energyProbe = \"Energy\"; coefficient = 0.5; exponent = 2;\n"
        "   textOutputFlag = false;\n};\n"
        "L1NormLCAProbe \"SparsityEnergy\" = {\n"
        "   targetLayer = \"V1\"; energyProbe = \"Energy\"; textOutputFlag = false;\n};\n",
        m->sample.nf);
}

// Follows the input layer's first lines.
static bool print_rest(const model *m, hc_buffer *text) {
    print_preprocessing(m, text);
    print_code(m, text);
    print_learning(m, text);
    return !hc_error_pending();
}

static hc_shape crop_shape(int features) {
    return (hc_shape){.nz = 1, .ny = CROP_SIDE, .nx = CROP_SIDE, .nf = features};
}

bool hc_check_photo_wishes(hc_model_wishes wishes) {
    return choose(wishes, crop_shape(1), &(model){0});
}

bool hc_model_for_photos(hc_model_wishes wishes, int features, hc_buffer *params) {
    model m;
    if (!choose(wishes, crop_shape(features), &m))
        return false;
    print_column(&m, params);
    hc_buffer_format(
        params,
        "// The next photographs of the list, each cropped and flipped at random.\n"
        "ImageLayer \"Input\" = {\n"
        "   nf = %d; phase = 0;\n"
        "   inputPath = \"photos.txt\"; displayPeriod = 1; offsetAnchor = \"cc\";\n"
        "   jitterChangeInterval = 1; maxShiftX = 32; maxShiftY = 32; xFlipEnabled = true;\n",
        features);
    return print_rest(&m, params);
}

// In one file, samples with two axes are grey pictures, and otherwise one axis holds the features.
static bool find_sample(hc_data_set *set) {
    int axes = set->axes.axes;
    const hc_source *source = &set->data.source;
    if (source->is_listed || source->format == &hc_nifti_format)
        return hc_survey_shapes(set, -1);
    if (axes < 1 || axes > 1 + HC_AXES)
        return hc_fail("%s has %d ax%ss, but must have the shape (N, features), (N, y, x), "
                       "(N, y, x, features) or (N, z, y, x, features)",
                       source->path, axes + 1, axes == 0 ? "i" : "e");
    bool is_first = set->data.selection.channels_first;
    int last = axes - 1, first = is_first && axes != 2;
    hc_shape sample = {.nz = 1, .ny = 1, .nx = 1, .nf = 1};
    if (axes != 2)
        sample.nf = (int)set->axes.size[is_first ? 0 : last--];
    for (int axis = HC_X; last >= first; axis--, last--)
        sample.extent[axis] = (int)set->axes.size[last];
    set->data.selection.shape = set->least = set->most = sample;
    return hc_source_open(&set->data.source, &set->data.selection);
}

// Files of their own are cropped if they are large or unequal, to sides that the stride divides.
static hc_shape choose_crop(const hc_data_set *set, int stride) {
    hc_shape crop = set->least;
    int unit = stride ? stride : 2, longest = crop.nz > 1 ? CROP_SIDE / 2 : CROP_SIDE;
    for (int a = 0; a < HC_AXES && set->data.selection.takes_any_size; a++)
        if (crop.extent[a] >= unit)
            crop.extent[a] = hc_min(crop.extent[a], hc_max(unit, longest)) / unit * unit;
    return crop;
}

bool hc_model_for_arrays(hc_model_wishes wishes, hc_data_set *set, const char *project,
                         hc_buffer *params) {
    model m;
    if (!find_sample(set) || !choose(wishes, choose_crop(set, wishes.stride), &m))
        return false;
    bool crops = !hc_same_element_shape(m.sample, set->most);
    hc_info("%s has %lld samples%s of %s, features last. It is read where it is.", set->path,
            (long long)set->data.source.count, crops ? ", which give random crops" : "",
            hc_format_shape(m.sample).text);
    print_column(&m, params);
    hc_buffer_format(params, "%s \"Input\" = {\n   nf = %d; phase = 0;\n   ", hc_layer_for(set),
                     m.sample.nf);
    hc_print_path("inputPath", set->path, project, params);
    hc_print_selection(set, params);
    hc_buffer_format(params, " shuffle = true;%s\n", crops ? " randomCrop = true;" : "");
    return print_rest(&m, params);
}
