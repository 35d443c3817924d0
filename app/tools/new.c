#include "app/commands.h"

#include "app/project/model.h"
#include "app/project/photos.h"
#include "app/synthetic/set.h"
#include "base/error.h"
#include "base/file.h"
#include "base/log.h"
#include "io/source/formats.h"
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
enum { MOST_ATOMS = 1 << 20, LONGEST_PATCH = 1024 };

typedef struct {
    const char *data; // NULL for CosmoFlow
    hc_model_wishes model;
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

static bool write_lca(const char *project, const wishes *wanted) {
    hc_path data = hc_path_expand(wanted->data);
    HC_SCOPED(hc_buffer) params = {0};
    return (hc_format_takes(&hc_npy_format, data.text) && !hc_is_folder(data.text)
                ? hc_model_for_array(wanted->model, data.text, &params)
                : take_photos(project, data.text, wanted->model, &params)) &&
           hc_folder_create(project) && write_text(project, "lca.params", params.data);
}

static bool write_cosmoflow(const char *project) {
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

static bool write_project(const char *project, const wishes *wanted) {
    bool existed = hc_exists(project);
    if (!check_vacant(project))
        return false;
    if (!(wanted->data ? write_lca(project, wanted) : write_cosmoflow(project))) {
        take_back(project, existed);
        return false;
    }
    HC_SCOPED(hc_buffer) word = {0};
    quote(project, &word);
    hc_info("Next:\n  cd %s\n  hypercol -p %s\n  hypercol report output", hc_buffer_text(&word),
            wanted->data ? "lca.params" : "small.params");
    return true;
}

static bool check_kind(const char *kind, const wishes *wanted) {
    hc_model_wishes model = wanted->model;
    if (strcmp(kind, "cosmoflow") == 0)
        return !(wanted->data || model.atoms || model.patch || model.stride || model.is_signed ||
                 !isnan(model.lambda)) ||
               hc_fail("new cosmoflow makes its own data, and takes no --images or other flags");
    if (strcmp(kind, "lca") != 0)
        return hc_fail("there is no project \"%s\"; choose lca or cosmoflow", kind);
    if (model.lambda <= 0 || model.lambda > FLT_MAX)
        return hc_fail("--lambda is %g, but must be a number above 0", model.lambda);
    return wanted->data ||
           hc_fail("new lca needs --images DIR, a folder of pictures, or --data FILE.npy");
}

static int run(int count, char **arguments) {
    wishes wanted = {.model.lambda = NAN};
    hc_model_wishes *model = &wanted.model;
    const hc_flag flags[] = {
        {"--images", .text = &wanted.data},
        {"--data", .text = &wanted.data},
        {"--atoms", .integer = &model->atoms, .low = 1, .high = MOST_ATOMS},
        {"--patch", .integer = &model->patch, .low = 1, .high = LONGEST_PATCH},
        {"--stride", .integer = &model->stride, .low = 1, .high = LONGEST_PATCH},
        {"--lambda", .number = &model->lambda},
        {"--signed", .is_set = &model->is_signed},
        {NULL}};
    hc_syntax syntax = {"new", "lca --images DIR DEST, or hypercol new cosmoflow DEST", 2, 2,
                        flags};
    if (!hc_read_command_line(syntax, &count, arguments) || !check_kind(arguments[0], &wanted))
        return HC_MISUSE;
    return write_project(hc_path_expand(arguments[1]).text, &wanted) ? HC_SUCCESS : HC_FAILURE;
}

const hc_subcommand hc_new_command = {
    "new", "write a small project that runs as it is",
    "lca (--images DIR | --data FILE.npy) [flags] DEST\n"
    "       hypercol new cosmoflow DEST\n\n"
    "lca        learns a dictionary from the PNG, JPEG, BMP and PNM files in DIR and below it.\n"
    "           DEST gets small copies of up to 4000 of them; DIR stays as it is. Or it learns\n"
    "           from an array of the shape (N, features), (N, y, x), (N, y, x, features) or\n"
    "           (N, z, y, x, features).\n"
    "  --atoms N    the size of the dictionary (64)\n"
    "  --patch N    the side of an atom in pixels (12 for pictures)\n"
    "  --stride N   the pixels between two places of an atom (4 for pictures)\n"
    "  --lambda L   a larger one makes the codes sparser (1)\n"
    "  --signed     the codes may be negative\n"
    "cosmoflow  trains a 3D network on synthetic universes, which are written to DEST too.\n\n"
    "DEST must be new or empty.\n\n"
    "Example: hypercol new lca --images ~/Pictures first",
    run};
