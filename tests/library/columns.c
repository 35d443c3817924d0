// Several columns in one process, and none at all.
#include <hypercol.h>

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#define CHECK(condition) (void)((condition) || (failures++, printf("line %d\n", __LINE__)))

static int failures;

static hypercol_column *open_in(const char *folder) {
    return hypercol_open_text(
        MPI_COMM_NULL,
        "HyPerCol \"c\" = { nx = 1; ny = 1; stopTime = 99; }; HyPerLayer \"A\" = { nf = 1; };",
        (const char *[]){"-o", folder, NULL});
}

static void share_a_folder(void) {
    hypercol_column *first = open_in("shared");
    CHECK(first && !open_in("./shared/") && strstr(hypercol_error(), "in use by another run"));
    CHECK(hypercol_close(first) == 0);
    hypercol_column *next = open_in("shared");
    CHECK(next && hypercol_close(next) == 0);
}

static void pass_null(void) {
    float value = 0;
    int64_t shape[6];
    CHECK(hypercol_step(NULL, 1) == -1 && strstr(hypercol_error(), "the column is NULL"));
    CHECK(isnan(hypercol_time(NULL)) && hypercol_checkpoint(NULL) == -1);
    CHECK(hypercol_activity_shape(NULL, "A", shape) && hypercol_weights_shape(NULL, "A", shape));
    CHECK(hypercol_get_activity(NULL, "A", &value, 1) &&
          hypercol_get_weights(NULL, "A", &value, 1));
    CHECK(hypercol_set_activity(NULL, "A", &value, 1) &&
          hypercol_set_weights(NULL, "A", &value, 1));
    CHECK(!hypercol_open(MPI_COMM_NULL, NULL, NULL) &&
          !hypercol_open_text(MPI_COMM_NULL, NULL, NULL));
    CHECK(!hypercol_add_layer_type(NULL, NULL, NULL, NULL) && hypercol_add_state(NULL, "S"));
    hypercol_layer_type *type = hypercol_add_layer_type("T", NULL, NULL, NULL);
    CHECK(hypercol_add_param(type, NULL, 0, 0, 1) && hypercol_add_state(type, NULL));
    hypercol_column *column = open_in("null");
    CHECK(hypercol_activity_shape(column, "A", NULL) &&
          hypercol_activity_shape(column, NULL, shape));
    CHECK(hypercol_get_activity(column, "A", NULL, 1) &&
          hypercol_set_weights(column, NULL, NULL, 1));
    CHECK(hypercol_close(column) == 0 && hypercol_close(NULL) == 0);
}

// The first column is stepped after the signal, and the second only closed.
static void signal_two(int number, const char *stepped, const char *closed) {
    hypercol_column *a = open_in(stepped), *b = open_in(closed);
    CHECK(hypercol_step(a, 2) == 2 && hypercol_step(b, 3) == 3 && raise(number) == 0);
    CHECK(hypercol_step(a, 5) == (number == SIGUSR1 ? 5 : 0));
    CHECK(hypercol_close(a) == 0 && hypercol_close(b) == 0);
}

int main(void) {
    hypercol_set_quiet(1);
    hypercol_catch_signals();
    share_a_folder();
    pass_null();
    signal_two(SIGUSR1, "a", "b");
    hypercol_column *later = open_in("later");
    CHECK(hypercol_step(later, 1) == 1 && hypercol_close(later) == 0);
    signal_two(SIGTERM, "c", "d");
    return failures;
}
