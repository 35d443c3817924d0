#include "solver/atoms.h"

#include "column/step/threads.h"
#include "connections/plans.h"

#include <string.h>

// Smaller blocks would have too few positions to shuffle.
enum { SHORTEST_UNIT = 4 };

static int common_multiple(int a, int b) {
    int multiple = a;
    while (multiple % b != 0)
        multiple += a;
    return multiple;
}

hc_conv_plan *hc_plan_correlation(hc_column *column, hc_geometry geometry, hc_shape input,
                                  hc_shape output, const hc_tensor *weights) {
    input.nb = output.nb = 1;
    hc_conv_problem problem = {HC_CONV_DICTIONARY,
                               geometry,
                               .input = {input, {.shape = input}, 1},
                               .output = {output, {.shape = output}, 1},
                               .allows_rounding = true,
                               .passes[HC_FORWARD] = true,
                               .weight_sets = 1,
                               .weights = weights};
    return hc_column_plan(column, &problem);
}

static int64_t part_size(const hc_code_input *input) {
    return hc_element_size(hc_patch_shape(&input->dictionary->geometry));
}

bool hc_atoms_allocate(hc_atoms *atoms, const hc_sparse_problem *problem) {
    hc_column *column = problem->code->object.column;
    *atoms =
        (hc_atoms){problem, .unit.at = {SHORTEST_UNIT, SHORTEST_UNIT, SHORTEST_UNIT},
                   .cell = {1, .extent = {1, 1, 1}, problem->code->domain.shape.nf}, .version = -1};
    for (int i = 0; i < problem->input_count; i++) {
        const hc_code_input *input = &problem->inputs[i];
        atoms->plans[i] =
            hc_plan_correlation(column, input->dictionary->geometry, input->layer->domain.shape,
                                problem->code->domain.shape, &input->dictionary->values);
        if (!atoms->plans[i])
            return false;
        const hc_conv_traits *traits = hc_conv_traits_of(atoms->plans[i], HC_FORWARD);
        atoms->unit.y = common_multiple(atoms->unit.y, traits->row_multiple);
        atoms->unit.x = common_multiple(atoms->unit.x, traits->column_multiple);
        for (int a = 0; a < HC_AXES; a++)
            atoms->cell.extent[a] =
                common_multiple(input->dictionary->geometry.axis[a].shrink, atoms->cell.extent[a]);
        atoms->size += part_size(input);
    }
    int stride = HC_ATOM_VECTORS * column->kernels->lanes;
    atoms->size = hc_round_up64(atoms->size, stride);
    int64_t count = hc_element_size(atoms->cell);
    if (count > INT32_MAX || atoms->size > INT32_MAX)
        return hc_fail("%.4g atoms of %.4g values are too many", (double)count,
                       (double)atoms->size);
    hc_shape shape = {.nb = 1, .nz = 1, .ny = (int)count, .nx = 1, .nf = (int)atoms->size};
    return hc_tensor_create(&atoms->packed, &column->pool, shape, (hc_point){.x = 0});
}

static void pack_atoms(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    hc_atoms *atoms = context;
    for (int64_t neuron = first; neuron < end; neuron++) {
        hc_point at = hc_point_at(atoms->cell, neuron / atoms->cell.nf);
        float *packed = hc_tensor_write(&atoms->packed) + neuron * atoms->size;
        for (int i = 0; i < atoms->problem->input_count; i++) {
            const hc_code_input *input = &atoms->problem->inputs[i];
            int64_t size = part_size(input);
            int64_t atom =
                hc_first_kernel(&input->dictionary->geometry, at) + neuron % atoms->cell.nf;
            memcpy(packed, hc_weights_read(input->dictionary, 0) + atom * size,
                   (size_t)size * sizeof *packed);
            packed += size;
        }
    }
}

bool hc_atoms_refresh(hc_atoms *atoms) {
    const hc_sparse_problem *problem = atoms->problem;
    int64_t version = 0;
    for (int i = 0; i < problem->input_count; i++) {
        version += problem->inputs[i].dictionary->version;
        hc_conv_pack(atoms->plans[i], problem->inputs[i].dictionary->version);
    }
    if (version == atoms->version)
        return false;
    atoms->version = version;
    hc_parallel_for(problem->code->object.column, hc_element_size(atoms->cell), pack_atoms, atoms);
    return true;
}

void hc_correlate_atoms(const hc_atoms *atoms, int input, hc_field residual, hc_box box,
                        float *correlations, int thread) {
    hc_conv_job job = {HC_FORWARD, .scale = 1, .overwrites = input == 0};
    hc_slice_box slice = {correlations, (int64_t)box.shape.nx * box.shape.nf,
                          box.origin.z, box.origin.y,
                          box.origin.x, box.shape.ny,
                          box.shape.nx};
    for (; slice.z < box.origin.z + box.shape.nz; slice.z++) {
        hc_conv_run_tile(atoms->plans[input], &job, &(hc_conv_tile){0, thread, residual, slice});
        slice.values += slice.ny * slice.stride_y;
    }
}
