// A caller that is built without MPI's header and compiler.
#define HYPERCOL_NO_MPI
#include <hypercol.h>

#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition) expect((condition), #condition)

static void expect(int holds, const char *condition) {
    if (!holds) {
        printf("%s is false: %s\n", condition, hypercol_error());
        exit(1);
    }
}

static int stop_at_three(const hypercol_progress *progress) {
    ++*(int *)progress->context;
    return progress->done == 3;
}

static void use_column(void) {
    const uint8_t pixels[2][3] = {{1, 2, 3}, {4, 5, 6}};
    hypercol_samples samples = {"In", 0, {pixels, "uint8", 2, {2, 3}}};
    hypercol_setup setup = {sizeof setup, .writes_nothing = 1, .samples_count = 1, &samples};
    setup.params_text = "HyPerCol \"c\" = { nx = 3; ny = 1; stopTime = 9; };"
                        "NpyLayer \"In\" = { nf = 1; };";
    hypercol_column *column = hypercol_open_with(&setup);
    float shown[3];
    int calls = 0;
    EXPECT(hypercol_watch(column, stop_at_three, &calls, 0) == 0);
    EXPECT(hypercol_step(column, 8) == 3 && calls == 3);
    EXPECT(hypercol_step(column, 1) == 1);
    EXPECT(hypercol_get_activity(column, "In", shown, 3) == 0 && shown[2] == 6);

    EXPECT(hypercol_set_samples(column, NULL) < 0);
    EXPECT(!hypercol_group_name(column, 2) && !hypercol_group_kind(column, NULL));
    EXPECT(hypercol_get_param(column, "In", NULL, NULL) < 0);
    EXPECT(hypercol_get_param(column, "In", "nf", NULL) < 0);
    EXPECT(hypercol_get_learned(column, "In", NULL, NULL, 0) < 0);
    EXPECT(hypercol_get_measure(column, NULL, NULL, NULL, 0) < 0);
    EXPECT(hypercol_close(column) == 0);
    setup.size = 0;
    EXPECT(!hypercol_open_with(&setup) && !hypercol_open_with(NULL));
}

static void use_encoder(void) {
    const float atoms[2][2] = {{1, 0}, {0, 1}}, sample[2] = {3, 0.5F};
    float code[2];
    hypercol_dictionary dictionary = {
        sizeof dictionary, atoms[0], {2, 1, 1, 1, 2}, .lambda = 1, .max_iterations = 9};
    hypercol_batch batch = {sizeof batch, {sample, "float32", 5, {1, 1, 1, 1, 2}}, .codes = code};
    hypercol_encoder *encoder = hypercol_encoder_open(&dictionary);
    EXPECT(hypercol_encode(encoder, &batch) == 1 && code[0] == 2 && code[1] == 0);

    EXPECT(hypercol_encode(encoder, NULL) < 0 && hypercol_learn(NULL, &batch) < 0);
    EXPECT(hypercol_code_gradients(encoder, &batch, NULL, 0, NULL, NULL) < 0);
    batch.samples.shape[4] = 1;
    EXPECT(hypercol_encode(encoder, &batch) < 0 && batch.culprit == -1);
    EXPECT(hypercol_encoder_close(encoder) == 0 && !hypercol_encoder_open(NULL));
}

int main(void) {
    use_column();
    use_encoder();
    EXPECT(!hypercol_file_open(NULL, 0) && hypercol_file_read(NULL, 0, 1, NULL, NULL) < 0);
    EXPECT(hypercol_draw_atoms(NULL, NULL, NULL, 0) < 0);
    return 0;
}
