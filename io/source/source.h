// A data source: the numbered samples behind a path, whatever their format. Input layers, staging
// and subcommands all read through it. It knows nothing of columns or ranks, and one thread at a
// time may use it.
#ifndef HC_IO_SOURCE_SOURCE_H
#define HC_IO_SOURCE_SOURCE_H

#include "base/error.h"
#include "base/file.h"
#include "io/arrays/array_file.h"
#include "io/npy.h"
#include "io/source/sample.h"

typedef struct hc_source hc_source;

enum { HC_NO_DATA_TYPE = HC_DATA_TYPES };

// The lists have commas between their items. What is NULL or empty is not given.
typedef struct {
    const char *columns, *name_column, *class_names;
    bool has_decimal_comma;
} hc_csv_selection;

// What a reader wants of each sample. A format ignores what it has no use for.
typedef struct {
    // The shape that the samples must have; with nx = 0, only nf is prescribed. Pictures and flat
    // PVP frames always come in their own sizes.
    hc_shape shape;
    bool takes_any_size; // so the shape prescribes only nf, and how many sides a sample has
    bool channels_first; // in an array, the features come before z, y and x
    // If part.nx > 0, the box that is needed. A format may read more; the sample says what it has.
    hc_point part_origin;
    hc_shape part;

    const char *key;      // the feature or array to take from a record or file that has several
    int string_type;      // the hc_data_type of the numbers in a byte string, or HC_NO_DATA_TYPE
    int samples_per_file; // spares counting them, if it is not 0
    bool checks_files;    // opening looks at the header of each array file in a folder or list
    hc_csv_selection table;
    const hc_source *partner; // or NULL. A table may give a row for each of its files.
} hc_selection;

typedef enum {
    HC_ONE_FILE,
    HC_FILE_FOLDER_OR_LIST, // a list ends in .txt
    HC_LIST_ONLY,           // under any name, and with // comments
} hc_path_rule;

// A format is one file that defines this, and one line in formats.def.
typedef struct {
    const char *const *extensions; // of its files, in any letter case; ended by NULL
    hc_path_rule path_rule;
    bool has_one_sample_per_file; // for a format of arrays, only in a folder or list
    bool is_always_finite;        // so its samples need no check
    hc_array_opener *open_array;  // only for a format of arrays (arrays.h)
    size_t state_size;
    // Optional. Sets `count`, unless each file has one sample.
    bool (*open)(hc_source *source, const hc_selection *selection);
    // Sets the sample's numbers and shape, and its origin if it is only a part.
    bool (*read)(hc_source *source, int64_t index, const hc_selection *selection,
                 hc_sample *sample);
    // Optional. Takes another feature from the record that was read last, without reading it again.
    // The numbers may lie in the sample of that read.
    bool (*read_feature)(hc_source *source, int64_t index, const hc_selection *selection,
                         hc_sample *sample);
    // Optional. Follows even if `open` has failed.
    void (*close)(hc_source *source);
} hc_format;

// Samples that a caller of the library lends, laid out as in a .npy file of C order.
typedef struct {
    hc_data_type type;
    hc_npy_shape shape;
    const char *bytes;
} hc_lent_samples;

struct hc_source {
    const hc_format *format;
    const char *path;
    hc_list files;    // that hold the samples, in order, and named as the user has named them
    bool is_listed;   // the path is a list or a folder, and not the one file
    int64_t per_file; // as hc_samples_per_file gives it
    int64_t count;
    hc_list left_out; // the names in a folder that were not taken, apart from hidden ones
    bool is_quick;    // a sample is read in less time than it takes to wake a thread
    const hc_lent_samples *lent; // in place of files
    void *state;                 // the format's own, at first zeros
    hc_pool pool;
};

// 0 if the files have to be opened to count their samples.
static inline int hc_samples_per_file(const hc_format *format, const hc_selection *selection) {
    return format->has_one_sample_per_file ? 1 : selection->samples_per_file;
}

// Finds the files, and opens none of them. Close the source even if this or the next fails.
bool hc_source_list(hc_source *source, const hc_format *format, const char *path,
                    const hc_selection *selection);
// In place of listing: the samples are read where they lie, and `name` stands in messages.
void hc_source_borrow(hc_source *source, const hc_lent_samples *lent, const char *name);
// Counts the samples of a source that has been listed.
bool hc_source_open(hc_source *source, const hc_selection *selection);
// Does nothing to a source that is all zeros.
void hc_source_close(hc_source *source);

// hc_sample_values then gives any box of the sample as floats.
static inline bool hc_source_read(hc_source *source, int64_t index, const hc_selection *selection,
                                  hc_sample *sample) {
    return source->format->read(source, index, selection, sample);
}

// The file that holds the sample if that is known without counting, and otherwise the path.
static inline const char *hc_sample_name(const hc_source *source, int64_t index) {
    return source->per_file > 0 ? source->files.items[index / source->per_file] : source->path;
}

// Whether the name ends in one of the format's extensions.
bool hc_format_takes(const hc_format *format, const char *name);

#endif
