#include "app/commands.h"

#include "app/predict/pass.h"
#include "app/predict/weights.h"
#include "base/log.h"
#include "base/text.h"
#include "mpi/cores.h"
#include "params/flags.h"

enum { MOST_THREADS = 4096 };
static const double USUAL_OVERLAP = 0.5, MOST_OVERLAP = 0.9;

typedef struct {
    const char *run, *trainer;
    bool takes_best, takes_last;
    int threads;
    double overlap;
    char **data;
    int data_count;
    hc_sample_files files;

    hc_model model;
    hc_samples *samples; // for each reader
    hc_outputs outputs;
    hc_results results;
} job;

static bool check_flags(const job *j) {
    if (hc_is_empty(j->results.path))
        return hc_fail("predict needs -o FILE, such as -o results.npy");
    if (j->takes_best && j->takes_last)
        return hc_fail("give --best or --last, not both");
    if (j->files.channels_first && j->files.channels_last)
        return hc_fail("give --channels-first or --channels-last, not both");
    return (j->overlap >= 0 && j->overlap <= MOST_OVERLAP) ||
           hc_fail("--overlap is %g, but takes a share from 0 to %g", j->overlap, MOST_OVERLAP);
}

static bool read_flags(job *j, int count, char **arguments) {
    const hc_flag flags[] = {
        {"-o", .text = &j->results.path},
        {"--shares", .is_set = &j->results.wants_shares},
        {"--best", .is_set = &j->takes_best},
        {"--last", .is_set = &j->takes_last},
        {"--overlap", .number = &j->overlap},
        {"--key", .text = &j->files.key},
        {"--channels-first", .is_set = &j->files.channels_first},
        {"--channels-last", .is_set = &j->files.channels_last},
        {"--trainer", .text = &j->trainer},
        {"--force", .is_set = &j->outputs.replaces},
        {"-t", .integer = &j->threads, .low = 1, .high = MOST_THREADS, .unit = " of threads"},
        {NULL}};
    hc_syntax syntax = {"predict", "RUN DATA -o FILE", 2, INT32_MAX, flags};
    if (!hc_read_command_line(syntax, &count, arguments))
        return false;
    j->run = arguments[0];
    j->data = arguments + 1;
    j->data_count = count - 1;
    return check_flags(j);
}

static bool check_data_count(const job *j) {
    hc_list readers = j->model.readers;
    HC_SCOPED(hc_buffer) names = {0};
    HC_EACH (const hc_object, reader, readers)
        hc_buffer_format(&names, "%s%s", names.size ? ", " : "", reader->name);
    return j->data_count == readers.count ||
           hc_fail("%d DATA given, but the network takes %d, for: %s. A folder or a .txt list "
                   "holds many files",
                   j->data_count, readers.count, hc_buffer_text(&names));
}

// The input with the most pixels leads.
static bool open_samples(job *j, hc_comm world) {
    hc_model *model = &j->model;
    int count = model->readers.count, leader = 0;
    j->samples = hc_pool_alloc(&model->pool, count, sizeof *j->samples);
    if (!hc_agree(world, j->samples && check_data_count(j)) || !j->samples)
        return false;
    hc_shape output = hc_loss_of(model->trainer)->output->domain.shape;
    int64_t most = 0;
    for (int i = 0; i < count; i++) {
        hc_input_layer *reader = model->readers.items[i];
        hc_shape input = reader->layer.domain.shape;
        j->samples[i] = (hc_samples){reader, {input, output, j->overlap}};
        for (int a = 0; a < HC_AXES; a++)
            j->samples[i].windows.trims[a] = hc_model_trims(model, a);
        leader = hc_pixel_count(input) > most ? i : leader;
        most = hc_max64(most, hc_pixel_count(input));
    }
    j->results.samples = &j->samples[leader];
    for (int turn = 0; turn < count; turn++) {
        int i = (leader + turn) % count;
        hc_sample_files files = j->files;
        files.path = j->data[i];
        files.key = i == 0 ? files.key : NULL;
        j->samples[i].leader = j->results.samples;
        if (!hc_samples_open(&j->samples[i], world, files) ||
            !hc_agree(world, world.rank > 0 || hc_outputs_protect_source(
                                                   &j->outputs, &j->samples[i].data.source)))
            return false;
    }
    return true;
}

static bool predict(job *j, hc_comm world) {
    hc_model *model = &j->model;
    int cores = hc_core_share(world), threads = j->threads > 0 ? j->threads : cores;
    hc_weights_choice choice = j->takes_best   ? HC_BEST_WEIGHTS
                               : j->takes_last ? HC_LAST_WEIGHTS
                                               : HC_BEST_IF_KEPT;
    return hc_model_read(model, world, j->run, j->trainer) && open_samples(j, world) &&
           hc_agree(world, hc_model_build(model, hc_mpi_allows_threads() ? threads : 1)) &&
           hc_load_model_weights(model, world, choice, &j->outputs) &&
           hc_agree(world, world.rank > 0 || hc_results_open(&j->results, model)) &&
           hc_predict_all(world, model, j->samples, &j->results);
}

static int run(hc_comm world, int count, char **arguments) {
    job j = {.overlap = USUAL_OVERLAP, .results.outputs = &j.outputs};
    if (!read_flags(&j, count, arguments))
        return HC_MISUSE;
    bool ok = predict(&j, world);
    hc_path summary = ok ? hc_describe_results(&j.results) : (hc_path){""};
    ok = hc_results_close(&j.results) && ok;
    ok = hc_agree(world, hc_outputs_commit(&j.outputs, ok));
    if (ok)
        hc_info("%s", summary.text);
    for (int i = 0; j.samples && i < j.model.readers.count; i++)
        hc_samples_close(&j.samples[i]);
    hc_model_free(&j.model);
    return ok ? HC_SUCCESS : HC_FAILURE;
}

const hc_subcommand hc_predict_command = {
    "predict", "apply a trained network to samples of any size",
    "RUN DATA -o FILE [flags]\n\n"
    "RUN is a training run's output folder, the project around it, or a checkpoint. DATA is an\n"
    "array, HDF5, NIfTI, TFRecord or picture file, or a folder or .txt list of such. Each sample\n"
    "gets one result, in their order. Under mpiexec the ranks share the work. A network with\n"
    "several input layers takes a DATA for each, in the order of its params.\n\n"
    "  -o FILE           .npy (names go to FILE.names.txt), .csv, .h5, .nii or .nii.gz, or a\n"
    "                    folder, which gets a file for each sample\n"
    "  --shares          write each class's share, in place of the likeliest class\n"
    "  --best, --last    which weights (default: the best, if the run has kept them)\n"
    "  --overlap S       the share that windows in a larger sample have in common (0.5)\n"
    "  --key NAME        the array, if a .npz or HDF5 file has several\n"
    "  --channels-first  arrays have their features before z, y and x\n"
    "  --channels-last   or after them (default: as in the run)\n"
    "  --trainer NAME    whose network, if the run has several\n"
    "  --force           replace files that exist\n"
    "  -t N              threads on each rank (default: its cores)\n\n"
    "Example: hypercol predict output scan.nii.gz -o organs.nii.gz",
    .run_together = run};
