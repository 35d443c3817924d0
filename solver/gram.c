#include "solver/gram.h"

#include <string.h>

// Short atoms are as soon correlated directly. For very many, a dictionary that learns would spend
// more on each new matrix than its batch saves.
enum { SHORTEST_ATOM = 32, MOST_ATOMS = 2048 };

static bool is_worthwhile(const hc_sparse_problem *problem) {
    int64_t length = 0;
    for (int i = 0; i < problem->input_count; i++) {
        const hc_geometry *geometry = &problem->inputs[i].dictionary->geometry;
        for (const hc_axis *axis = geometry->axis; axis < geometry->axis + HC_AXES; axis++)
            if (axis->shrink > 1 || axis->patch != axis->stretch || problem->inputs[i].mask)
                return false;
        length += hc_element_size(hc_patch_shape(geometry));
    }
    return length >= SHORTEST_ATOM && problem->code->domain.shape.nf <= MOST_ATOMS;
}

// G is the convolution of the packed atoms, one to a pixel, with themselves as 1 x 1 filters.
bool hc_gram_allocate(hc_gram *gram, const hc_atoms *atoms) {
    *gram = (hc_gram){atoms};
    if (!is_worthwhile(atoms->problem))
        return true;
    hc_column *column = atoms->problem->code->object.column;
    hc_shape input = atoms->packed.shape, output = input;
    output.nf = atoms->cell.nf;
    hc_axis single = hc_centred_axis(1, 1, 1);
    hc_geometry geometry = {{single, single, single}, .filters = output.nf, .channels = input.nf};
    gram->plan = hc_plan_correlation(column, geometry, input, output, &atoms->packed);
    return gram->plan && hc_tensor_create(&gram->matrix, &column->pool, output, (hc_point){.x = 0});
}

void hc_gram_refresh(hc_gram *gram) {
    if (!gram->plan)
        return;
    hc_conv_pack(gram->plan, gram->atoms->version);
    hc_conv_run(gram->plan, &(hc_conv_job){HC_FORWARD,
                                           {.shape = gram->matrix.shape},
                                           .input = &gram->atoms->packed,
                                           .result = &gram->matrix,
                                           .scale = 1,
                                           .overwrites = true});
}

void hc_gram_apply(const hc_gram *gram, const hc_block_set *set, hc_box positions,
                   hc_code_view from, hc_code_view to) {
    const hc_kernels *kernels = gram->atoms->problem->code->object.column->kernels;
    int features = positions.shape.nf;
    for (int64_t row = 0; row < hc_row_count(positions.shape); row++) {
        hc_point at = hc_start_of_row(positions, row);
        memcpy(hc_code_at(to, at, features), hc_code_at(from, at, features),
               (size_t)positions.shape.nx * features * sizeof(float));
    }
    for (const hc_site *site = set->sites; site < set->sites + set->site_count; site++)
        kernels->sparse_code.subtract_gram_rows(features, hc_gram_rows(gram),
                                                set->coordinates + site->first, site->count,
                                                hc_code_at(to, site->at, features));
}
