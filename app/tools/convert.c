#include "app/commands.h"

#include "app/convert/convert.h"
#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "params/flags.h"

#include <string.h>

typedef bool converter(const hc_conversion *job);

static converter *choose_converter(const char *source, const char *target) {
    if (hc_has_extension(source, ".pvp"))
        return hc_has_extension(target, ".npy")   ? hc_pvp_to_npy
               : hc_has_extension(target, ".png") ? hc_pvp_to_png
                                                  : NULL;
    if (hc_has_extension(source, ".npy"))
        return hc_has_extension(target, ".pvp") ? hc_npy_to_pvp : NULL;
    return hc_has_extension(target, ".csv") ? hc_table_to_csv : NULL;
}

static bool parse_bound(const char *text, int64_t *bound) {
    return text[0] == '\0' || hc_parse_integer(text, 10, bound);
}

static bool parse_span(const char *text, hc_frame_range *span) {
    const char *colon = strchr(text, ':');
    bool ok =
        parse_bound(hc_path_format("%.*s", (int)strcspn(text, ":"), text).text, &span->first) &&
        (!colon || parse_bound(colon + 1, &span->end));
    if (ok && !colon && span->first != -1 && span->first < INT64_MAX)
        span->end = span->first + 1;
    return ok || hc_fail("--frames is \"%s\", but takes N or FIRST:END, such as 0:10 or -4:", text);
}

static bool check_job(const hc_conversion *job, converter *convert) {
    int choices = job->as_weights + (job->as_sparse || job->batch != 1) + (job->like != NULL);
    if (!convert)
        return hc_fail("cannot convert %s to %s; the ways are .pvp to .npy or .png, .npy to .pvp, "
                       "and a probe's file to .csv",
                       job->source, job->target);
    if (choices > 0 && convert != hc_npy_to_pvp)
        return hc_fail("--weights, --sparse, --batch and --like are for .npy to .pvp");
    if (choices > 1)
        return hc_fail("--weights and --like each go alone; --sparse and --batch are for layers");
    return job->batch > 0 || hc_fail("--batch is %d, but must be at least 1", job->batch);
}

static int run(int count, char **arguments) {
    hc_conversion job = {.frames = {0, INT64_MAX}, .batch = 1};
    const char *frames = ":";
    bool overwrites = false;
    const hc_flag flags[] = {{"--frames", .text = &frames},
                             {"--weights", .is_set = &job.as_weights},
                             {"--sparse", .is_set = &job.as_sparse},
                             {"--batch", .integer = &job.batch},
                             {"--like", .text = &job.like},
                             {"--force", .is_set = &overwrites},
                             {NULL}};
    if (!hc_read_command_line((hc_syntax){"convert", "IN OUT [flags]", 2, 2, flags}, &count,
                              arguments))
        return HC_MISUSE;
    hc_path source = hc_path_expand(arguments[0]), target = hc_path_expand(arguments[1]);
    job.source = source.text;
    job.target = target.text;
    converter *convert = choose_converter(job.source, job.target);
    if (!parse_span(frames, &job.frames) || !check_job(&job, convert))
        return HC_MISUSE;
    bool writes_one_file = convert != hc_pvp_to_png;
    bool ok = (!writes_one_file || overwrites || !hc_exists(job.target) ||
               hc_fail("%s exists already; --force replaces it", job.target)) &&
              convert(&job);
    if (ok && writes_one_file)
        hc_info("%s", job.target);
    return ok ? HC_SUCCESS : HC_FAILURE;
}

const hc_subcommand hc_convert_command = {
    "convert", "between PVP and .npy, layers to PNG frames, probe files to CSV",
    "IN OUT [flags]\n\n"
    "The endings choose the way:\n"
    "  .pvp to .npy   a layer as (frames, [nz,] ny, nx, nf); weights as\n"
    "                 (frames, arbors, kernels, [nzp,] nyp, nxp, nfp)\n"
    "  .npy to .pvp   the same shapes; also (frames, ny, nx) and (frames, nf)\n"
    "  .pvp to .png   OUT-000000.png and so on, one for each frame of a layer\n"
    "  any to .csv    a probe's file, with a header\n\n"
    "  --frames A:B   frames or rows from A up to, but not including, B; either may be left\n"
    "                 out, and negative ones count from the end\n"
    "  --force        replace OUT\n"
    "For .npy to .pvp:\n"
    "  --sparse       write a sparse layer\n"
    "  --batch N      frames that share a time (default 1); the times are 0, 1, 2, ...\n"
    "  --weights      take (kernels, [nzp,] nyp, nxp, nfp) as shared weights\n"
    "  --like FILE    take the kind, header and times from that PVP file\n\n"
    "Example: hypercol convert output/V1.pvp v1.npy --frames -32:",
    run};
