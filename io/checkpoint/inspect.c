#include "io/checkpoint/inspect.h"

#include "base/file.h"
#include "base/text.h"
#include "io/blocks.h"
#include "io/checkpoint/commit.h"

// What must be the same in all blocks.
typedef struct {
    int64_t id; // 0 without a manifest
    hc_place blocks;
    double time;
    int64_t step;
} version;

typedef struct {
    const hc_column *column;
    const char *path;
    version wanted;
    bool lacks_wanted, lacks_manifest, is_overwritten;
} inspection;

typedef bool block_task(inspection *in, const char *folder, int block);

// The roots share the writer's blocks out in turn. Collective.
static bool for_each_block(inspection *in, block_task *task) {
    const hc_grid *grid = &in->column->grid;
    hc_place blocks = in->wanted.blocks;
    bool ok = true;
    int block = hc_place_index(grid->blocks, grid->block_at);
    for (; ok && hc_is_block_root(grid) && block < hc_place_count(blocks);
         block += hc_place_count(grid->blocks))
        ok = task(in, hc_block_folder(in->path, blocks, hc_place_at(blocks, block)).text, block);
    return hc_agree(grid->all, ok);
}

static bool read_version(const char *folder, version *found) {
    HC_SCOPED(hc_manifest) manifest;
    bool ok = hc_manifest_read_if_sound(&manifest, folder);
    *found = (version){.id = manifest.id, .blocks = manifest.blocks};
    return ok;
}

static bool look_for_wanted(inspection *in, const char *folder, int block) {
    (void)block;
    version temporary, installed;
    if (!read_version(hc_temporary_folder(folder).text, &temporary) ||
        !read_version(folder, &installed))
        return false;
    in->lacks_wanted |= temporary.id != in->wanted.id && installed.id != in->wanted.id;
    return true;
}

static bool install_wanted(inspection *in, const char *folder, int block) {
    HC_SCOPED(hc_manifest) temporary;
    return hc_manifest_read_if_sound(&temporary, hc_temporary_folder(folder).text) &&
           (temporary.id != in->wanted.id || temporary.block != block ||
            hc_temporary_install(in->path, &temporary));
}

// The first block's temporary folder is the newest version there can be, and counts if all blocks
// have it. Otherwise the first block's installed version is the one, wherever the others keep
// theirs.
static bool finish_commit(inspection *in) {
    static const char *const places[] = {
        HC_TEMPORARY_NAME, (HC_FIRST_BLOCK_NAME "/" HC_TEMPORARY_NAME), "", HC_FIRST_BLOCK_NAME};
    hc_comm all = in->column->grid.all;
    for (int i = 0; i < HC_COUNT(places); i++) {
        if (!hc_agree(all, all.rank > 0 ||
                               read_version(hc_path_join(in->path, places[i]).text, &in->wanted)))
            return false;
        hc_broadcast(all, &in->wanted, sizeof in->wanted);
        if (in->wanted.id == 0)
            continue;
        in->lacks_wanted = false;
        if (hc_ends_with(places[i], HC_TEMPORARY_NAME) && !for_each_block(in, look_for_wanted))
            return false;
        if (!hc_any(all, in->lacks_wanted))
            return for_each_block(in, install_wanted);
    }
    in->wanted.id = 0;
    return true;
}

// Without a manifest the names of the subfolders tell, on whichever disks they are.
static bool find_blocks(inspection *in) {
    const hc_grid *grid = &in->column->grid;
    hc_place seen = HC_ONE_PART;
    bool ok = !hc_is_block_root(grid) || hc_exists(hc_path_join(in->path, HC_TIME_NAME).text) ||
              hc_find_blocks(in->path, &seen);
    int64_t counts[] = {hc_max(1, seen.x), hc_max(1, seen.y), hc_max(1, seen.z), hc_max(1, seen.b)};
    hc_max_integers(grid->all, counts, HC_COUNT(counts));
    in->wanted.blocks = (hc_place){(int)counts[0], (int)counts[1], (int)counts[2], (int)counts[3]};
    return hc_agree(grid->all,
                    ok && (hc_product(counts[0] * counts[1], counts[2] * counts[3]) <= INT32_MAX ||
                           hc_fail("%s has absurdly many blocks", in->path)));
}

static bool read_time(const char *folder, version *found) {
    hc_path path = hc_path_join(folder, HC_TIME_NAME);
    if (!hc_is_folder(folder))
        return hc_fail("there is no folder %s", folder);
    if (!hc_exists(path.text))
        return hc_fail("it is incomplete: %s is missing", path.text);
    hc_file file;
    bool ok = hc_file_open(&file, path.text, HC_FILE_READ) &&
              hc_file_read(&file, 0, &found->time, sizeof found->time) &&
              hc_file_read(&file, sizeof found->time, &found->step, sizeof found->step) &&
              ((isfinite(found->time) && found->time >= 0 && found->step >= 0) ||
               hc_fail("%s is damaged: it gives no valid time", path.text));
    return hc_file_close(&file) && ok;
}

// PetaVision writes over a checkpoint in place, and leaves the old manifest lying there.
static bool petavision_wrote_last(const hc_column *column, const char *folder) {
    hc_path path = hc_path_join(folder, hc_path_name(column->params_name));
    HC_SCOPED(hc_buffer) text = {0};
    return hc_exists(path.text) && hc_file_read_all(path.text, &text) &&
           hc_starts_with(text.data, "// PetaVision");
}

static bool verify_files(inspection *in, const char *folder, int block) {
    HC_SCOPED(hc_manifest) manifest;
    if (!hc_manifest_read(&manifest, folder))
        return false;
    bool is_stale = manifest.id != 0 && petavision_wrote_last(in->column, folder);
    in->is_overwritten |= is_stale;
    in->lacks_manifest |= is_stale || manifest.id == 0;
    if (is_stale || manifest.id == 0)
        return true;
    return ((manifest.block == block && (in->wanted.id == 0 || manifest.id == in->wanted.id)) ||
            hc_fail("%s belongs to another checkpoint or block than its name says", folder)) &&
           hc_manifest_verify(&manifest, folder);
}

static bool verify_block(inspection *in, const char *folder, int block) {
    version other;
    return read_time(folder, block == 0 ? &in->wanted : &other) && verify_files(in, folder, block);
}

static bool compare_time(inspection *in, const char *folder, int block) {
    (void)block;
    version found;
    return read_time(folder, &found) &&
           (found.step == in->wanted.step ||
            hc_fail("%s/" HC_TIME_NAME " is at step %lld, but the first block is at step %lld",
                    folder, (long long)found.step, (long long)in->wanted.step));
}

static bool verify(inspection *in, hc_checkpoint *checkpoint) {
    hc_comm all = in->column->grid.all;
    if ((in->wanted.id == 0 && !find_blocks(in)) || !for_each_block(in, verify_block))
        return false;
    hc_broadcast(all, &in->wanted, sizeof in->wanted);
    checkpoint->blocks = in->wanted.blocks;
    checkpoint->time = in->wanted.time;
    checkpoint->step = in->wanted.step;
    checkpoint->is_verified = !hc_any(all, in->lacks_manifest);
    checkpoint->is_overwritten = hc_any(all, in->is_overwritten);
    return for_each_block(in, compare_time);
}

bool hc_inspect_checkpoint(const hc_column *column, const char *path, hc_checkpoint *checkpoint) {
    *checkpoint = (hc_checkpoint){.path = hc_path_expand(path)};
    inspection in = {.column = column, .path = checkpoint->path.text};
    return finish_commit(&in) && verify(&in, checkpoint);
}

bool hc_verify_checkpoint(const char *path, hc_checkpoint *checkpoint) {
    hc_place one = HC_ONE_PART;
    hc_column alone = {.params_name = "pv.params",
                       .grid = hc_grid_create(hc_comm_serial(), one, one)};
    *checkpoint = (hc_checkpoint){.path = hc_path_expand(path)};
    inspection in = {.column = &alone, .path = checkpoint->path.text};
    return read_version(in.path, &in.wanted) &&
           (in.wanted.id != 0 ||
            read_version(hc_path_join(in.path, HC_FIRST_BLOCK_NAME).text, &in.wanted)) &&
           verify(&in, checkpoint);
}
