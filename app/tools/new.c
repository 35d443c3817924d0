#include "app/commands.h"

#include "app/project/design.h"
#include "app/project/model.h"
#include "app/project/photos.h"
#include "app/synthetic/set.h"
#include "app/synthetic/shapes.h"
#include "base/error.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "params/flags.h"

#include <string.h>

// The CosmoFlow project is the example in sandbox/, so that its demo keeps it working.
// NOLINTBEGIN(bugprone-macro-parentheses): a declared name cannot be parenthesised
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection");        \
    extern const char name[] __attribute__((visibility("hidden")))
// NOLINTEND(bugprone-macro-parentheses)

EMBED(hc_training_example, "sandbox/cosmoflow/small.params");
EMBED(hc_training_config, "sandbox/cosmoflow/small.ini");
EMBED(hc_inference_example, "sandbox/cosmoflow/infer.params");

// A run crops 64 x 64 pixels from up to 32 off the centre, and looks at 2000 pictures.
enum { PHOTO_SIDE = 128, MOST_PHOTOS = 4000 };
enum { MOST_ATOMS = 1 << 20, LONGEST_PATCH = 1024, SYNTHETIC_EPOCHS = 6 };

typedef struct {
    const char *images;
    hc_example_files files;
    hc_model_wishes model;
    int epochs;
} wishes;

static bool write_text(const char *project, const char *name, const char *text) {
    return hc_file_write_all(hc_path_join(project, name).text, text, strlen(text));
}

static bool take_photos(const char *project, const char *folder, hc_model_wishes model,
                        hc_buffer *params) {
    hc_photos photos = {0};
    bool ok = hc_check_photo_wishes(model) && hc_find_photos(folder, MOST_PHOTOS, &photos) &&
              hc_copy_photos(&photos, PHOTO_SIDE, project) &&
              hc_model_for_photos(model, photos.has_colour ? 3 : 1, params);
    if (ok)
        hc_info("Copied %d of %d pictures, scaled to %d pixels along the shorter edge.",
                photos.copied, photos.found, PHOTO_SIDE);
    hc_pool_free(&photos.pool);
    return ok;
}

// A folder may hold arrays beside its pictures.
static bool names_pictures(const wishes *wanted, const char *path) {
    const hc_format *format = hc_format_of(path);
    hc_error_clear();
    return hc_is_folder(path) ? wanted->images || !format || !format->open_array : !format;
}

static bool write_lca(const char *project, const wishes *wanted) {
    hc_path data = hc_path_expand(wanted->files.data[HC_TRAINING_SET]);
    HC_SCOPED(hc_buffer) params = {0};
    HC_SCOPED(hc_data_set)
    set = {.data.selection = {.key = wanted->files.key,
                              .channels_first = wanted->files.channels_first}};
    bool ok =
        names_pictures(wanted, data.text)
            ? take_photos(project, data.text, wanted->model, &params)
            : hc_folder_create(project) &&
                  hc_survey_files(&set, data.text, hc_path_join(project, "samples.txt").text) &&
                  (!hc_holds_pictures(&set.data) ||
                   hc_fail("%s is no folder, which pictures must be in", data.text)) &&
                  hc_model_for_arrays(wanted->model, &set, project, &params);
    return ok && write_text(project, "lca.params", params.data);
}

static bool write_network(const char *project, const wishes *wanted, bool is_unet) {
    hc_path folder = hc_path_join(project, "data"), own = hc_path_join(folder.text, "train.npy");
    hc_path labels = hc_path_join(folder.text, is_unet ? "train-labels.npy" : "train-labels.csv");
    bool is_synthetic = !wanted->files.data[HC_TRAINING_SET];
    hc_example_files files =
        is_synthetic ? (hc_example_files){{own.text}, {labels.text}} : wanted->files;
    HC_SCOPED(hc_examples) examples = {0};
    HC_SCOPED(hc_buffer) params = {0};
    int epochs = !wanted->epochs && is_synthetic && is_unet ? SYNTHETIC_EPOCHS : wanted->epochs;
    hc_design design = {&examples, project, epochs, &params};
    return hc_folder_create(folder.text) &&
           (!is_synthetic ||
            (is_unet ? hc_write_volumes_to_segment : hc_write_volumes_to_classify)(folder.text)) &&
           hc_find_examples(&examples, files, is_unet, project) &&
           (is_unet ? hc_design_unet : hc_design_classifier)(&design) &&
           write_text(project, is_unet ? "unet.params" : "classifier.params", params.data) &&
           hc_remove(folder.text); // if it is empty
}

static bool write_unet(const char *project, const wishes *wanted) {
    return write_network(project, wanted, true);
}

static bool write_classifier(const char *project, const wishes *wanted) {
    return write_network(project, wanted, false);
}

static bool write_cosmoflow(const char *project, const wishes *wanted) {
    (void)wanted;
    hc_path train = hc_path_join(project, "data/train");
    hc_path validation = hc_path_join(project, "data/validation");
    hc_universe_set sets[] = {{train.text, .count = 4096, .side = 16, .seed = 1},
                              {validation.text, .count = 512, .side = 16, .seed = 2}};
    bool ok = hc_write_universes(&sets[0]) && hc_write_universes(&sets[1]) &&
              write_text(project, "small.params", hc_training_example) &&
              write_text(project, "small.ini", hc_training_config) &&
              write_text(project, "infer.params", hc_inference_example);
    if (ok)
        hc_info("Made %lld synthetic universes to train on, and %lld to validate with.",
                (long long)sets[0].count, (long long)sets[1].count);
    return ok;
}

typedef struct {
    const char *name, *params;
    const char *flags;   // that it takes
    const char *results; // a file for `predict`, if that applies
    bool (*write)(const char *project, const wishes *wanted);
} kind;

#define DATA_FLAGS "--data --images --key --channels-first "
#define LABEL_FLAGS DATA_FLAGS "--labels --label-key --validation --validation-labels --epochs "

static const kind kinds[] = {
    {"lca", "lca.params", DATA_FLAGS "--atoms --patch --stride --lambda --signed", NULL, write_lca},
    {"unet", "unet.params", LABEL_FLAGS, "labels.npy", write_unet},
    {"classifier", "classifier.params", LABEL_FLAGS "--column --name-column --sides", "classes.csv",
     write_classifier},
    {"cosmoflow", "small.params", "", NULL, write_cosmoflow}};

static bool check_vacant(const char *project) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_list names = {0};
    bool is_vacant =
        !hc_exists(project) ||
        (hc_is_folder(project) && hc_folder_list(project, &pool, &names) && !names.count);
    return is_vacant || hc_fail("%s exists already; name a new or an empty folder", project);
}

// What a failure leaves would stand in the way of the next try. The folder was empty before.
static void take_back(const char *project, bool existed) {
    hc_path cause = hc_path_format("%s", hc_error_message());
    hc_error_clear();
    HC_SCOPED(hc_pool) pool = {0};
    hc_list names = {0};
    hc_folder_list(project, &pool, &names);
    HC_EACH (const char, name, names)
        hc_remove_tree(hc_path_join(project, name).text);
    if (!existed)
        hc_remove(project);
    hc_error_clear();
    hc_error_set("%s", cause.text);
}

// As a word for the shell, since the command will be pasted into one.
static void quote(const char *path, hc_buffer *word) {
    const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-";
    const char *mark = path[strspn(path, plain)] == '\0' ? "" : "'";
    hc_buffer_format(word, "%s%s", mark, path[0] == '-' ? "./" : "");
    for (; *path; path++)
        hc_buffer_format(word, *path == '\'' ? "'\\'%c" : "%c", *path);
    hc_buffer_format(word, "%s", mark);
}

static bool write_project(const char *project, const kind *chosen, const wishes *wanted) {
    bool existed = hc_exists(project);
    if (!check_vacant(project))
        return false;
    if (!chosen->write(project, wanted)) {
        take_back(project, existed);
        return false;
    }
    HC_SCOPED(hc_buffer) word = {0};
    quote(project, &word);
    hc_info("Next:\n  cd %s\n  hypercol -p %s\n  hypercol report output", hc_buffer_text(&word),
            chosen->params);
    if (chosen->results)
        hc_info("  hypercol predict output %s -o %s",
                wanted->files.data[HC_TRAINING_SET] ? "DATA" : "data/new.npy", chosen->results);
    return true;
}

static const kind *find_kind(const char *name) {
    for (int i = 0; i < HC_COUNT(kinds); i++)
        if (strcmp(kinds[i].name, name) == 0)
            return &kinds[i];
    hc_error_set("there is no project \"%s\"; choose lca, unet, classifier or cosmoflow", name);
    return NULL;
}

static bool is_given(const hc_flag *flag) {
    return flag->text      ? *flag->text != NULL
           : flag->integer ? *flag->integer != 0
           : flag->number  ? !isnan(*flag->number)
                           : *flag->is_set;
}

static bool check_flags(const kind *chosen, const hc_flag *flags, const wishes *wanted) {
    const hc_example_files *files = &wanted->files;
    double lambda = wanted->model.lambda;
    for (; flags->name; flags++) {
        if (!is_given(flags))
            continue;
        if (chosen->write == write_cosmoflow)
            return hc_fail(
                "new cosmoflow makes its own data, and takes no --images or other flags");
        if (!hc_is_among_words(flags->name, chosen->flags))
            return hc_fail("new %s takes no %s", chosen->name, flags->name);
        if (chosen->results && !files->data[HC_TRAINING_SET] && flags->integer != &wanted->epochs)
            return hc_fail("%s goes with --data", flags->name);
    }
    if (files->labels[HC_VALIDATION_SET] && !files->data[HC_VALIDATION_SET])
        return hc_fail("--validation-labels goes with --validation");
    if (lambda <= 0 || lambda > FLT_MAX)
        return hc_fail("--lambda is %g, but must be a number above 0", lambda);
    return chosen->write != write_lca || files->data[HC_TRAINING_SET] ||
           hc_fail("new lca needs --images DIR, a folder of pictures, or --data FILE.npy");
}

static int run(int count, char **arguments) {
    wishes wanted = {.model.lambda = NAN};
    hc_model_wishes *model = &wanted.model;
    hc_example_files *files = &wanted.files;
    const hc_flag flags[] = {
        {"--images", .text = &wanted.images},
        {"--data", .text = &files->data[HC_TRAINING_SET]},
        {"--labels", .text = &files->labels[HC_TRAINING_SET]},
        {"--validation", .text = &files->data[HC_VALIDATION_SET]},
        {"--validation-labels", .text = &files->labels[HC_VALIDATION_SET]},
        {"--key", .text = &files->key},
        {"--label-key", .text = &files->label_key},
        {"--column", .text = &files->column},
        {"--name-column", .text = &files->name_column},
        {"--channels-first", .is_set = &files->channels_first},
        {"--sides", .integer = &files->sides, .low = 2, .high = HC_AXES},
        {"--epochs", .integer = &wanted.epochs, .low = 1, .high = INT32_MAX},
        {"--atoms", .integer = &model->atoms, .low = 1, .high = MOST_ATOMS},
        {"--patch", .integer = &model->patch, .low = 1, .high = LONGEST_PATCH},
        {"--stride", .integer = &model->stride, .low = 1, .high = LONGEST_PATCH},
        {"--lambda", .number = &model->lambda},
        {"--signed", .is_set = &model->is_signed},
        {NULL}};
    hc_syntax syntax = {"new", "KIND [flags] DEST, such as new lca --images DIR DEST", 2, 2, flags};
    const kind *chosen =
        hc_read_command_line(syntax, &count, arguments) ? find_kind(arguments[0]) : NULL;
    if (wanted.images)
        files->data[HC_TRAINING_SET] = wanted.images;
    if (!chosen || !check_flags(chosen, flags, &wanted))
        return HC_MISUSE;
    return write_project(hc_path_expand(arguments[1]).text, chosen, &wanted) ? HC_SUCCESS
                                                                             : HC_FAILURE;
}

const hc_subcommand hc_new_command = {
    "new", "write a small project that runs as it is",
    "lca (--images DIR | --data DATA) [flags] DEST\n"
    "       hypercol new (unet | classifier) [--data DATA --labels LABELS] [flags] DEST\n"
    "       hypercol new cosmoflow DEST\n\n"
    "DATA is a .npy, .npz or HDF5 array of the shape (N, features), (N, y, x), (N, y, x, "
    "features)\n"
    "or (N, z, y, x, features), or a folder or .txt list with a file for each sample: such "
    "arrays,\n"
    "NIfTI volumes or pictures. It stays as it is. DEST must be new or empty.\n"
    "  --key NAME        the array, if a .npz or HDF5 file has several\n"
    "  --channels-first  arrays have their features before z, y and x\n\n"
    "lca         learns a dictionary from arrays, or from the PNG, JPEG, BMP and PNM files in DIR\n"
    "            and below it. DEST gets small copies of up to 4000 of those.\n"
    "  --atoms N    the size of the dictionary (64)\n"
    "  --patch N    the side of an atom in pixels (12 for pictures)\n"
    "  --stride N   the pixels between two places of an atom (4 for pictures)\n"
    "  --lambda L   a larger one makes the codes sparser (1)\n"
    "  --signed     the codes may be negative\n"
    "unet        learns a class for each pixel. LABELS are like DATA, with class numbers from 0.\n"
    "classifier  learns a class for each sample. LABELS are a CSV file or an array; without them,\n"
    "            DATA has a subfolder for each class. Without DATA, both make synthetic volumes.\n"
    "  --label-key NAME            the array of the labels, in LABELS or else in DATA\n"
    "  --column NAME               the CSV's column of classes, if it has several\n"
    "  --name-column NAME          the one that names the files\n"
    "  --sides 2|3                 whether a classifier's samples are flat, if that is misjudged\n"
    "  --validation DATA           in place of holding out a share of the samples\n"
    "  --validation-labels LABELS  their labels\n"
    "  --epochs N                  how long to train\n"
    "cosmoflow   trains a 3D network on synthetic universes, which are written to DEST too.\n\n"
    "Example: hypercol new lca --images ~/Pictures first\n"
    "         hypercol new unet --data imagesTr --labels labelsTr organs",
    run};
