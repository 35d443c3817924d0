// Calls every function of the header beside it, and prints what it gets.
#include "hypercol.h"

#include <stdio.h>

static const char params[] =
    "HyPerCol \"column\" = { nx = 2; ny = 1; stopTime = 9; };"
    "ConstantLayer \"In\" = { nf = 1; InitVType = \"ZeroV\"; };"
    "Adder \"Out\" = { nf = 1; phase = 1; InitVType = \"ZeroV\"; gain = 10; };"
    "HyPerConn \"InToOut\" = { channelCode = 0; nxp = 1; nyp = 1; plasticityFlag = false;"
    "    weightInitType = \"UniformWeight\"; normalizeMethod = \"none\"; };";

static void integrate(const hypercol_row *row) {
    for (int64_t i = 0; i < row->count; i++) {
        row->state[0][i] += row->input[i];
        row->potential[i] = row->state[0][i] * (float)(row->params[0] * row->dt);
    }
}

static void activate(const hypercol_row *row) {
    float offset = *(const float *)row->context + (float)row->time;
    for (int64_t i = 0; i < row->count; i++)
        row->activity[i] = row->potential[i] + offset;
}

int main(void) {
    float offset = 0.5F, in[] = {1, 2}, weight = 3, out[2];
    int64_t layer[5], weights[6];
    hypercol_set_quiet(1);
    hypercol_catch_signals();
    hypercol_layer_type *type = hypercol_add_layer_type("Adder", integrate, activate, &offset);
    int failed = hypercol_add_param(type, "gain", 1, 0, 100) || hypercol_add_state(type, "Sum");
    hypercol_column *column = hypercol_open_text(MPI_COMM_NULL, params, NULL);
    failed = failed || !column || hypercol_set_weights(column, "InToOut", &weight, 1) ||
             hypercol_set_activity(column, "In", in, 2) || hypercol_step(column, 2) != 2 ||
             hypercol_checkpoint(column) || hypercol_close(column);
    const char *const flags[] = {"-r", NULL};
    column = failed ? NULL : hypercol_open(MPI_COMM_NULL, "output/pv.params", flags);
    weight = 0;
    if (!column || hypercol_step(column, 1) != 1 || hypercol_get_activity(column, "Out", out, 2) ||
        hypercol_get_weights(column, "InToOut", &weight, 1) ||
        hypercol_activity_shape(column, "Out", layer) ||
        hypercol_weights_shape(column, "InToOut", weights)) {
        puts(hypercol_error());
        return 1;
    }
    printf("t = %g: %g %g, weight %g, nx %d, arbors %d\n", hypercol_time(column), out[0], out[1],
           weight, (int)layer[3], (int)weights[0]);
    return hypercol_close(column) || hypercol_version()[0] == '\0';
}
