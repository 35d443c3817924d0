#include "app/commands.h"

#include "base/error.h"
#include "base/log.h"
#include "io/stage/stage.h"
#include "params/flags.h"

static bool list_source(hc_catalogue *catalogue, const char *source) {
    hc_file_stamp stamp;
    if (hc_stamp_of(source, &stamp))
        return hc_catalogue_add(catalogue, hc_path_name(source), stamp);
    if (!hc_is_folder(source))
        return hc_fail("there is no file or folder %s to stage", source);
    HC_SCOPED(hc_pool) pool = {0};
    hc_list names = {0};
    bool ok = hc_folder_list_files(source, &pool, &names) &&
              (names.count > 0 || hc_fail("%s holds no files to stage", source));
    HC_EACH (const char, name, names) {
        hc_path path = hc_path_join(source, name);
        ok = ok &&
             (hc_stamp_of(path.text, &stamp) ||
              hc_fail("cannot stage %s: it is neither a file nor a link to one", path.text)) &&
             hc_catalogue_add(catalogue, name, stamp);
    }
    return ok;
}

// The next call would copy the copies.
static bool check_apart(const char *source, hc_path folder) {
    hc_path existing = folder;
    while (!hc_exists(existing.text))
        existing = hc_path_parent(existing.text);
    return !hc_is_within(existing.text, source) ||
           hc_fail("DEST, %s, lies in SOURCE; name a folder on each node's own disk", folder.text);
}

static bool stage(const hc_disks *disks, const char *source, int shards) {
    hc_comm world = disks->world;
    HC_SCOPED(hc_catalogue) catalogue = {0};
    if (world.rank == 0)
        catalogue.root =
            hc_is_folder(source) ? hc_path_format("%s", source) : hc_path_parent(source);
    hc_broadcast(world, &catalogue.root, sizeof catalogue.root);
    if (!hc_agree(world, world.rank > 0 || (list_source(&catalogue, source) &&
                                            check_apart(source, disks->folder))) ||
        !hc_catalogue_share(world, &catalogue))
        return false;
    hc_catalogue_close(&catalogue);
    hc_catalogue_want_shard(&catalogue, disks->index % shards, shards);
    if (shards > 1)
        hc_info("Each node gets one of %d shards. A run with --shards shuffles within them, so "
                "its order of samples depends on the layout.",
                shards);
    return hc_stage(disks, &catalogue);
}

static int run(hc_comm world, int count, char **arguments) {
    int shards = 1;
    const hc_flag flags[] = {{"--shards", .integer = &shards}, {NULL}};
    if (!hc_read_command_line((hc_syntax){"stage", "SOURCE DEST", 2, 2, flags}, &count, arguments))
        return HC_MISUSE;
    HC_SCOPED(hc_disks) disks;
    int status = HC_MISUSE;
    bool has_disks = hc_find_disks(world, arguments[1], &disks);
    if (has_disks && (shards < 1 || shards > disks.count))
        hc_error_set("--shards is %d, but takes a number from 1 to that of the nodes, %d", shards,
                     disks.count);
    else if (has_disks)
        status = stage(&disks, hc_absolute(arguments[0]).text, shards) ? HC_SUCCESS : HC_FAILURE;
    return status;
}

const hc_subcommand hc_stage_command = {
    "stage", "copy a data set to each node's own disk, under mpiexec",
    "SOURCE DEST [--shards N]\n\n"
    "Copies the file SOURCE, or all that is in the folder SOURCE, into the folder DEST on every\n"
    "node. Each file is read once, travels by MPI as it is, and gets its name only after its\n"
    "checksum is verified. Copies that have the size and time of their source are skipped.\n"
    "In DEST, %n stands for the node's number.\n\n"
    "  --shards N   node k gets only part k mod N of each folder's files\n\n"
    "Example: mpiexec --map-by ppr:1:node hypercol stage /shared/universes /local/universes",
    .run_together = run};
