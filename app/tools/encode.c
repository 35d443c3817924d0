#include "app/commands.h"

#include "app/encode/code_file.h"
#include "app/encode/request.h"
#include "base/error.h"
#include "params/flags.h"

#include <string.h>

enum { MOST_THREADS = 4096, FINEST_GRID = 1024, LONGEST_STRIDE = 1 << 15, WIDEST_WINDOW = 10000 };

static bool check_numbers(const hc_encode_request *r) {
    for (int i = 0; i < r->lambdas.count; i++)
        if (r->lambdas.values[i] < FLT_MIN || r->lambdas.values[i] > FLT_MAX)
            return hc_fail("--lambda is %g, but must be a float above 0", r->lambdas.values[i]);
    for (int i = 0; i < r->stride.count; i++) {
        double stride = r->stride.values[i];
        if (i >= HC_AXES || stride < 1 || stride > LONGEST_STRIDE ||
            stride != exp2(round(log2(stride))))
            return hc_fail("--stride takes a power of two, or one for each axis as [Z,]Y,X");
    }
    if (r->tolerance < 0 || r->tolerance >= 1)
        return hc_fail("--tolerance is %g, but must be at least 0 and below 1", r->tolerance);
    if (r->local_mean < 0 || r->local_mean > WIDEST_WINDOW)
        return hc_fail("--local-mean is %g, but takes a width from 0 to %d pixels", r->local_mean,
                       WIDEST_WINDOW);
    return r->peak >= 0 || hc_fail("--peak is %g, but must be above 0", r->peak);
}

static bool check_combination(const hc_encode_request *r) {
    if (r->is_signed && r->is_nonnegative)
        return hc_fail("give --signed or --nonnegative, not both");
    if (r->is_matrix && r->stride.count > 0)
        return hc_fail("give --stride or --matrix, not both");
    if (r->codes && !hc_is_code_file(r->codes))
        return hc_fail("-o is \"%s\", but must end in .npy, .npz or .pvp", r->codes);
    if (r->lambdas.count > 1 && (r->codes || r->reconstructions))
        return hc_fail("several lambdas give a table; -o and --reconstruct take one");
    if (r->grid > 0 && r->pooling == HC_NO_POOLING)
        return hc_fail("--grid goes with --pool mean or --pool max");
    if (r->pooling != HC_NO_POOLING && !r->codes)
        return hc_fail("--pool changes the codes that are written, so it needs -o");
    if (r->shifts > 0 && r->codes && !r->reconstructions && !r->references)
        return hc_fail(
            "--shifts changes only reconstructions, so it needs --reconstruct or --reference");
    return r->peak == 0 || r->references || r->lambdas.count > 1 ||
           hc_fail("--peak is for the PSNR, which needs --reference or several lambdas");
}

static bool parse_pooling(const char *word, hc_code_pooling *pooling) {
    *pooling = !word ? HC_NO_POOLING : strcmp(word, "max") == 0 ? HC_MAX_POOLING : HC_MEAN_POOLING;
    return *pooling != HC_MEAN_POOLING || strcmp(word, "mean") == 0 ||
           hc_fail("--pool is \"%s\", but takes mean or max", word);
}

static bool read_request(hc_encode_request *r, int count, char **arguments) {
    const char *pooling = NULL;
    const hc_flag flags[] = {
        {"-o", .text = &r->codes},
        {"--pool", .text = &pooling},
        {"--grid", .integer = &r->grid, .low = 1, .high = FINEST_GRID},
        {"--reconstruct", .text = &r->reconstructions},
        {"--key", .text = &r->key},
        {"--channels-first", .is_set = &r->channels_first},
        {"--mask", .text = &r->masks},
        {"--reference", .text = &r->references},
        {"--shifts", .integer = &r->shifts, .low = 1, .high = INT32_MAX},
        {"--peak", .number = &r->peak},
        {"--force", .is_set = &r->replaces},
        {"-t", .integer = &r->threads, .low = 1, .high = MOST_THREADS, .unit = " of threads"},
        {"--code", .text = &r->choice},
        {"--lambda", .numbers = &r->lambdas},
        {"--stride", .numbers = &r->stride},
        {"--matrix", .is_set = &r->is_matrix},
        {"--signed", .is_set = &r->is_signed},
        {"--nonnegative", .is_set = &r->is_nonnegative},
        {"--tolerance", .number = &r->tolerance},
        {"--max-iterations", .integer = &r->most_iterations, .low = 1, .high = INT32_MAX},
        {"--standardize", .is_set = &r->standardizes},
        {"--local-mean", .number = &r->local_mean},
        {"--raw", .is_set = &r->is_raw},
        {NULL}};
    hc_syntax syntax = {"encode", "DICTIONARY DATA [flags]", 2, 2, flags, &r->pool};
    if (!hc_read_command_line(syntax, &count, arguments))
        return false;
    r->dictionary = arguments[0];
    r->data = arguments[1];
    return parse_pooling(pooling, &r->pooling) && check_numbers(r) && check_combination(r);
}

static int run(hc_comm world, int count, char **arguments) {
    hc_encode_request request = {.tolerance = NAN, .local_mean = NAN};
    int status = !read_request(&request, count, arguments) ? HC_MISUSE
                 : hc_encode_files(world, &request)        ? HC_SUCCESS
                                                           : HC_FAILURE;
    hc_pool_free(&request.pool);
    return status;
}

const hc_subcommand hc_encode_command = {
    "encode", "find the sparse codes of pictures or arrays; denoise and inpaint",
    "DICTIONARY DATA [flags]\n\n"
    "DICTIONARY is a run's folder (its latest dictionary), a checkpoint, or a .pvp or .npy file.\n"
    "DATA is a folder or .txt list of pictures, one picture, or a .npy or .pvp file.\n"
    "Under mpiexec the ranks share the samples.\n\n"
    "  -o FILE             a code for each sample: dense .npy, sparse .pvp, or .npz for\n"
    "                      scipy.sparse.load_npz; their names go to FILE.names.txt\n"
    "  --pool mean|max     pool each code over a grid\n"
    "  --grid N            with so many cells on each axis (default 1)\n"
    "  --reconstruct OUT   a folder for pictures, or a .png, .npy, .h5, .nii[.gz] or .pvp file\n"
    "  --key NAME          the array, if a .npz or HDF5 file has several\n"
    "  --channels-first    arrays have their features before z, y and x\n"
    "  --mask DATA         0 marks what is unknown; one for each sample, or one for all\n"
    "  --reference DATA    print the PSNR of the reconstructions against these\n"
    "  --shifts N          average the reconstructions of N offsets within the stride\n"
    "  --peak P            the full scale for the PSNR\n"
    "  --force             replace files that exist\n"
    "  -t N                threads on each rank (default: its cores)\n"
    "These replace what a run's params say; a bare file needs --lambda and --stride:\n"
    "  --code NAME         the layer or connection, if the run has several dictionaries\n"
    "  --lambda L[,L...]   several give a table of error against sparsity\n"
    "  --stride S          a power of two, or one for each axis as [Z,]Y,X\n"
    "  --matrix            in its place: each atom covers a whole sample\n"
    "  --signed            codes may be negative\n"
    "  --nonnegative       they may not\n"
    "  --tolerance T       the gap at which a solve stops\n"
    "  --max-iterations N  stop then anyway, with a warning\n"
    "  --standardize       bring each sample to mean 0 and deviation 1\n"
    "  --local-mean W      first subtract the mean in a window of W pixels\n"
    "  --raw               drop the run's own preprocessing\n\n"
    "Example: hypercol encode output photos -o codes.npy",
    .run_together = run};
