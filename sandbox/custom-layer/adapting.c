// A layer type of your own, in a program of your own. With hypercol installed:
//   mpicc adapting.c $(pkg-config --cflags --libs hypercol) -lm -o adapting
//   mpiexec -n 2 ./adapting adapting.params -rows 2
#include <hypercol.h>
#include <math.h>
#include <stdio.h>

enum { TAU, STRENGTH }; // the parameters and the state, in the order in which they are added
enum { FATIGUE };

// Neurons that tire: a running mean of the potential is taken from their input.
static void integrate(const hypercol_row *row) {
    float rate = (float)(row->dt / row->params[TAU]), strength = (float)row->params[STRENGTH];
    float *fatigue = row->state[FATIGUE];
    for (int64_t i = 0; i < row->count; i++) {
        row->potential[i] = row->input[i] - strength * fatigue[i];
        fatigue[i] += rate * (row->potential[i] - fatigue[i]);
    }
}

static void activate(const hypercol_row *row) {
    for (int64_t i = 0; i < row->count; i++)
        row->activity[i] = fmaxf(0, row->potential[i]);
}

static int run(const char *params, const char *const *flags) {
    hypercol_layer_type *type = hypercol_add_layer_type("AdaptingLayer", integrate, activate, NULL);
    if (hypercol_add_param(type, "tau", 10, 1, INFINITY) ||
        hypercol_add_param(type, "strength", 1, 0, INFINITY) || hypercol_add_state(type, "fatigue"))
        return -1;
    hypercol_column *column = hypercol_open(MPI_COMM_WORLD, params, flags);
    int64_t steps = column ? hypercol_step(column, INT64_MAX) : -1;
    return hypercol_close(column) || steps < 0 ? -1 : 0;
}

int main(int count, char **arguments) {
    if (count < 2) {
        fprintf(stderr, "usage: %s PARAMS [flags]\n", arguments[0]);
        return 2;
    }
    int level, rank;
    MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int status = run(arguments[1], (const char *const *)arguments + 2);
    if (status != 0 && rank == 0)
        fprintf(stderr, "error: %s\n", hypercol_error());
    MPI_Finalize();
    return status != 0;
}
