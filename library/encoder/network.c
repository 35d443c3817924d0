#include "library/encoder/network.h"

#include "base/error.h"

static void print_solver(const hc_dictionary *dictionary, bool is_masked, hc_buffer *text) {
    hc_buffer_format(text,
                     "logFile = NULL; inputLayerName = \"Input\"; dictionaryConnName = "
                     "\"Dictionary\"; lambda = %.9g; signed = %s; %s",
                     dictionary->lambda, dictionary->is_signed ? "true" : "false",
                     is_masked ? "maskLayerName = \"Mask\"; " : "");
    if (dictionary->tolerance >= 0)
        hc_buffer_format(text, "tolerance = %.17g; ", dictionary->tolerance);
    if (dictionary->most_iterations > 0)
        hc_buffer_format(text, "maxIterations = %d; ", dictionary->most_iterations);
}

static void print_code(const hc_dictionary *dictionary, hc_encoder_network network,
                       hc_buffer *text) {
    bool is_given = network.task == HC_DECODING;
    hc_buffer_format(text, "%s \"Code\" = { phase = 1; sparseLayer = true; nf = %d; ",
                     is_given ? "ConstantLayer" : "SparseCodeLayer", dictionary->geometry.filters);
    for (int a = 0; a < HC_AXES && !dictionary->is_matrix; a++) {
        hc_axis axis = dictionary->geometry.axis[a];
        hc_buffer_format(text, "n%cScale = %.17g; ", hc_axis_letter(a),
                         (double)axis.shrink / axis.stretch);
    }
    if (!is_given)
        print_solver(dictionary, network.mask_features > 0, text);
    hc_buffer_format(text, "%s};\n", dictionary->is_matrix ? "broadcastFlag = true; " : "");
}

// This and the next leave the dictionary's group open.
static void print_learner(hc_encoder_network network, hc_buffer *text) {
    hc_buffer_format(text, "%s nf = %d; phase = 2; };\n",
                     network.mask_features > 0 ? "MaskLayer \"Error\" = { maskMethod = \"layer\"; "
                                                 "maskLayerName = \"Mask\";"
                                               : "HyPerLayer \"Error\" = {",
                     network.shape.nf);
    hc_buffer_format(text, "IdentConn \"InputToError\" = { channelCode = 0; };\n"
                           "DictionaryConn \"Dictionary\" = { postLayerName = \"Error\"; "
                           "channelCode = 1; ");
}

static void print_fixed_atoms(hc_encoder_network network, hc_buffer *text) {
    if (network.reconstructs)
        hc_buffer_format(text, "HyPerLayer \"Recon\" = { nf = %d; phase = 2; };\n",
                         network.shape.nf);
    hc_buffer_format(text,
                     "HyPerConn \"Dictionary\" = { postLayerName = \"%s\"; channelCode = %d; "
                     "plasticityFlag = false; weightInitType = \"UniformWeight\"; "
                     "normalizeMethod = \"none\"; ",
                     network.reconstructs ? "Recon" : "Input", network.reconstructs ? 0 : -1);
}

bool hc_print_network(const hc_dictionary *dictionary, hc_encoder_network network,
                      hc_buffer *text) {
    hc_shape shape = network.shape, patch = hc_patch_shape(&dictionary->geometry);
    hc_buffer_format(text,
                     "HyPerCol \"column\" = { nx = %d; ny = %d; nz = %d; nbatch = %d; "
                     "stopTime = infinity; };\nConstantLayer \"Input\" = { nf = %d; };\n",
                     shape.nx, shape.ny, shape.nz, shape.nb, shape.nf);
    if (network.mask_features > 0)
        hc_buffer_format(text, "ConstantLayer \"Mask\" = { nf = %d; };\n", network.mask_features);
    print_code(dictionary, network, text);
    (network.task == HC_LEARNING ? print_learner : print_fixed_atoms)(network, text);
    hc_buffer_format(text, "preLayerName = \"Code\"; nxp = %d; nyp = %d; nzp = %d; };\n", patch.nx,
                     patch.ny, patch.nz);
    return !hc_error_pending();
}
