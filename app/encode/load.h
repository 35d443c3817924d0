// Loads a dictionary from a run's folder, a checkpoint, a PVP file or a .npy file.
#ifndef HC_APP_ENCODE_LOAD_H
#define HC_APP_ENCODE_LOAD_H

#include "base/path.h"
#include "library/encoder/dictionary.h"

// The caller sets `pool`, which gets the atoms.
typedef struct {
    hc_dictionary dictionary; // its lambda is 0 if the source does not tell
    bool takes_volumes;
    hc_path file; // that holds the atoms
    hc_pool *pool;
} hc_loaded_dictionary;

// Takes the newest atoms of a run or a checkpoint, and the settings from its printed params. The
// `choice` names a code's layer or its connection, and may be NULL if there is only one.
bool hc_load_run_dictionary(const char *folder, const char *choice, hc_loaded_dictionary *loaded);

// Takes the atoms of a file alone, which have no stride yet unless they are a plain matrix.
bool hc_load_atoms(const char *path, hc_loaded_dictionary *loaded);

#endif
