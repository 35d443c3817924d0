#include "app/commands.h"

#include "io/blocks.h"
#include "io/checkpoint/commit.h"
#include "io/checkpoint/inspect.h"
#include "io/json.h"
#include "library/frames/statistics.h"
#include "params/flags.h"

static void add_number(json_t *facts, const char *name, double value) {
    json_object_set_new(facts, name, hc_json_number(value));
}

static const char *kind_of(const hc_pvp_header *header) {
    static const char *const kinds[] = {[HC_PVP_BINARY] = "binary sparse layer",
                                        [HC_PVP_NONSHARED] = "non-shared weights",
                                        [HC_PVP_DENSE] = "dense layer",
                                        [HC_PVP_SHARED] = "shared weights",
                                        [HC_PVP_SPARSE] = "sparse layer"};
    return hc_holds_generators(header) ? "generator states" : kinds[header->file_type];
}

static void tell_shape(json_t *facts, hc_shape shape, bool is_patch) {
    add_number(facts, is_patch ? "nxp" : "nx", shape.nx);
    add_number(facts, is_patch ? "nyp" : "ny", shape.ny);
    add_number(facts, is_patch ? "nzp" : "nz", shape.nz);
    add_number(facts, is_patch ? "nfp" : "nf", shape.nf);
}

static bool tell_values(json_t *facts, hc_frames *frames) {
    hc_frame_statistics s;
    if (!hc_frames_measure(frames, 0, frames->count, &s))
        return false;
    add_number(facts, "min", s.min);
    add_number(facts, "max", s.max);
    add_number(facts, "mean", s.mean);
    add_number(facts, "deviation", s.deviation);
    add_number(facts, "nonzero", s.nonzero);
    add_number(facts, "not_finite", (double)s.not_finite);
    return true;
}

static bool tell_frames(json_t *facts, hc_frames *frames, bool is_quick) {
    tell_shape(facts, frames->shape, frames->holds_weights);
    if (frames->holds_weights) {
        add_number(facts, "kernels", frames->header.patches);
        add_number(facts, "arbors", frames->header.base.num_records);
        json_object_set_new(facts, "compressed",
                            json_boolean(frames->header.base.data_type == HC_PVP_BYTE));
    } else {
        add_number(facts, "batch", frames->batch);
    }
    add_number(facts, "frames", frames->count);
    double first = NAN, last = NAN;
    if (frames->count > 0 &&
        !(hc_frames_time(frames, 0, &first) && hc_frames_time(frames, frames->count - 1, &last)))
        return false;
    add_number(facts, "first_time", first);
    add_number(facts, "last_time", last);
    return is_quick || tell_values(facts, frames);
}

static bool tell_generators(json_t *facts, const char *path, const hc_pvp_header *header) {
    hc_shape shape = {.nb = 1, .nz = 1, .ny = header->ny, .nx = header->nx, .nf = header->nf};
    tell_shape(facts, shape, false);
    add_number(facts, "frames", header->nbands);
    hc_pvp_reader reader;
    bool ok = hc_pvp_open(&reader, path, HC_PVP_GENERATORS);
    hc_pvp_close(&reader);
    return ok;
}

static bool tell_file(json_t *facts, const char *path, bool is_quick) {
    hc_path first = hc_path_in_first_block(path);
    hc_pvp_header header;
    if (!hc_pvp_peek(first.text, &header))
        return false;
    json_object_set_new(facts, "kind", json_string(kind_of(&header)));
    if (hc_holds_generators(&header))
        return tell_generators(facts, first.text, &header);
    hc_frames frames;
    bool ok = hc_frames_open(&frames, path, false) && tell_frames(facts, &frames, is_quick);
    hc_frames_close(&frames);
    return ok;
}

// Without a manifest, this is all that can be checked: that a file holds what its header promises.
static bool check_entry(const char *path) {
    json_t *unused = json_object();
    bool ok = tell_file(unused, path, true);
    json_decref(unused);
    return ok;
}

// A run reads those from the first block alone, and stores a trainer's nowhere else.
static bool holds_shared_weights(const char *path) {
    hc_pvp_header header;
    return hc_pvp_peek(path, &header) && header.file_type == HC_PVP_SHARED;
}

// Lists the first block's PVP files, and checks those of all blocks if no checksums have.
static bool tell_entries(json_t *facts, const hc_checkpoint *checkpoint, hc_pool *pool) {
    hc_list names = {0};
    hc_path first = hc_block_folder(checkpoint->path.text, checkpoint->blocks, (hc_place){0});
    bool ok = hc_folder_list(first.text, pool, &names);
    int blocks = checkpoint->is_verified ? 0 : hc_place_count(checkpoint->blocks);
    json_t *entries = json_array();
    json_object_set_new(facts, "entries", entries);
    HC_EACH (const char, name, names) {
        if (!hc_has_extension(name, ".pvp"))
            continue;
        json_array_append_new(entries, hc_json_text(name));
        for (int i = 0; ok && i < blocks; i++) {
            hc_path block = hc_block_folder(checkpoint->path.text, checkpoint->blocks,
                                            hc_place_at(checkpoint->blocks, i));
            hc_path path = hc_path_join(block.text, name);
            ok = (!hc_exists(path.text) &&
                  holds_shared_weights(hc_path_join(first.text, name).text)) ||
                 check_entry(path.text);
        }
    }
    return ok;
}

static bool has_temporary(const char *path) {
    return hc_exists(hc_temporary_folder(path).text) ||
           hc_exists(hc_temporary_folder(hc_path_join(path, HC_FIRST_BLOCK_NAME).text).text);
}

static bool tell_checkpoint(json_t *facts, const char *path) {
    hc_checkpoint checkpoint;
    HC_SCOPED(hc_pool) pool = {0};
    json_object_set_new(facts, "kind", json_string("checkpoint"));
    bool ok = hc_verify_checkpoint(path, &checkpoint);
    if (ok) {
        add_number(facts, "time", checkpoint.time);
        add_number(facts, "step", (double)checkpoint.step);
        add_number(facts, "block_columns", checkpoint.blocks.x);
        add_number(facts, "block_rows", checkpoint.blocks.y);
        if (checkpoint.blocks.z > 1)
            add_number(facts, "block_planes", checkpoint.blocks.z);
        add_number(facts, "block_batch", checkpoint.blocks.b);
        json_object_set_new(facts, "checksums",
                            json_string(checkpoint.is_verified ? "verified" : "absent"));
        ok = tell_entries(facts, &checkpoint, &pool);
    }
    return ok || hc_fail_in("%s is not a sound checkpoint%s: ", path,
                            has_temporary(path)
                                ? " as it stands (one is being written there, or was when "
                                  "a run was killed; -r finishes or discards that)"
                                : "");
}

static void print_value(const json_t *value) {
    if (json_is_string(value))
        fputs(json_string_value(value), stdout);
    else if (json_is_integer(value))
        printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        printf("%.8g", json_real_value(value));
    else if (!json_is_array(value))
        fputs(json_is_null(value) ? "none" : json_is_true(value) ? "yes" : "no", stdout);
    for (size_t i = 0; i < json_array_size(value); i++)
        printf("%s%s", i > 0 ? ", " : "", json_string_value(json_array_get(value, i)));
}

static void print_lines(json_t *facts) {
    const char *name;
    json_t *value;
    json_object_foreach(facts, name, value) {
        printf("%-14s", name);
        print_value(value);
        putchar('\n');
    }
}

static int run(int count, char **arguments) {
    bool is_json = false, is_quick = false;
    const hc_flag flags[] = {
        {"--json", .is_set = &is_json}, {"--quick", .is_set = &is_quick}, {NULL}};
    if (!hc_read_command_line((hc_syntax){"info", "FILE.pvp|CHECKPOINT [--json]", 1, 1, flags},
                              &count, arguments))
        return HC_MISUSE;
    hc_path path = hc_path_expand(arguments[0]);
    json_t *facts = json_pack("{so}", "path", hc_json_text(path.text));
    bool ok = hc_is_folder(path.text) ? tell_checkpoint(facts, path.text)
                                      : tell_file(facts, path.text, is_quick);
    if (ok && is_json) {
        json_dumpf(facts, stdout, JSON_INDENT(2));
        putchar('\n');
    } else if (ok) {
        print_lines(facts);
    }
    json_decref(facts);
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
