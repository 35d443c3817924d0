#include "app/tools/tools.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "io/pvp/draw.h"

#include <string.h>

enum { MOST_FILES = 16 };

typedef struct {
    const char *files[MOST_FILES], *output;
    int count, frame;
} request;

static bool parse(request *r, int count, char **arguments) {
    for (int i = 0; i < count; i++) {
        const char *word = arguments[i], *value = i + 1 < count ? arguments[i + 1] : NULL;
        int64_t number;
        bool is_output = strcmp(word, "-o") == 0, is_frame = strcmp(word, "--frame") == 0;
        if ((is_output || is_frame) && !value)
            return hc_fail("%s needs a value; see hypercol plot --help", word);
        if (is_output) {
            r->output = arguments[++i];
            // `-o *.pvp`, with the picture's name forgotten, would destroy a run's output.
            if (hc_ends_with(value, ".pvp"))
                return hc_fail("-o is \"%s\", but names the PNG to write", value);
        } else if (is_frame) {
            if (!hc_parse_integer(arguments[++i], 10, &number) || number != (int)number)
                return hc_fail("--frame is \"%s\", but takes a whole number", value);
            r->frame = (int)number;
        } else if (word[0] == '-') {
            return hc_fail("unexpected \"%s\"; see hypercol plot --help", word);
        } else if (r->count == MOST_FILES) {
            return hc_fail("a picture holds at most %d files", MOST_FILES);
        } else {
            r->files[r->count++] = word;
        }
    }
    return r->count > 0 || hc_fail("expected: hypercol plot FILE.pvp... [-o OUT.png] [--frame N]");
}

static hc_path output_path(const request *r) {
    const char *first = r->files[0];
    size_t stem = strlen(first) - (hc_ends_with(first, ".pvp") ? strlen(".pvp") : 0);
    return r->output ? hc_path_expand(r->output) : hc_path_format("%.*s.png", (int)stem, first);
}

static int run(int count, char **arguments) {
    request r = {.frame = -1};
    if (!parse(&r, count, arguments))
        return HC_MISUSE;
    hc_path output = output_path(&r);
    hc_pvp_header header;
    hc_image picture = {0};
    bool ok = hc_pvp_peek(r.files[0], &header) &&
              (r.count == 1 && hc_pvp_holds_weights(&header)
                   ? hc_draw_weights(r.files[0], r.frame, &picture)
                   : hc_draw_layers(r.files, r.count, r.frame, &picture)) &&
              hc_image_write_png(output.text, &picture);
    hc_buffer_free(&picture.memory);
    if (ok)
        hc_info("%s", output.text);
    return ok ? HC_SUCCESS : HC_FAILURE;
}

const hc_subcommand hc_plot_command = {
    "plot", "draw a dictionary, or layers side by side, as a PNG",
    "FILE.pvp... [-o OUT.png] [--frame N]\n\n"
    "Draws the kernels of a weight file, each at its own contrast. Or draws layers side by side\n"
    "at one contrast, with a row for each of the first 8 batch elements. Three features are\n"
    "colours; any other number above one is drawn as the sum of magnitudes.\n\n"
    "  -o OUT.png   the picture (default: the first file's name with .png)\n"
    "  --frame N    which of the written times, from 0, or from -1 for the last (the default)\n\n"
    "Example: hypercol plot output/Input.pvp output/Recon.pvp -o both.png",
    run};
