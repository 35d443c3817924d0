#include "app/encode/latest.h"

#include "base/log.h"
#include "base/text.h"
#include "io/checkpoint/directory.h"
#include "io/checkpoint/manifest.h"
#include "io/output/printed.h"
#include "library/frames/frames.h"
#include "library/types.h"

#include <string.h>

static bool has_file(const char *folder, const char *name) {
    return hc_exists(hc_path_in_first_block(hc_path_join(folder, name).text).text);
}

static bool find_sound(const char *path, hc_checkpoint *checkpoint) {
    if (hc_verify_checkpoint(path, checkpoint))
        return true;
    hc_warn("passing over the checkpoint %s: %s", path, hc_error_message());
    hc_error_clear();
    return false;
}

static bool find_numbered(const char *folder, hc_checkpoint *checkpoint) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_list names = {0};
    hc_list_numbered_checkpoints(folder, &pool, &names);
    for (int i = names.count - 1; i >= 0; i--)
        if (find_sound(hc_path_join(folder, names.items[i]).text, checkpoint))
            return true;
    return false;
}

hc_path hc_find_run(const char *folder) {
    hc_path output = hc_path_join(folder, "output");
    hc_checkpoint checkpoint;
    if (hc_find_printed_params(folder).text[0] != '\0')
        return hc_path_format("%s", folder);
    if (find_numbered(folder, &checkpoint) &&
        hc_find_printed_params(checkpoint.path.text).text[0] != '\0')
        return checkpoint.path;
    return hc_find_printed_params(output.text).text[0] != '\0' ? output : (hc_path){""};
}

bool hc_is_checkpoint(const char *folder) {
    return has_file(folder, HC_TIME_NAME) || has_file(folder, HC_MANIFEST_NAME);
}

// The params name folders as the run saw them from its own working directory, and its output may
// have been moved since.
static hc_path locate(const char *named, const char *output_path, const char *folder) {
    hc_path path = hc_path_plain(hc_path_expand(named).text);
    hc_path output = hc_path_plain(hc_path_expand(output_path).text);
    hc_path here = hc_path_plain(hc_absolute(folder).text);
    size_t length = strlen(output.text);
    if (hc_starts_with(hc_path_format("%s/", path.text).text,
                       hc_path_format("%s/", output.text).text))
        return hc_path_format("%s%s", folder, path.text + length);
    if (strcmp(output.text, ".") == 0)
        return hc_path_join(folder, path.text);
    bool tells_origin = hc_ends_with(here.text, hc_path_format("/%s", output.text).text);
    if (tells_origin)
        here.text[strlen(here.text) - length] = '\0';
    return hc_path_join(tells_origin ? here.text : "", path.text);
}

// Two runs may have been given the same checkpoint directory outside their output.
static bool is_of_run(const hc_checkpoint *checkpoint, const hc_column *run, const char *folder) {
    if (hc_is_within(checkpoint->path.text, folder))
        return true;
    hc_path printed = hc_find_printed_params(checkpoint->path.text);
    hc_column *writer = hc_read_printed_params(printed.text, hc_built_in_types());
    bool is_same = writer && strcmp(hc_path_plain(writer->output_path).text,
                                    hc_path_plain(run->output_path).text) == 0;
    hc_column_free(writer);
    hc_error_clear();
    if (!is_same)
        hc_warn("passing over the checkpoint %s, which another run has written",
                checkpoint->path.text);
    return is_same;
}

static bool find_checkpoint(const char *folder, const hc_column *run, hc_checkpoint *checkpoint) {
    const hc_checkpoint_settings *settings = &run->checkpoints;
    const char *named = settings->periodic ? settings->folder : settings->last_folder;
    if (hc_is_empty(named))
        return false;
    hc_path path = locate(named, run->output_path, folder);
    if (!hc_is_folder(path.text))
        path = hc_path_join(folder, hc_path_name(path.text));
    if (settings->periodic && !hc_is_folder(path.text))
        hc_warn("the run's checkpointWriteDir, %s, is not to be found; if it has newer weights "
                "than the output, name it in that one's place",
                named);
    if (settings->periodic)
        return find_numbered(path.text, checkpoint) && is_of_run(checkpoint, run, folder);
    // A run whose lastCheckpointDir would hold its output uses a folder within.
    if (!has_file(path.text, HC_TIME_NAME))
        path = hc_path_join(path.text, "Last");
    return has_file(path.text, HC_TIME_NAME) && find_sound(path.text, checkpoint) &&
           is_of_run(checkpoint, run, folder);
}

bool hc_find_checkpoint_of(const char *folder, const hc_column *run, hc_checkpoint *checkpoint) {
    return hc_is_checkpoint(folder) ? hc_verify_checkpoint(folder, checkpoint) ||
                                          hc_fail_in("the checkpoint %s: ", folder)
                                    : find_checkpoint(folder, run, checkpoint);
}

static void offer_checkpoint(const hc_checkpoint *checkpoint, const hc_conn *conn,
                             hc_stored_weights *latest) {
    hc_path name = hc_path_format("%s_W.pvp", conn->object.name);
    if (has_file(checkpoint->path.text, name.text))
        *latest =
            (hc_stored_weights){hc_path_join(checkpoint->path.text, name.text), checkpoint->time};
}

// Output may be compressed, so a checkpoint of the same time is preferred.
static bool offer_output(const char *folder, const hc_conn *conn, hc_stored_weights *latest) {
    hc_path name = hc_path_format("%s.pvp", conn->object.name);
    if (conn->output.step < 0 || !has_file(folder, name.text))
        return true;
    hc_stored_weights written = {hc_path_join(folder, name.text), -INFINITY};
    hc_frames frames;
    bool ok = hc_frames_open(&frames, written.file.text, true) &&
              (frames.count == 0 || hc_frames_time(&frames, frames.count - 1, &written.time));
    hc_frames_close(&frames);
    if (ok && written.time > latest->time)
        *latest = written;
    return ok;
}

bool hc_find_latest_weights(const char *folder, const hc_conn *conn, hc_stored_weights *latest) {
    hc_checkpoint checkpoint;
    *latest = (hc_stored_weights){.time = -INFINITY};
    if (hc_find_checkpoint_of(folder, conn->object.column, &checkpoint))
        offer_checkpoint(&checkpoint, conn, latest);
    // A checkpoint directory that cannot be listed may hold newer weights than the output.
    return !hc_error_pending() &&
           (hc_is_checkpoint(folder) || offer_output(folder, conn, latest)) &&
           (latest->file.text[0] != '\0' ||
            hc_fail("%s has stored no weights of %s; name a checkpoint that has them, or their "
                    "PVP or .npy file",
                    folder, conn->object.name));
}
