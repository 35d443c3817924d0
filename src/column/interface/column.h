// HyPerCol: the objects of one params file, the stages that set them up, and the timestep.
//
// A function that is collective gives the same answer on all ranks. A rank whose own work fails in
// between leaves its error pending and goes on, and each stage and step ends by agreeing.
#ifndef HC_COLUMN_INTERFACE_COLUMN_H
#define HC_COLUMN_INTERFACE_COLUMN_H

#include "base/index.h"
#include "column/interface/object.h"
#include "kernels/kernels.h"
#include "mpi/grid.h"
#include "mpi/sums.h"

#include <math.h>

enum { HC_SMALLEST_SEED = 10000000 };
enum { HC_BY_STEP, HC_BY_TIME, HC_BY_CLOCK };

// The HyPerCol group's settings for checkpoints; setup/settings.c names the parameter of each.
typedef struct {
    bool verify, periodic;
    const char *folder, *last_folder, *initial_folder;
    int trigger;
    int64_t step_interval, clock_interval;
    double time_interval;
    int clock_unit; // in seconds
    int index_width, kept;
    bool lean; // suppressNonplasticCheckpoints
    bool delete_older;
    hc_list superseded; // initial files that a resumed run does not read
} hc_checkpoint_settings;

// The points in a run at which hooks are called.
typedef enum {
    HC_BEFORE_STEP, // may set `stopping`
    HC_AFTER_PHASES,
    HC_ON_OUTPUT,  // at time 0 of a fresh run, and at the end of each step
    HC_AFTER_STEP, // may set `has_met_goal`
    HC_AFTER_LAST_STEP,
    HC_EVENTS
} hc_event;

// Output, checkpoints and trainers join the step as hooks, which are collective.
typedef bool hc_hook(hc_column *column, void *context);

// A run ends at the first mistake in its params. A column that has a list of mistakes notes each
// one there and goes on, leaving out the groups that depend on a broken one.
typedef struct {
    hc_pool pool;
    hc_list messages;  // in the order found, each only once
    hc_index known;    // the messages by their text
    bool is_follow_on; // the pending error only follows from one of them
} hc_mistakes;

// The first values on this rank that a scan has found not to be finite.
typedef struct {
    const hc_object *object; // NULL if there are none
    const char *what;        // NULL for a sparse code or learned weights, which may only be huge
} hc_divergence;

struct hc_column {
    hc_object object;

    // From the params file.
    double dt, stop_time, progress_interval;
    bool progress_to_error, refuse_unused, scans_every_step;
    const char *params_name, *output_path;
    uint32_t seed;
    hc_shape shape;
    hc_checkpoint_settings checkpoints;

    // Built during set-up.
    hc_pool pool;
    hc_mistakes *mistakes;          // NULL in a run, which ends at the first mistake
    unsigned broken_families;       // a bit for each hc_family that has a broken object
    hc_list objects, conns, probes; // in file order
    hc_list layers;                 // by phase, then in file order
    hc_list states;                 // of hc_state
    hc_list departures;             // the differences from PetaVision that the log has noted
    bool has_no_counterpart;        // PetaVision cannot run it, so no difference is noted
    hc_list hooks[HC_EVENTS];
    hc_index objects_by_name;
    hc_index claims;       // the files that the run writes (io/output/claims.h)
    bool claims_old_files; // some of them exist already
    int resolving;         // the depth of nested calls of hc_resolve
    hc_grid grid;
    const hc_kernels *kernels;
    int threads;
    hc_tensor drives;       // for each thread, the summed input of its present tile
    hc_sum *probe_partials; // room for one reduction of all probes
    uint32_t next_seed;
    hc_profile profile;
    hc_layer *halo_in_flight; // the layer whose halo exchange has begun but not ended

    // The course of the run.
    double time, next_progress;
    int64_t step;
    int64_t input_step; // the latest step that had new input
    hc_divergence divergence;
    bool resuming;     // known before the objects initialise
    bool is_dry_run;   // steps only count their messages: no thread works, and no input is loaded
    bool reads_shards; // each I/O block shows samples from its own part of a data set
    bool falls_short;  // a trainer has a targetError that it has not met yet
    bool progress_is_due, stopping;
    bool has_blown_up;      // it has diverged, or an energy has run away
    bool has_met_goal;      // the run is over, whatever stopTime says
    bool shows_potentials;  // a caller may ask for any layer's V and activity
    bool writes_nothing;    // it has neither output nor checkpoints
    struct hc_watch *watch; // NULL unless a caller follows the work (column/step/watch.h)
    const double *loss;     // of the last step, if something trains
};

extern const hc_type hc_column_type;
extern const hc_param hc_initial_state_params[];

// Collective if the column has a grid.
void hc_column_free(hc_column *column);
// Appends a zeroed object of the type.
hc_object *hc_column_add(hc_column *column, const hc_type *type, const char *name);
// Leaves an error if there is no such group, or if it belongs to another family.
hc_object *hc_column_find(const hc_column *column, const char *name, hc_family family);
// Has the hook called at each such event, after those that were attached before it.
bool hc_column_attach(hc_column *column, hc_event event, hc_hook *hook, void *context);
// Reserves seeds for `count` generators, and returns the first.
uint32_t hc_column_take_seeds(hc_column *column, int64_t count);
// The steps from time 0 to stopTime.
double hc_column_length(const hc_column *column);
// Says that PetaVision gives other numbers for this group, and why: once in a run for each reason,
// which continues the sentence "the numbers differ from PetaVision's, which ...".
void hc_note_departure(const hc_object *object, const char *param, const char *reason);

// Moves the pending error to the list.
void hc_mistakes_add(hc_mistakes *mistakes);
// Moves the pending error to the column's list of mistakes, and marks the object as broken. False
// if the column has no such list, and so the caller must stop.
bool hc_note_mistake(hc_object *object);
// Fails for the sake of a broken object, with an error that will not be listed.
bool hc_fail_after(const hc_object *broken);
bool hc_has_broken_groups(const hc_column *column);

// The stages of a run, in order. All but the first are collective over `grid`, which must be set by
// then. The first three call the operation of the same name in each object's hc_type.
bool hc_column_resolve(hc_column *column);
bool hc_column_allocate(hc_column *column, int threads);
bool hc_column_initialize(hc_column *column);
// After any state has been loaded: rebuilds borders and derived weights.
bool hc_column_prepare(hc_column *column);
bool hc_column_write_first_output(hc_column *column);
// One timestep, without the HC_BEFORE_STEP hooks.
bool hc_column_step(hc_column *column);
// Takes so many steps, with their hooks, unless the run is over sooner.
bool hc_column_advance(hc_column *column, int64_t steps);
bool hc_column_finish(hc_column *column);
// At stopTime, or once a hook has set `stopping` or `has_met_goal`. Not collective.
bool hc_column_is_over(const hc_column *column);

#endif
