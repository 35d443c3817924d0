#include "column/interface/generators.h"

#include "column/interface/layer.h"
#include "column/step/threads.h"

#include <string.h>

enum { COPIED_AT_ONCE = 1 << 12 };

static hc_box held_box(const hc_generators *generators) {
    return hc_box_with_halo(hc_subdomain_of(&generators->owner->column->grid, generators->domain),
                            generators->words.halo);
}

// A run of this rank's generators that are neighbours in the whole sequence too.
typedef struct {
    hc_generator *generators;
    int64_t first, count;
} run;

static run held_row(const hc_generators *generators, int64_t index) {
    hc_point halo = generators->words.halo;
    hc_shape whole = hc_shape_with_halo(generators->domain.shape, halo);
    hc_box held = held_box(generators);
    int y = (int)(index % held.shape.ny), z = (int)(index / held.shape.ny % held.shape.nz);
    int element = (int)(index / held.shape.ny / held.shape.nz);
    int64_t slice = (int64_t)(held.first_element + element) * whole.nz + held.origin.z + halo.z + z;
    int64_t row = slice * whole.ny + held.origin.y + halo.y + y, nf = whole.nf / HC_GENERATOR_WORDS;
    return (run){hc_generators_at(generators, element, z - halo.z, y - halo.y, -halo.x),
                 (row * whole.nx + held.origin.x + halo.x) * nf, held.shape.nx * nf};
}

static void seed_rows(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const hc_generators *generators = context;
    for (int64_t index = first; index < end; index++) {
        run row = held_row(generators, index);
        for (int64_t i = 0; i < row.count; i++)
            row.generators[i] =
                hc_generator_seeded(generators->first_seed + (uint32_t)(row.first + i));
    }
}

bool hc_generators_create_from(hc_generators *generators, hc_object *owner, hc_domain domain,
                               hc_point halo, uint32_t first_seed) {
    hc_column *column = owner->column;
    domain.shape.nf *= HC_GENERATOR_WORDS;
    *generators = (hc_generators){.owner = owner, .domain = domain, .first_seed = first_seed};
    if (!hc_tensor_create(&generators->words, &column->pool,
                          hc_subdomain_of(&column->grid, domain).shape, halo))
        return false;
    hc_parallel_for(column, hc_row_count(held_box(generators).shape), seed_rows, generators);
    return true;
}

bool hc_generators_create(hc_generators *generators, hc_object *owner, hc_domain domain,
                          hc_point halo) {
    int64_t count = hc_shape_size(hc_shape_with_halo(domain.shape, halo));
    return hc_generators_create_from(generators, owner, domain, halo,
                                     hc_column_take_seeds(owner->column, count));
}

hc_state *hc_generators_declare(hc_generators *generators, unsigned flags) {
    return hc_declare(generators->owner, "_rand_state",
                      (hc_state){.kind = HC_STATE_FIELD,
                                 .flags = flags | HC_STATE_WITH_HALO,
                                 .data = &generators->words,
                                 .number_type = HC_UINT32,
                                 .domain = generators->domain,
                                 .levels = 1});
}

static int64_t sequence_length(const hc_generators *generators) {
    return hc_shape_size(hc_shape_with_halo(generators->domain.shape, generators->words.halo)) /
           HC_GENERATOR_WORDS;
}

// Copies between a piece of the sequence and what this rank holds of it. Pieces come in order, and
// `next_row` is the first row that reaches beyond the earlier ones.
static void pass_piece(const hc_generators *generators, int64_t *next_row, run piece, bool taking) {
    int64_t rows = hc_row_count(held_box(generators).shape), end = piece.first + piece.count;
    for (; *next_row < rows; ++*next_row) {
        run row = held_row(generators, *next_row);
        int64_t first = hc_max64(row.first, piece.first);
        int64_t count = hc_min64(row.first + row.count, end) - first;
        if (count <= 0)
            return;
        hc_generator *held = row.generators + (first - row.first);
        hc_generator *passed = piece.generators + (first - piece.first);
        memcpy(taking ? held : passed, taking ? passed : held, (size_t)count * sizeof *held);
        if (row.first + row.count > end)
            return;
    }
}

void hc_generators_copy(const hc_generators *from, hc_generators *to) {
    hc_generator buffer[COPIED_AT_ONCE];
    int64_t length = hc_min64(sequence_length(from), sequence_length(to)), from_row = 0, to_row = 0;
    for (int64_t first = 0; first < length; first += COPIED_AT_ONCE) {
        run piece = {buffer, first, hc_min64(COPIED_AT_ONCE, length - first)};
        memset(buffer, 0, sizeof buffer);
        pass_piece(from, &from_row, piece, false);
        hc_or_bytes(from->owner->column->grid.all, buffer, sizeof buffer);
        pass_piece(to, &to_row, piece, true);
    }
}
