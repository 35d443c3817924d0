// Calls the library as a user's program would, with the installed header alone, and checks what it
// gets. It is also compiled as C++. Usage: caller SCENARIO [flags]
#include <hypercol.h>

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define REFUSED(failed, words) EXPECT((failed) && strstr(hypercol_error(), words) != NULL)

enum { MOST_VALUES = 1 << 16 };

static const char *const *flags;
static float given[MOST_VALUES], found[MOST_VALUES];

static void expect(int holds, const char *condition, int line) {
    if (!holds) {
        fprintf(stderr, "line %d: %s; the latest error: %s\n", line, condition, hypercol_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static int64_t product(const int64_t *shape, int axes) {
    return axes == 0 ? 1 : shape[0] * product(shape + 1, axes - 1);
}

static int are_equal(const float *a, const float *b, int64_t count) {
    while (count > 0 && a[count - 1] == b[count - 1])
        count--;
    return count == 0;
}

#define FIXED                                                                                      \
    "weightInitType = \"UniformWeight\"; normalizeMethod = \"none\"; plasticityFlag = false;"
#define ZERO "InitVType = \"ZeroV\";"

static const char network[] =
    "HyPerCol \"column\" = { nx = 8; ny = 6; nbatch = 2; stopTime = 5; };\n"
    "ConstantLayer \"In\" = { nf = 1; " ZERO " };\n"
    "ConstantLayer \"Code\" = { nf = 3; broadcastFlag = true; " ZERO " };\n"
    "HyPerLayer \"Out\" = { nf = 1; phase = 1; " ZERO " };\n"
    "HyPerLayer \"Back\" = { nf = 1; phase = 2; " ZERO " };\n"
    "HyPerLayer \"Late\" = { nf = 1; phase = 1; " ZERO " };\n"
    "Place \"Where\" = { nf = 2; " ZERO " };\n"
    "HyPerConn \"InToOut\" = { channelCode = 0; nxp = 3; nyp = 3; " FIXED " };\n"
    "TransposeConn \"OutToBack\" = { channelCode = 0; originalConnName = \"InToOut\"; };\n"
    "IdentConn \"InToLate\" = { channelCode = 0; delay = 2; };\n"
    "HyPerConn \"InToBack\" = { channelCode = -1; nxp = 3; nyp = 3; sharedWeights = false;\n"
    "    numAxonalArbors = 2; " FIXED " };\n"
    "HyPerConn \"CodeToBack\" = { channelCode = -1; sharedWeights = false; " FIXED " };\n";

static void show_place(const hypercol_row *row) {
    for (int64_t i = 0; i < row->count; i++)
        row->activity[i] = (float)(((row->element * 6 + row->y) * 8 + row->x) * row->features + i) +
                           *(const float *)row->context;
}

static void expect_round_trips(hypercol_column *column) {
    static const char *const conns[] = {"InToBack", "CodeToBack"};
    static const int64_t sizes[] = {INT64_C(2) * 10 * 8 * 9, INT64_C(3) * 8 * 6};
    int64_t shape[6];
    for (int i = 0; i < 2; i++) {
        EXPECT(hypercol_weights_shape(column, conns[i], shape) == 0 &&
               product(shape, 6) == sizes[i]);
        EXPECT(hypercol_set_weights(column, conns[i], given, sizes[i]) == 0);
        EXPECT(hypercol_get_weights(column, conns[i], found, sizes[i]) == 0);
        EXPECT(are_equal(found, given, sizes[i]));
    }
    EXPECT(hypercol_activity_shape(column, "Code", shape) == 0 && product(shape, 5) == 6);
    EXPECT(hypercol_set_activity(column, "Code", given, 6) == 0);
    EXPECT(hypercol_get_activity(column, "Code", found, 6) == 0 && are_equal(found, given, 6));
    EXPECT(hypercol_get_activity(column, "Where", found, 192) == 0 && are_equal(found, given, 192));
}

// The one weight moves the picture a pixel to the right and down, and its transpose moves it back.
static void expect_delivery(hypercol_column *column) {
    const float shift[9] = {0, 0, 0, 0, 0, 0, 0, 0, 2};
    EXPECT(hypercol_step(column, 2) == 2);
    EXPECT(hypercol_set_weights(column, "InToOut", shift, 9) == 0);
    EXPECT(hypercol_set_activity(column, "In", given, 96) == 0);
    EXPECT(hypercol_step(column, 1) == 1 && hypercol_time(column) == 3);
    EXPECT(hypercol_get_activity(column, "Out", found, 96) == 0);
    for (int i = 0; i < 96; i++)
        EXPECT(found[i] == (i % 8 > 0 && i / 8 % 6 > 0 ? 2 * given[i - 9] : 0));
    EXPECT(hypercol_get_activity(column, "Back", found, 96) == 0);
    for (int i = 0; i < 96; i++)
        EXPECT(found[i] == (i % 8 < 7 && i / 8 % 6 < 5 ? 4 * given[i] : 0));
    EXPECT(hypercol_get_activity(column, "Late", found, 96) == 0 && found[95] == 0);
    EXPECT(hypercol_step(column, 1) == 1);
    EXPECT(hypercol_get_activity(column, "Late", found, 96) == 0 && are_equal(found, given, 96));
    EXPECT(hypercol_step(column, 9) == 1);
    EXPECT(hypercol_step(column, 9) == 0);
}

static void expect_refusals(hypercol_column *column, hypercol_layer_type *type) {
    static const char *const moving[] = {"-w", "elsewhere", NULL};
    REFUSED(hypercol_get_activity(column, "Outt", found, 96) < 0, "did you mean \"Out\"");
    REFUSED(hypercol_get_activity(column, "Out", found, 95) < 0, "Out has 96 values");
    REFUSED(hypercol_get_weights(column, "InToLate", found, 1) < 0, "has no weights");
    REFUSED(hypercol_set_weights(column, "OutToBack", found, 9) < 0, "follow its original");
    REFUSED(hypercol_step(column, -1) < 0, "-1 steps");
    REFUSED(hypercol_add_state(type, "late") < 0, "has been opened");
    REFUSED(!hypercol_add_layer_type("ANNLayer", NULL, NULL, NULL), "already");
    type = hypercol_add_layer_type("Other", NULL, NULL, NULL);
    REFUSED(hypercol_add_param(type, "nf", 1, 0, 2) < 0, "already");
    REFUSED(hypercol_add_param(type, "gain", NAN, 0, 2) < 0, "default");
    REFUSED(hypercol_add_state(type, "../V") < 0, "is no name");
    REFUSED(!hypercol_open(MPI_COMM_WORLD, "absent.params", NULL), "absent.params");
    REFUSED(!hypercol_open_text(MPI_COMM_WORLD, "HyPerCol \"c\" = {};", NULL), "nx is required");
    REFUSED(!hypercol_open_text(MPI_COMM_WORLD, network, moving), "does not take -w");
}

// No arithmetic raises an exception over a NaN that is there already.
static void expect_divergence(const char *name,
                              int (*set)(hypercol_column *, const char *, const float *, int64_t),
                              int64_t count) {
    hypercol_column *column = hypercol_open_text(MPI_COMM_WORLD, network, flags);
    EXPECT(column != NULL && hypercol_step(column, 1) == 1);
    memset(found, 0, sizeof found);
    found[count - 1] = NAN;
    EXPECT(set(column, name, found, count) == 0);
    REFUSED(hypercol_checkpoint(column) < 0, "the caller has set");
    REFUSED(hypercol_step(column, 1) < 0, name);
    EXPECT(hypercol_close(column) == 0);
}

static void try_values(void) {
    static float one = 1;
    for (int i = 0; i < MOST_VALUES; i++)
        given[i] = (float)(i + 1);
    hypercol_layer_type *type = hypercol_add_layer_type("Place", NULL, show_place, &one);
    hypercol_column *column = hypercol_open_text(MPI_COMM_WORLD, network, flags);
    EXPECT(column != NULL);
    expect_refusals(column, type);
    expect_round_trips(column);
    expect_delivery(column);
    EXPECT(hypercol_close(column) == 0);
    expect_divergence("In", hypercol_set_activity, 96);
    expect_divergence("InToOut", hypercol_set_weights, 9);
}

// Steps in uneven pieces on a communicator that is freed at once, and stops at 17 unless resuming.
static void try_pieces(void) {
    MPI_Comm own;
    MPI_Comm_dup(MPI_COMM_WORLD, &own);
    hypercol_column *column = hypercol_open(own, "lca.params", flags);
    MPI_Comm_free(&own);
    EXPECT(column != NULL);
    if (hypercol_time(column) == 0)
        EXPECT(hypercol_step(column, 17) == 17 && hypercol_checkpoint(column) == 0 &&
               hypercol_step(column, 5) == 5);
    else
        EXPECT(hypercol_time(column) == 17 && hypercol_step(column, 3) == 3 &&
               hypercol_step(column, INT64_MAX) == 20);
    EXPECT(hypercol_close(column) == 0);
}

static int try_without_mpi(void) {
    int ok = !hypercol_open(MPI_COMM_WORLD, "lca.params", flags) &&
             strstr(hypercol_error(), "MPI is not running") != NULL;
    hypercol_set_quiet(1);
    hypercol_column *column = hypercol_open(MPI_COMM_NULL, "lca.params", flags);
    ok = ok && column && hypercol_step(column, 3) == 3 && signal(SIGTERM, SIG_DFL) == SIG_DFL;
    hypercol_catch_signals();
    ok = ok && raise(SIGTERM) == 0 && hypercol_step(column, 3) == 0;
    puts(ok ? hypercol_version() : hypercol_error());
    return hypercol_close(column) || !ok;
}

int main(int count, char **arguments) {
    flags = (const char *const *)arguments + 2;
    if (strcmp(arguments[1], "alone") == 0)
        return try_without_mpi();
    int level;
    MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &level);
    (strcmp(arguments[1], "values") == 0 ? try_values : try_pieces)();
    MPI_Finalize();
    return 0;
}
