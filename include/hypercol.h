/* hypercol as a library: runs a params file step by step inside your own program.
 *
 * A function that returns int gives 0, or -1 if it has failed; one that returns a pointer gives
 * NULL then. hypercol_error says why. Unless it says otherwise, a function that takes a column is
 * collective: all ranks call it with the same arguments, and all get the same answer. Call the
 * library from the thread that started MPI. It never starts or ends MPI, and never exits.
 *
 * Later releases with the same soname only add functions, and members at the end of hypercol_row,
 * hypercol_progress and the structs that state their own size.
 *
 * Define HYPERCOL_NO_MPI first to do without mpi.h, and open columns with hypercol_open_with.
 */
#ifndef HYPERCOL_H
#define HYPERCOL_H

#ifndef HYPERCOL_NO_MPI
#include <mpi.h>
#endif
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* The version of the library that is running. */
const char *hypercol_version(void);
/* The message of this thread's latest failure. */
const char *hypercol_error(void);
/* Gives the warnings of the latest call once, a line for each, on rank 0, and even when quiet. */
const char *hypercol_warnings(void);
/* Rank 0 of a column prints its warnings and notes, unless this is set. */
void hypercol_set_quiet(int quiet);
/* From now on, SIGUSR1 asks every open column for a checkpoint, and SIGUSR2, SIGTERM and SIGINT for
 * a checkpoint and the end of the run. So do SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU, SIGALRM and SIGPWR,
 * unless you ignore or handle them. A column answers at its next step, or when it is closed.
 * Without this call the library leaves all signals alone. */
void hypercol_catch_signals(void);

/* ---- Running ---- */

typedef struct hypercol_column hypercol_column;

#ifndef HYPERCOL_NO_MPI
/* Brings a column to time 0, or with -r or -c to its checkpoint, on a duplicate of `comm`. With
 * MPI_COMM_NULL it runs in this process alone, and MPI need not be started.
 *
 * `flags` is NULL, or words of the program's command line that NULL ends: perhaps a config file,
 * and then any of --set, -o, -s, -t, -columns, -rows, -planes, -batchwidth, -r, -c, --max-time,
 * --shards. */
hypercol_column *hypercol_open(MPI_Comm comm, const char *params_file, const char *const *flags);
hypercol_column *hypercol_open_text(MPI_Comm comm, const char *params, const char *const *flags);
#endif

enum { HYPERCOL_MOST_AXES = 8 };

/* Numbers in C order, which stay the caller's. The first axis counts samples. */
typedef struct hypercol_array {
    const void *values;
    const char *type; /* "float16", "float32", "float64", or "int8" to "uint64" */
    int axes;
    int64_t shape[HYPERCOL_MOST_AXES];
} hypercol_array;

/* An array that an NpyLayer shows in place of the file of its inputPath or validationPath. It is
 * not copied, and must last until it is replaced or the column is closed. */
typedef struct hypercol_samples {
    const char *layer;
    int are_for_validation;
    hypercol_array array;
} hypercol_samples;

/* Members that are left 0 or NULL ask for nothing. */
typedef struct hypercol_setup {
    size_t size;                           /* sizeof(hypercol_setup) */
    const char *params_file, *params_text; /* one of them */
    const char *const *flags;              /* as for hypercol_open */
    const void *comm;                      /* the address of an MPI_Comm, */
    const int *fortran_comm; /* or of a Fortran handle; with neither, MPI is not used */
    int writes_nothing;      /* no output, checkpoint or folder, whatever the params say */
    int samples_count;
    const hypercol_samples *samples;
    int is_lean; /* hidden layers keep only what training needs, and so refuse to show the rest */
} hypercol_setup;

hypercol_column *hypercol_open_with(const hypercol_setup *setup);
/* Between steps: replaces samples that the setup has given, by others of the same shape. */
int hypercol_set_samples(hypercol_column *column, const hypercol_samples *samples);
/* Writes the output that is still in memory, and frees the column in any case. Takes NULL. */
int hypercol_close(hypercol_column *column);

/* Takes up to so many steps, with the output and checkpoints that the params ask for. Returns how
 * many it took, which is fewer once the run is over, or -1. A column whose step has failed can
 * still be read, but neither stepped nor saved. */
int64_t hypercol_step(hypercol_column *column, int64_t steps);

typedef struct hypercol_progress {
    void *context;
    int64_t done; /* the steps that this call has begun, or the samples that it has finished */
} hypercol_progress;

/* Returns 0 to go on. Runs on the caller's thread, and must not call the library. */
typedef int hypercol_watcher(const hypercol_progress *progress);

/* Has hypercol_step call the function, or none if it is NULL, whenever so many seconds have passed:
 * after a step, or within the solve of a SparseCodeLayer. If it asks any rank to stop, the step is
 * finished with the code that has been reached, and the call returns. The column can go on. */
int hypercol_watch(hypercol_column *column, hypercol_watcher *function, void *context,
                   double seconds);

/* Not collective. NaN for NULL, which the other functions refuse. */
double hypercol_time(const hypercol_column *column);
/* Writes a checkpoint now, in checkpointWriteDir or lastCheckpointDir, where -r will find it. */
int hypercol_checkpoint(hypercol_column *column);

/* ---- Groups and their parameters ---- */

/* The HyPerCol and then the other groups, in the order of the file, and NULL after the last.
 * This and the next two are not collective, and their strings last as long as the column. */
const char *hypercol_group_name(hypercol_column *column, int index);
/* "layer", "connection", "probe", "trainer", or "column" for the HyPerCol itself */
const char *hypercol_group_kind(hypercol_column *column, const char *group);
/* Such as "HyPerConn". */
const char *hypercol_group_type(hypercol_column *column, const char *group);

/* A parameter of the params file that is a number or a flag, as it is in effect. */
int hypercol_get_param(hypercol_column *column, const char *group, const char *name, double *value);
/* Only some can change, such as lambda, learningRate and dWMax; the error names those of the group.
 * A resumed run has the value of its params file again. */
int hypercol_set_param(hypercol_column *column, const char *group, const char *name, double value);

/* ---- Values ----
 *
 * Arrays are whole, the same on every rank, and in C order, whatever the layout of ranks. `count`
 * is the length of the array, which must be the product of the shape. */

/* batch, nz, ny, nx, nf */
int hypercol_activity_shape(hypercol_column *column, const char *layer, int64_t shape[5]);
int hypercol_get_activity(hypercol_column *column, const char *layer, float *values, int64_t count);
/* The values stay until the layer next updates, which a ConstantLayer never does. */
int hypercol_set_activity(hypercol_column *column, const char *layer, const float *values,
                          int64_t count);

/* The same shape. The activity follows the potential at the layer's next update. */
int hypercol_get_potential(hypercol_column *column, const char *layer, float *values,
                           int64_t count);
int hypercol_set_potential(hypercol_column *column, const char *layer, const float *values,
                           int64_t count);

/* arbors, patches, nzp, nyp, nxp, nfp: the order of the connection's PVP file */
int hypercol_weights_shape(hypercol_column *column, const char *connection, int64_t shape[6]);
int hypercol_get_weights(hypercol_column *column, const char *connection, float *values,
                         int64_t count);
/* Clones, transposes and copies follow. The values are normalised only when they next learn. */
int hypercol_set_weights(hypercol_column *column, const char *connection, const float *values,
                         int64_t count);

/* What training learns or measures in a layer or connection, such as "W", "bias" or "scale", under
 * the name and in the shape of its exported .npy file. NULL after the last. Not collective. */
const char *hypercol_learned_name(hypercol_column *column, const char *group, int index);
/* Returns the number of axes. */
int hypercol_learned_shape(hypercol_column *column, const char *group, const char *name,
                           int64_t shape[HYPERCOL_MOST_AXES]);
int hypercol_get_learned(hypercol_column *column, const char *group, const char *name,
                         float *values, int64_t count);
int hypercol_set_learned(hypercol_column *column, const char *group, const char *name,
                         const float *values, int64_t count);

/* What the latest step has measured. For each batch element, a probe has "values", and a
 * SparseCodeLayer has "energy", "gap" and "iterations". A trainer has one "loss". */
int hypercol_get_measure(hypercol_column *column, const char *group, const char *name,
                         double *values, int64_t count);

/* Draws the layers and connections as SVG, or weights of the shape (count, nz, ny, nx, nf) as PNG.
 * Both return the size of the drawing, and copy it if `capacity` is enough. Not collective. */
int64_t hypercol_draw_column(hypercol_column *column, char *svg, int64_t capacity);
int64_t hypercol_draw_atoms(const float *atoms, const int64_t shape[5], char *png,
                            int64_t capacity);

/* ---- Sparse codes without a params file ----
 *
 * An encoder does what `hypercol encode` does, with the same bytes, in this process alone. */

typedef struct hypercol_encoder hypercol_encoder;

typedef struct hypercol_dictionary {
    size_t size;        /* sizeof(hypercol_dictionary) */
    const float *atoms; /* copied; NULL if they are to be learned from noise */
    int64_t shape[5];   /* atoms, nz, ny, nx, nf */
    int stride[3];      /* z, y, x: powers of two, or zeros if each atom covers a whole sample */
    double lambda, tolerance; /* these four as in a SparseCodeLayer */
    int max_iterations, is_signed;
    double
        local_mean_width; /* these two preprocess each sample, as --local-mean and --standardize */
    int standardizes;
    int threads;         /* 0 for all cores */
    uint32_t seed;       /* of learning */
    const void *history; /* NULL, or what hypercol_encoder_history gave, to learn on from there */
    int64_t history_size;
} hypercol_dictionary;

enum { HYPERCOL_NO_POOLING, HYPERCOL_MEAN_POOLING, HYPERCOL_MAX_POOLING };

/* Samples of one size, with what belongs to each. An array that is NULL is left out. A side of a
 * code is the sample's divided by the stride, rounded up. */
typedef struct hypercol_batch {
    size_t size;            /* sizeof(hypercol_batch) */
    hypercol_array samples; /* count, nz, ny, nx, nf */
    const float *masks;     /* 1 for what is known, and 0 for what is not */
    int mask_features;      /* 1 or nf */
    float *codes;
    int pooling, grid[3];   /* with pooling, an encoded code has these sides */
    float *reconstructions; /* in the samples' size and units */
    int shifts;             /* as --shifts */
    double *energies;       /* one for each sample */
    int64_t culprit;        /* set by a failure: the sample that caused it, or -1 */
} hypercol_batch;

hypercol_encoder *hypercol_encoder_open(const hypercol_dictionary *dictionary);
int hypercol_encoder_close(hypercol_encoder *encoder);
/* As hypercol_watch, for the next three functions. Each returns how many samples it has finished.
 */
int hypercol_encoder_watch(hypercol_encoder *encoder, hypercol_watcher *function, void *context,
                           double seconds);
/* Writes the codes, the reconstructions and the energies. */
int64_t hypercol_encode(hypercol_encoder *encoder, hypercol_batch *batch);
/* Reads the codes and writes the reconstructions. The samples' values may be NULL, unless there is
 * preprocessing to undo. */
int64_t hypercol_decode(hypercol_encoder *encoder, hypercol_batch *batch);
/* Encodes, and then improves the atoms once, as a DictionaryConn does. */
int64_t hypercol_learn(hypercol_encoder *encoder, hypercol_batch *batch);
/* So many samples of this shape (count, nz, ny, nx, nf), or a multiple, keep all threads busy. */
int hypercol_encoder_batch(hypercol_encoder *encoder, const int64_t shape[5]);

int hypercol_encoder_atoms(hypercol_encoder *encoder, float *atoms, int64_t count);
/* What learning remembers besides the atoms. Returns its size, and copies it if it fits. */
int64_t hypercol_encoder_history(hypercol_encoder *encoder, char *history, int64_t capacity);

/* Given a batch's samples, masks and codes, and the gradient of a loss with respect to those codes,
 * writes its gradient with respect to the samples and the atoms, either of which may be NULL. The
 * active neurons stay active, and `damping` times an atom's squared norm is added to the diagonal
 * of their Gram matrix. There must be no preprocessing. */
int hypercol_code_gradients(hypercol_encoder *encoder, const hypercol_batch *batch,
                            const float *of_codes, double damping, float *of_samples,
                            float *of_atoms);

/* ---- PVP files ---- */

typedef struct hypercol_file hypercol_file;

/* FOLDER/NAME also stands for the parts that I/O blocks have written. If `may_be_growing`, it has
 * the times that are whole; otherwise a file that is cut short is refused. */
hypercol_file *hypercol_file_open(const char *path, int may_be_growing);
int hypercol_file_close(hypercol_file *file);
/* (frames, [nz,] ny, nx, nf), or (frames, arbors, patches, [nzp,] nyp, nxp, nfp) for weights. A
 * layer has a frame for each batch element at each time. Returns the number of axes. */
int hypercol_file_shape(hypercol_file *file, int64_t shape[HYPERCOL_MOST_AXES]);
/* Gives so many frames from `first` on. Either array may be NULL. */
int hypercol_file_read(hypercol_file *file, int64_t first, int64_t frames, float *values,
                       double *times);

/* ---- Layer types of your own ---- */

/* One row of a rank's part of a layer. Each array has `count` values, features fastest. */
typedef struct hypercol_row {
    int64_t count;
    int features;
    int element, z, y, x; /* where the row starts in the whole layer */
    double time, dt;
    const double *params; /* in the order in which they were added */
    void *context;
    const float *input; /* the sum of the channels; only for `integrate` */
    float *potential;
    float *activity;     /* only for `activate`, which must set all of it */
    float *const *state; /* in the order in which it was added */
} hypercol_row;

/* Runs on many threads at once, each with other rows, and must not call the library. */
typedef void hypercol_row_function(const hypercol_row *row);

typedef struct hypercol_layer_type hypercol_layer_type;

/* Adds a type for the params that are opened from now on; each rank must add the same. It has the
 * parameters of a HyPerLayer. An update calls `integrate` and then `activate`, which is also called
 * at time 0. If the first is NULL, the potential is the input; if the second, the activity is the
 * potential. The library copies the strings that these three functions get. */
hypercol_layer_type *hypercol_add_layer_type(const char *keyword, hypercol_row_function *integrate,
                                             hypercol_row_function *activate, void *context);
/* A number that the params may give, from `least` to `greatest`. */
int hypercol_add_param(hypercol_layer_type *type, const char *name, double default_value,
                       double least, double greatest);
/* A value for each neuron, at first 0, that checkpoints keep as LAYER_NAME.pvp. */
int hypercol_add_state(hypercol_layer_type *type, const char *name);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
