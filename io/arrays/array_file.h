// One array of numbers in a file, whatever the container: .npy, .npz, NIfTI or HDF5.
#ifndef HC_IO_ARRAYS_ARRAY_FILE_H
#define HC_IO_ARRAYS_ARRAY_FILE_H

#include "io/npy.h"

typedef struct hc_array_file {
    hc_npy_reader stored;    // has the file, shape and type of every container
    char key[256];           // for messages: the array's name, in a container that has names
    bool is_volume;          // the format fixes its axes as feature, z, y, x
    double slope, intercept; // a value is number * slope + intercept, unless the slope is 0

    // Set by a container whose values do not lie side by side in the file.
    bool (*read)(struct hc_array_file *array, const hc_slab *slab, char *bytes);
    void (*close)(struct hc_array_file *array);
    int64_t handle;
} hc_array_file;

// Opens into an array that is all zeros. Without a key, the file must hold just one array. Close it
// even if this fails.
typedef bool hc_array_opener(hc_array_file *array, const char *path, const char *key);

// Reads it in C order, and in this machine's byte order.
bool hc_array_read(hc_array_file *array, const hc_slab *slab, char *bytes);
// Leaves it all zeros.
void hc_array_close(hc_array_file *array);
// The file, and the array's name if it has one.
hc_path hc_array_name(const hc_array_file *array);

// Offer the names in a container, and then ask whether the key chooses one of them.
typedef struct {
    const char *key;
    int count;
    char names[400];
} hc_key_search;

// Whether this is the name that is looked for, or may be since there is no key.
bool hc_key_offer(hc_key_search *search, const char *name);
// Fails, with a message that lists the names. `parameter` is what gives the key.
bool hc_key_fail(const hc_key_search *search, const char *path, const char *noun,
                 const char *parameter);

#endif
