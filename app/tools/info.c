#include "app/tools/tools.h"

#include "app/plot/markup.h"
#include "app/tools/facts.h"
#include "app/tools/flags.h"
#include "app/tools/statistics.h"
#include "io/blocks.h"
#include "io/checkpoint/commit.h"
#include "io/checkpoint/inspect.h"

static const char *kind_of(const hc_pvp_header *header) {
    static const char *const kinds[] = {[HC_PVP_BINARY] = "binary sparse layer",
                                        [HC_PVP_NONSHARED] = "non-shared weights",
                                        [HC_PVP_DENSE] = "dense layer",
                                        [HC_PVP_SHARED] = "shared weights",
                                        [HC_PVP_SPARSE] = "sparse layer"};
    return hc_holds_generators(header) ? "generator states" : kinds[header->file_type];
}

static void tell_shape(hc_facts *facts, hc_shape shape, bool is_patch) {
    hc_fact_number(facts, is_patch ? "nxp" : "nx", shape.nx);
    hc_fact_number(facts, is_patch ? "nyp" : "ny", shape.ny);
    hc_fact_number(facts, is_patch ? "nzp" : "nz", shape.nz);
    hc_fact_number(facts, is_patch ? "nfp" : "nf", shape.nf);
}

static bool tell_values(hc_facts *facts, hc_frames *frames) {
    hc_frame_statistics s;
    if (!hc_frames_measure(frames, 0, frames->count, &s))
        return false;
    hc_fact_number(facts, "min", s.min);
    hc_fact_number(facts, "max", s.max);
    hc_fact_number(facts, "mean", s.mean);
    hc_fact_number(facts, "deviation", s.deviation);
    hc_fact_number(facts, "nonzero", s.nonzero);
    hc_fact_number(facts, "not_finite", (double)s.not_finite);
    return true;
}

static bool tell_frames(hc_facts *facts, hc_frames *frames, bool is_quick) {
    tell_shape(facts, frames->shape, frames->holds_weights);
    if (frames->holds_weights) {
        hc_fact_number(facts, "kernels", frames->header.patches);
        hc_fact_number(facts, "arbors", frames->header.base.num_records);
        hc_fact_flag(facts, "compressed", frames->header.base.data_type == HC_PVP_BYTE);
    } else {
        hc_fact_number(facts, "batch", frames->batch);
    }
    hc_fact_number(facts, "frames", frames->count);
    double first = NAN, last = NAN;
    if (frames->count > 0 &&
        !(hc_frames_time(frames, 0, &first) && hc_frames_time(frames, frames->count - 1, &last)))
        return false;
    hc_fact_number(facts, "first_time", first);
    hc_fact_number(facts, "last_time", last);
    return is_quick || tell_values(facts, frames);
}

static bool tell_generators(hc_facts *facts, const char *path, const hc_pvp_header *header) {
    hc_shape shape = {.nb = 1, .nz = 1, .ny = header->ny, .nx = header->nx, .nf = header->nf};
    tell_shape(facts, shape, false);
    hc_fact_number(facts, "frames", header->nbands);
    hc_pvp_reader reader;
    bool ok = hc_pvp_open_generators(&reader, path);
    hc_pvp_close(&reader);
    return ok;
}

static bool tell_file(hc_facts *facts, const char *path, bool is_quick) {
    hc_path first = hc_path_in_first_block(path);
    hc_pvp_header header;
    if (!hc_pvp_peek(first.text, &header))
        return false;
    hc_fact_text(facts, "kind", kind_of(&header));
    if (hc_holds_generators(&header))
        return tell_generators(facts, first.text, &header);
    hc_frames frames;
    bool ok = hc_frames_open(&frames, path, false) && tell_frames(facts, &frames, is_quick);
    hc_frames_close(&frames);
    return ok;
}

// Without a manifest, this is all that can be checked: that a file holds what its header promises.
static bool check_entry(const char *path) {
    hc_facts unused = {0};
    bool ok = tell_file(&unused, path, true);
    hc_buffer_free(&unused.text);
    return ok;
}

// Lists the first block's PVP files, and checks those of all blocks.
static bool tell_entries(hc_facts *facts, const hc_checkpoint *checkpoint, hc_pool *pool) {
    hc_list names = {0};
    hc_path first = hc_block_folder(checkpoint->path.text, checkpoint->blocks, (hc_place){0, 0, 0});
    bool ok = hc_folder_list(first.text, pool, &names);
    int listed = 0;
    hc_fact_begin(facts, "entries");
    hc_buffer_format(&facts->text, "%s", facts->is_json ? "[" : "");
    HC_EACH (const char, name, names) {
        if (!hc_has_extension(name, ".pvp"))
            continue;
        hc_buffer_format(&facts->text, "%s", listed++ ? ", " : "");
        if (facts->is_json)
            hc_json_string(&facts->text, name);
        else
            hc_buffer_format(&facts->text, "%s", name);
        for (int i = 0; ok && i < hc_place_count(checkpoint->blocks); i++) {
            hc_path block = hc_block_folder(checkpoint->path.text, checkpoint->blocks,
                                            hc_place_at(checkpoint->blocks, i));
            ok = check_entry(hc_path_join(block.text, name).text);
        }
    }
    hc_buffer_format(&facts->text, "%s", facts->is_json ? "]" : "");
    return ok;
}

static bool has_draft(const char *path) {
    return hc_exists(hc_draft_folder(path).text) ||
           hc_exists(hc_draft_folder(hc_path_join(path, HC_FIRST_BLOCK_NAME).text).text);
}

static bool tell_checkpoint(hc_facts *facts, const char *path) {
    hc_checkpoint checkpoint;
    hc_pool pool = {0};
    hc_fact_text(facts, "kind", "checkpoint");
    bool ok = hc_verify_checkpoint(path, &checkpoint);
    if (ok) {
        hc_fact_number(facts, "time", checkpoint.time);
        hc_fact_number(facts, "step", (double)checkpoint.step);
        hc_fact_number(facts, "block_columns", checkpoint.blocks.x);
        hc_fact_number(facts, "block_rows", checkpoint.blocks.y);
        hc_fact_number(facts, "block_batch", checkpoint.blocks.b);
        hc_fact_text(facts, "checksums", checkpoint.is_verified ? "verified" : "absent");
        ok = tell_entries(facts, &checkpoint, &pool);
    }
    hc_pool_free(&pool);
    if (!ok)
        hc_error_prefix("%s is not a sound checkpoint%s: ", path,
                        has_draft(path) ? " as it stands (one is being written there, or was when "
                                          "a run was killed; -r finishes or discards that)"
                                        : "");
    return ok;
}

static int run(int count, char **arguments) {
    hc_facts facts = {0};
    bool is_quick = false;
    const hc_flag flags[] = {
        {"--json", .is_set = &facts.is_json}, {"--quick", .is_set = &is_quick}, {NULL}};
    if (!hc_read_command_line((hc_syntax){"info", "FILE.pvp|CHECKPOINT [--json]", 1, 1, flags},
                              &count, arguments))
        return HC_MISUSE;
    hc_path path = hc_path_expand(arguments[0]);
    hc_fact_text(&facts, "path", path.text);
    bool ok = hc_is_folder(path.text) ? tell_checkpoint(&facts, path.text)
                                      : tell_file(&facts, path.text, is_quick);
    hc_facts_end(&facts);
    ok = ok && !hc_error_pending();
    if (ok)
        fputs(facts.text.data, stdout);
    hc_buffer_free(&facts.text);
    return ok ? HC_SUCCESS : HC_FAILURE;
}

const hc_subcommand hc_info_command = {
    "info", "say what a PVP file holds, or verify a checkpoint",
    "FILE.pvp|CHECKPOINT [--json] [--quick]\n\n"
    "Prints a PVP file's kind, shape and times, and the statistics of its values. Of a checkpoint\n"
    "it verifies every block and checksum, and ends with status 1 if one is damaged or missing.\n"
    "It changes nothing.\n\n"
    "  --json    print one JSON object\n"
    "  --quick   leave out a PVP file's statistics, for which all of it is read\n\n"
    "Example: hypercol info output/V1.pvp --json",
    run};
