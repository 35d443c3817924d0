// hypercol diff: compares PVP files, text files with numbers in them, and folders of both.
#include "app/commands.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "io/blocks.h"
#include "io/checkpoint/manifest.h"
#include "io/lines.h"
#include "library/frames/frames.h"
#include "params/flags.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    // Two numbers agree if |a - b| <= absolute + relative max(|a|, |b|), or if both are NaN.
    double absolute, relative;
    // The findings, which add up.
    int64_t files, differing;
    double largest; // difference
} comparison;

// One pair of files.
typedef struct {
    comparison *all;
    const char *a, *b;
    hc_buffer finding; // empty if they agree
} pair;

static double distance(double a, double b) {
    if (a == b || (isnan(a) && isnan(b)))
        return 0;
    return isfinite(a) && isfinite(b) ? fabs(a - b) : INFINITY;
}

static bool agree(comparison *all, double a, double b) {
    double apart = distance(a, b);
    if (apart == 0)
        return true;
    all->largest = fmax(all->largest, apart);
    return isfinite(apart) && apart <= all->absolute + all->relative * fmax(fabs(a), fabs(b));
}

typedef struct {
    int64_t count, place;
    int frame;
    float a, b; // the worst
} mismatches;

static bool compare_frame(pair *p, hc_frames *a, hc_frames *b, int frame, mismatches *m) {
    float left[HC_RUN_LENGTH], right[HC_RUN_LENGTH];
    for (int64_t at = 0; at < a->size; at += HC_RUN_LENGTH) {
        int64_t count = hc_min64(HC_RUN_LENGTH, a->size - at);
        if (!hc_frames_read(a, frame, at, count, left) ||
            !hc_frames_read(b, frame, at, count, right))
            return false;
        for (int64_t i = 0; i < count; i++) {
            if (left[i] == right[i] || agree(p->all, left[i], right[i]))
                continue;
            if (distance(left[i], right[i]) > distance(m->a, m->b))
                *m = (mismatches){m->count, at + i, frame, left[i], right[i]};
            m->count++;
        }
    }
    return true;
}

static void describe_mismatches(pair *p, const hc_frames *frames, mismatches m) {
    hc_shape shape = frames->shape;
    int64_t pixel = m.place / shape.nf, row = pixel / shape.nx, slice = row / shape.ny;
    hc_buffer_format(&p->finding,
                     "%lld of %.0f values differ; the worst is %s against %s, in frame %d at ",
                     (long long)m.count, (double)frames->size * frames->count,
                     hc_format_float(m.a).text, hc_format_float(m.b).text, m.frame);
    if (frames->holds_weights)
        hc_buffer_format(&p->finding, "kernel %lld, ", (long long)(slice / shape.nz));
    if (shape.nz > 1)
        hc_buffer_format(&p->finding, "z %d, ", (int)(slice % shape.nz));
    hc_buffer_format(&p->finding, "y %d, x %d, feature %d", (int)(row % shape.ny),
                     (int)(pixel % shape.nx), (int)(m.place % shape.nf));
}

static hc_path describe_frames(const hc_frames *frames) {
    if (!frames->holds_weights)
        return hc_path_format("%d frames of %s", frames->count,
                              hc_format_shape(frames->shape).text);
    return hc_path_format("%d frames of %d x %d patches of %s", frames->count,
                          frames->header.base.num_records, frames->header.patches,
                          hc_format_shape(frames->shape).text);
}

static bool compare_frames(pair *p, hc_frames *a, hc_frames *b) {
    hc_path first = describe_frames(a), second = describe_frames(b);
    if (strcmp(first.text, second.text) != 0)
        return hc_buffer_format(&p->finding, "%s against %s", first.text, second.text);
    mismatches m = {0};
    for (int frame = 0; frame < a->count; frame++) {
        double left, right;
        if (!hc_frames_time(a, frame, &left) || !hc_frames_time(b, frame, &right) ||
            !compare_frame(p, a, b, frame, &m))
            return false;
        if (p->finding.size == 0 && distance(left, right) > 1e-9 * fmin(fabs(left), fabs(right)))
            hc_buffer_format(&p->finding, "frame %d has t = %.9g against %.9g", frame, left, right);
    }
    if (m.count > 0 && p->finding.size > 0)
        hc_buffer_format(&p->finding, ", and ");
    if (m.count > 0)
        describe_mismatches(p, a, m);
    return true;
}

static bool compare_pvp(pair *p) {
    hc_frames a = {0}, b = {0};
    bool ok = hc_frames_open(&a, p->a, false) && hc_frames_open(&b, p->b, false) &&
              compare_frames(p, &a, &b);
    hc_frames_close(&a);
    hc_frames_close(&b);
    return ok;
}

// Numbers may differ by the tolerance, and so may the spaces that line them up.
static bool lines_agree(comparison *all, char *a, char *b) {
    while (*a || *b) {
        char *a_end, *b_end;
        double left = strtod(a, &a_end), right = strtod(b, &b_end);
        bool are_numbers = a_end != a && b_end != b;
        if (are_numbers ? !agree(all, left, right) : *a != *b)
            return false;
        a = are_numbers ? a_end : a + 1;
        b = are_numbers ? b_end : b + 1;
    }
    return true;
}

static bool compare_text(pair *p, const char *first, const char *second) {
    hc_lines a, b;
    bool more = hc_lines_open(&a, hc_path_in_first_block(first).text);
    more = hc_lines_open(&b, hc_path_in_first_block(second).text) && more;
    while (more && p->finding.size == 0) {
        char *left = hc_lines_next(&a), *right = hc_lines_next(&b);
        more = left && right;
        if (!left != !right)
            hc_buffer_format(&p->finding, "the %s ends after line %lld, and the other goes on",
                             left ? "second" : "first", (long long)hc_min64(a.number, b.number));
        else if (more && !lines_agree(p->all, left, right))
            hc_buffer_format(&p->finding, "line %lld is \"%.80s\" against \"%.80s\"",
                             (long long)a.number, left, right);
    }
    hc_file_close(&a.file);
    return hc_file_close(&b.file) && !hc_error_pending();
}

static bool compare_bytes(const pair *p, bool *same) {
    hc_file a = {0}, b = {0};
    char left[1 << 16], right[sizeof left];
    bool ok = hc_file_open(&a, hc_path_in_first_block(p->a).text, HC_FILE_READ) &&
              hc_file_open(&b, hc_path_in_first_block(p->b).text, HC_FILE_READ);
    *same = ok && a.size == b.size;
    for (int64_t at = 0; *same && at < a.size; at += (int64_t)sizeof left) {
        size_t size = (size_t)hc_min64(sizeof left, a.size - at);
        ok = hc_file_read(&a, at, left, size) && hc_file_read(&b, at, right, size);
        *same = ok && memcmp(left, right, size) == 0;
    }
    hc_file_close(&a);
    return hc_file_close(&b) && ok;
}

static hc_path with_ending(const char *path, const char *ending) {
    return hc_path_format("%.*s%s", (int)(strlen(path) - strlen(ending)), path, ending);
}

// A checkpoint's .bin file does not say what its numbers are, but its .txt twin has them too.
static bool compare_binary(pair *p) {
    bool same, is_exact = p->all->absolute == 0 && p->all->relative == 0;
    if (!compare_bytes(p, &same) || same)
        return !hc_error_pending();
    hc_path a = with_ending(p->a, ".txt"), b = with_ending(p->b, ".txt");
    bool has_twins = hc_has_extension(p->a, ".bin") &&
                     hc_exists(hc_path_in_first_block(a.text).text) &&
                     hc_exists(hc_path_in_first_block(b.text).text);
    return (!has_twins || compare_text(p, a.text, b.text)) &&
           (p->finding.size > 0 || (has_twins && !is_exact) ||
            hc_buffer_format(&p->finding, "the bytes differ"));
}

// A fault is left for the comparison to find.
static bool is_empty_window(const char *path) {
    hc_pvp_reader part;
    bool is_empty = hc_pvp_open(&part, path, HC_PVP_LAYERS | HC_PVP_WEIGHTS | HC_PVP_WINDOW) &&
                    hc_is_empty_window(&part);
    hc_pvp_close(&part);
    hc_error_clear();
    return is_empty;
}

static bool compare_content(pair *p) {
    hc_pvp_header header;
    if (hc_has_extension(p->a, ".bin") || hc_has_extension(p->a, ".npy"))
        return compare_binary(p);
    if (!hc_has_extension(p->a, ".pvp"))
        return compare_text(p, p->a, p->b);
    if (is_empty_window(p->a) || is_empty_window(p->b))
        return compare_binary(p);
    return hc_pvp_peek(hc_path_in_first_block(p->a).text, &header) &&
           (hc_holds_generators(&header) ? compare_binary(p) : compare_pvp(p));
}

static bool compare_files(const char *a, const char *b, const char *name, comparison *all) {
    pair p = {all, a, b};
    bool ok = compare_content(&p);
    all->files++;
    all->differing += p.finding.size > 0;
    if (ok && p.finding.size > 0)
        hc_info("%s: %s", name, p.finding.data);
    hc_buffer_free(&p.finding);
    return ok;
}

// Results and state, and not what differs between any two runs or is there for people.
static bool is_compared(const char *folder, const char *name) {
    const char *base = hc_path_name(name);
    if (name[0] == '.' || strstr(name, "/.") || strstr(base, "_filepos_FileStream") ||
        strcmp(base, "timers.txt") == 0)
        return false;
    if (hc_has_extension(base, ".txt"))
        return !hc_exists(hc_path_join(folder, with_ending(name, ".bin").text).text);
    return hc_has_extension(base, ".pvp") || hc_has_extension(base, ".bin") ||
           hc_has_extension(base, ".csv") || hc_has_extension(base, ".npy");
}

// Whether a file means the same in one block as in many, or can be read as if it did.
static bool spans_blocks(const char *folder, const char *name) {
    hc_pvp_header header;
    if (strchr(name, '/') || !hc_has_extension(name, ".pvp") || strstr(name, "_DelaysWithBorder"))
        return strcmp(name, HC_TIME_NAME) == 0;
    return hc_pvp_peek(hc_path_join(folder, name).text, &header) && !hc_holds_generators(&header) &&
           header.file_type != HC_PVP_NONSHARED;
}

// Compares what folders[side] has with the other side, or only looks for it there.
static bool compare_side(const char *const folders[2], int side, bool joins, comparison *all) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_list names = {0};
    hc_path block = hc_path_join(folders[side], HC_FIRST_BLOCK_NAME);
    const char *listed = joins && hc_is_folder(block.text) ? block.text : folders[side];
    bool ok = hc_folder_list_files(listed, &pool, &names);
    HC_EACH (const char, name, names) {
        if (!ok || !is_compared(listed, name) || (joins && !spans_blocks(listed, name)))
            continue;
        hc_path own = hc_path_join(folders[side], name), other = hc_path_join(folders[!side], name);
        if (!hc_exists(hc_path_in_first_block(other.text).text)) {
            hc_info("%s: only in %s", name, folders[side]);
            all->files++;
            all->differing++;
        } else if (side == 0) {
            ok = compare_files(own.text, other.text, name, all);
        }
    }
    return ok && !hc_error_pending();
}

// Logs a line for each file that differs. False only if something could not be read.
static bool compare(const char *a, const char *b, comparison *all) {
    if (!hc_is_folder(a) && !hc_is_folder(b))
        return compare_files(a, b, hc_path_name(a), all);
    if (!hc_is_folder(a) || !hc_is_folder(b))
        return hc_fail("%s is a folder, but %s is not", hc_is_folder(a) ? a : b,
                       hc_is_folder(a) ? b : a);
    hc_place first, second;
    if (!hc_blocks_of(a, &first) || !hc_blocks_of(b, &second))
        return false;
    bool joins = !hc_same_place(first, second);
    if (joins)
        hc_info("The I/O blocks differ, so only layers, shared weights and the time are compared.");
    const char *const folders[] = {a, b};
    return compare_side(folders, 0, joins, all) && compare_side(folders, 1, joins, all) &&
           (all->files > 0 || hc_fail("%s and %s hold nothing to compare", a, b));
}

// The statuses are those of diff(1), so that a script can tell a difference from trouble.
static int run(int count, char **arguments) {
    comparison c = {0};
    const hc_flag flags[] = {
        {"--tolerance", .number = &c.absolute}, {"--relative", .number = &c.relative}, {NULL}};
    if (!hc_read_command_line(
            (hc_syntax){"diff", "A B [--tolerance X] [--relative X]", 2, 2, flags}, &count,
            arguments))
        return HC_MISUSE;
    if (c.absolute < 0 || c.relative < 0) {
        hc_error_set("a tolerance cannot be negative");
        return HC_MISUSE;
    }
    if (!compare(hc_path_expand(arguments[0]).text, hc_path_expand(arguments[1]).text, &c))
        return HC_MISUSE;
    const char *plural = c.files == 1 ? "" : "s";
    if (c.differing > 0) {
        hc_error_set("differences in %lld of %lld file%s", (long long)c.differing,
                     (long long)c.files, plural);
        return HC_FAILURE;
    }
    if (c.largest > 0)
        hc_info("%lld file%s within the tolerance; the largest difference is %.3g",
                (long long)c.files, plural, c.largest);
    else
        hc_info("%lld file%s with equal values", (long long)c.files, plural);
    return HC_SUCCESS;
}

const hc_subcommand hc_diff_command = {
    "diff", "compare PVP files, checkpoints or output folders, with a tolerance",
    "A B [--tolerance X] [--relative X]\n\n"
    "Compares the values and times of two PVP files, whether dense, sparse or compressed; the\n"
    "numbers of two probe files; or all such files in two checkpoints or output folders.\n"
    "Two values agree if |a - b| <= tolerance + relative * max(|a|, |b|). Both are 0 by default.\n"
    "The status is 0 if all agree, 1 if some differ, and 2 if they cannot be compared.\n\n"
    "Example: hypercol diff one-rank/Last four-ranks/Last --tolerance 1e-5",
    run};
