// A dictionary from a run: the code that its params describe, with the newest atoms.
#include "app/encode/load.h"

#include "app/accelerate/dependence.h"
#include "app/accelerate/loop.h"
#include "app/encode/latest.h"
#include "base/log.h"
#include "connections/weighted.h"
#include "io/output/printed.h"
#include "layers/input/input.h"
#include "layers/transfer.h"
#include "library/types.h"
#include "solver/sparse_code_layer.h"

#include <string.h>

// One dictionary of a SparseCodeLayer or of an LCA.
typedef struct {
    const hc_layer *code;
    const hc_layer *reads; // the input of a SparseCodeLayer, or the error of an LCA
    const hc_conn *owner;  // of the weights, which is the one that stores them
    bool is_reversed;      // the owner leads to the code
} candidate;

static bool add_candidate(hc_list *found, const hc_layer *code, const hc_layer *reads,
                          const hc_weights *weights, bool is_reversed) {
    hc_column *column = code->object.column;
    for (; weights->transpose_of; weights = weights->transpose_of)
        is_reversed = !is_reversed;
    HC_EACH (const hc_conn, conn, column->conns) {
        if (conn->weights != weights || hc_conn_type_of(conn)->deliver != hc_weighted_deliver ||
            (((const hc_weighted_conn *)conn)->original && !weights->copy_of))
            continue;
        candidate *added = hc_list_new(&column->pool, found, sizeof *added);
        if (added)
            *added = (candidate){code, reads, conn, is_reversed};
        return added != NULL;
    }
    return true;
}

// An LCA is driven through the transpose of its dictionary.
static bool add_candidates(hc_list *found, const hc_layer *layer) {
    const hc_sparse_problem *problem = hc_problem_of(layer);
    bool ok = true;
    for (int i = 0; problem && i < problem->input_count; i++)
        ok = ok && add_candidate(found, layer, problem->inputs[i].layer,
                                 problem->inputs[i].dictionary, false);
    if (!problem && hc_layer_type_of(layer)->is_sparse_code)
        HC_EACH (const hc_conn, conn, layer->incoming)
            if (conn->weights && conn->channel == 0 && conn->pre != layer)
                ok = ok && add_candidate(found, layer, conn->pre, conn->weights, true);
    return ok;
}

static const candidate *choose(const hc_column *column, const char *folder, const char *choice) {
    hc_list found = {0};
    HC_EACH (const hc_layer, layer, column->layers)
        if (!add_candidates(&found, layer))
            return NULL;
    const candidate *chosen = NULL;
    int matches = 0;
    HC_SCOPED(hc_buffer) names = {0};
    HC_EACH (const candidate, c, found) {
        const char *conn = c->owner->object.name, *code = c->code->object.name;
        hc_buffer_format(&names, "%s%s (of %s)", names.size ? ", " : "", conn, code);
        if (!choice || strcmp(choice, conn) == 0 || strcmp(choice, code) == 0) {
            chosen = c;
            matches++;
        }
    }
    if (found.count == 0)
        hc_error_set("%s has no SparseCodeLayer and no LCA; name the file of a connection's "
                     "weights to use those",
                     folder);
    else if (matches != 1)
        hc_error_set("%s has the dictionar%s %s; choose one with --code NAME", folder,
                     found.count == 1 ? "y" : "ies", hc_buffer_text(&names));
    return matches == 1 ? chosen : NULL;
}

// A layer, and the factor by which its activity reaches the code's energy.
typedef struct {
    const hc_layer *layer;
    double scale;
} scaled_layer;

static scaled_layer source_of(const hc_conn *conn, double scale) {
    return (scaled_layer){conn->pre, scale * conn->post->channel_scale[conn->channel] *
                                         hc_number_of(&conn->object, "scale", 1)};
}

// Goes back through layers that only pass on one other layer, perhaps scaled.
static scaled_layer trace_back(scaled_layer at) {
    while (hc_is_one_of(&at.layer->object, "HyPerLayer") && at.layer->inputs.count == 1) {
        const hc_conn *conn = at.layer->inputs.items[0];
        if (!hc_is_one_of(&conn->object, "IdentConn RescaleConn") ||
            conn->pre->phase >= at.layer->phase)
            break;
        at = source_of(conn, at.scale);
    }
    return at;
}

// The threshold, and what the error adds to the reconstruction, are the nearest that it has.
static scaled_layer approximate_lca(const candidate *chosen, hc_dictionary *dictionary) {
    hc_warn("%s. So these codes, which minimise the L1 energy, differ from the run's",
            hc_error_take().text);
    const hc_threshold *rule = hc_threshold_of(chosen->code);
    dictionary->lambda = rule ? rule->threshold : 0;
    HC_EACH (const hc_conn, conn, chosen->reads->inputs)
        if (hc_is_one_of(&conn->object, "IdentConn RescaleConn") &&
            !hc_depends_on(conn->pre, chosen->code))
            return source_of(conn, 1);
    return (scaled_layer){chosen->reads, 1};
}

static scaled_layer take_lca(const candidate *chosen, hc_dictionary *dictionary) {
    hc_loop loop;
    if (!hc_recognise_loop(chosen->code, &chosen->code->object.column->pool, &loop))
        return approximate_lca(chosen, dictionary);
    const hc_error_term *term = loop.terms.items[0];
    HC_EACH (const hc_error_term, other, loop.terms)
        term = other->drive->pre == chosen->reads ? other : term;
    const hc_summand *input = term->summands.items[0];
    dictionary->lambda = (float)(loop.threshold / term->weight);
    dictionary->is_signed = loop.is_signed;
    return (scaled_layer){input->conn->pre, input->scale};
}

static scaled_layer take_solver(const candidate *chosen, hc_dictionary *dictionary) {
    const hc_sparse_problem *problem = hc_problem_of(chosen->code);
    dictionary->lambda = problem->lambda;
    dictionary->is_signed = problem->is_signed;
    dictionary->tolerance = problem->tolerance;
    dictionary->most_iterations = problem->most_iterations;
    return (scaled_layer){chosen->reads, 1};
}

// The column goes before the dictionary does.
static void keep_numbers(hc_pool *pool, hc_array *numbers) {
    double *kept = hc_pool_alloc(pool, numbers->count, sizeof *kept);
    for (int i = 0; kept && i < numbers->count; i++)
        kept[i] = numbers->values[i];
    numbers->values = kept;
}

static void take_settings(const candidate *chosen, hc_pool *pool, hc_dictionary *dictionary) {
    scaled_layer source =
        trace_back((hc_problem_of(chosen->code) ? take_solver : take_lca)(chosen, dictionary));
    const hc_layer *layer = source.layer;
    const hc_input_layer *input = hc_as_input(layer);
    dictionary->input_scale = source.scale == 1 ? 0 : (float)source.scale;
    if (!input) {
        hc_info("%s encodes %s, which is no input layer, so the data must be like its activity.",
                chosen->code->object.name, layer->object.name);
        return;
    }
    dictionary->transform = input->transform;
    dictionary->preprocessing = input->preprocessing;
    keep_numbers(pool, &dictionary->preprocessing.means);
    keep_numbers(pool, &dictionary->preprocessing.deviations);
    if (hc_number_of(&layer->object, "autoResizeFlag", 0) != 0)
        hc_info("The run resized its pictures to %d x %d; these keep their own sizes.",
                layer->domain.shape.nx, layer->domain.shape.ny);
}

static bool take_geometry(const candidate *chosen, hc_loaded_dictionary *loaded) {
    hc_dictionary *dictionary = &loaded->dictionary;
    const hc_geometry *stored = &chosen->owner->weights->geometry;
    if (hc_weight_count(stored) != hc_weight_count(&dictionary->geometry))
        return hc_fail("%s does not fit %s as the run's params describe it", loaded->file.text,
                       chosen->owner->object.name);
    dictionary->is_matrix = chosen->code->domain.replicated;
    dictionary->geometry = chosen->is_reversed ? hc_reverse_geometry(stored) : *stored;
    loaded->takes_volumes = chosen->code->object.column->shape.nz > 1;
    if (!chosen->is_reversed)
        return true;
    float *atoms = hc_pool_alloc(loaded->pool, hc_weight_count(stored), sizeof *atoms);
    if (atoms)
        hc_transpose_weights(stored, dictionary->atoms, atoms);
    dictionary->atoms = atoms;
    return atoms != NULL;
}

static bool load_chosen(const char *folder, const candidate *chosen, hc_loaded_dictionary *loaded) {
    hc_stored_weights latest;
    if (!hc_find_latest_weights(folder, chosen->owner, &latest) ||
        !hc_load_atoms(latest.file.text, loaded) || !take_geometry(chosen, loaded))
        return false;
    hc_info("Dictionary: %s of %s at t = %.15g, from %s", chosen->owner->object.name,
            chosen->code->object.name, latest.time, loaded->file.text);
    take_settings(chosen, loaded->pool, &loaded->dictionary);
    return true;
}

bool hc_load_run_dictionary(const char *folder, const char *choice, hc_loaded_dictionary *loaded) {
    hc_path run = hc_find_run(folder);
    if (run.text[0] == '\0')
        return hc_fail("%s has no pv.params; a dictionary is a run's outputPath, a checkpoint, or "
                       "a PVP or .npy file",
                       folder);
    folder = run.text;
    hc_column *column =
        hc_read_printed_params(hc_find_printed_params(folder).text, hc_built_in_types());
    const candidate *chosen = column ? choose(column, folder, choice) : NULL;
    bool ok = chosen && load_chosen(folder, chosen, loaded);
    hc_column_free(column);
    return ok;
}
