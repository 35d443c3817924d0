#include "tests/fuzz/fuzz.h"

#include "base/error.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static hc_system_calls real;

fuzz_target *fuzz_find_target(const char *name) {
    static const struct {
        const char *name;
        fuzz_target *target;
    } all[] = {{"params", fuzz_params},     {"config", fuzz_config}, {"list", fuzz_list},
               {"manifest", fuzz_manifest}, {"pvp", fuzz_pvp},       {"npy", fuzz_npy},
               {"tfrecord", fuzz_tfrecord}, {"image", fuzz_image},   {"column", fuzz_column},
               {"npz", fuzz_npz},           {"nifti", fuzz_nifti},   {"csv", fuzz_csv}};
    for (int i = 0; i < HC_COUNT(all); i++)
        if (strcmp(all[i].name, name) == 0)
            return all[i].target;
    return NULL;
}

static void require(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "%s: %s\n", what, hc_error_message());
        abort();
    }
}

bool fuzz_check(bool ok) {
    require(ok != hc_error_pending(), ok ? "a success left a message" : "a failure left none");
    hc_error_clear();
    return ok;
}

const char *fuzz_save(const char *name, fuzz_input content) {
    require(hc_file_write_all(name, content.bytes, content.size), "no scratch file");
    return name;
}

// The scratch folder is the working folder, and holds no links.
static bool is_allowed(const char *path) {
    errno = EACCES;
    return path[0] != '/' && !strstr(path, "..");
}

static int confined_open(const char *path, int flags) {
    return is_allowed(path) ? real.open(path, flags) : -1;
}

static int confined_rename(const char *from, const char *to) {
    return is_allowed(from) && is_allowed(to) ? real.rename(from, to) : -1;
}

static int confined_remove(const char *path) {
    return is_allowed(path) ? real.remove(path) : -1;
}

static int confined_mkdir(const char *path, mode_t mode) {
    return is_allowed(path) ? real.mkdir(path, mode) : -1;
}

static int skip_sync(int descriptor) {
    (void)descriptor;
    return 0;
}

static void confine(void) {
    real = hc_system;
    hc_system.open = confined_open;
    hc_system.rename = confined_rename;
    hc_system.remove = confined_remove;
    hc_system.mkdir = confined_mkdir;
    hc_system.fsync = skip_sync;
}

void fuzz_run(fuzz_target *target, fuzz_input input) {
    const char *temporary = getenv("TMPDIR");
    hc_path home = hc_absolute(".");
    hc_path scratch = hc_absolute(hc_is_empty(temporary) ? "/tmp" : temporary);
    scratch = hc_path_join(scratch.text, "hypercol-fuzz-XXXXXX");
    require(mkdtemp(scratch.text) && hc_folder_enter(scratch.text), "no scratch folder");
    hc_log_set_speaker(false);
    confine();
    target(input);
    hc_system = real;
    hc_log_close();
    require(hc_folder_enter(home.text) && hc_remove_tree(scratch.text), "cannot tidy up");
}
