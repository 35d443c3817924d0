#include "mpi/reduce.h"

#include <string.h>

// Sums that run side by side, so that no addition waits for the one before.
enum { LANES = 8 };

typedef struct {
    double sum[LANES], squares[LANES];
    float least[LANES], greatest[LANES];
} lanes;

static void add_partial(hc_partial_sum *total, const hc_partial_sum *part) {
    total->sum += part->sum;
    total->squares += part->squares;
    total->count += part->count;
    total->least = part->least < total->least ? part->least : total->least;
    total->greatest = part->greatest > total->greatest ? part->greatest : total->greatest;
}

static inline void add_to_lanes(lanes *to, const float *values, int count, double centre) {
#pragma omp simd
    for (int i = 0; i < count; i++) {
        to->sum[i] += values[i];
        to->squares[i] += (values[i] - centre) * (values[i] - centre);
        to->least[i] = values[i] < to->least[i] ? values[i] : to->least[i];
        to->greatest[i] = values[i] > to->greatest[i] ? values[i] : to->greatest[i];
    }
}

hc_partial_sum hc_sum_values(const float *values, int64_t count, double centre) {
    lanes all = {.sum = {0}};
    hc_fill(all.least, LANES, INFINITY);
    hc_fill(all.greatest, LANES, -INFINITY);
    hc_partial_sum total = hc_empty_sum();
    total.count = (double)count;
    for (; count >= LANES; count -= LANES, values += LANES)
        add_to_lanes(&all, values, LANES, centre);
    add_to_lanes(&all, values, (int)count, centre);
    for (int i = 0; i < LANES; i++)
        add_partial(&total, &(hc_partial_sum){all.sum[i], all.squares[i], 0, all.least[i],
                                              all.greatest[i]});
    return total;
}

bool hc_reduction_create(hc_reduction *reduction, hc_pool *pool, const hc_grid *grid,
                         hc_domain domain) {
    hc_shape shape = hc_subdomain_of(grid, domain).shape;
    int64_t rows = (int64_t)shape.nb * shape.nz * shape.ny;
    *reduction = (hc_reduction){grid, domain, hc_pool_alloc(pool, rows, sizeof(hc_partial_sum))};
    return reduction->rows != NULL;
}

// Sets the totals of the whole batch to this rank's part in them, which is none unless it `counts`.
static void add_rows(hc_reduction *reduction, hc_partial_sum *totals, bool counts) {
    hc_box own = hc_subdomain_of(reduction->grid, reduction->domain);
    const hc_partial_sum *term = reduction->rows;
    for (int b = 0; b < reduction->domain.shape.nb; b++)
        totals[b] = hc_empty_sum();
    for (int b = 0; counts && b < own.shape.nb; b++)
        for (int64_t row = 0; row < (int64_t)own.shape.nz * own.shape.ny; row++)
            add_partial(&totals[own.first_element + b], term++);
    reduction->totals = totals;
}

void hc_reduce_slice(hc_reduction *reduction, hc_partial_sum *totals) {
    hc_box own = hc_subdomain_of(reduction->grid, reduction->domain);
    add_rows(reduction, totals, true);
    if (!reduction->domain.replicated)
        hc_reduce_partials(reduction->grid->slice, totals + own.first_element, own.shape.nb);
}

void hc_reduce_batch(hc_reduction *first, hc_partial_sum *totals) {
    int64_t used = 0;
    for (hc_reduction *r = first; r; used += r->domain.shape.nb, r = r->next)
        add_rows(r, totals + used, hc_counts_in_sums(r->grid, r->domain));
    if (first)
        hc_reduce_partials(first->grid->all, totals, used);
}

void hc_reduce_vectors(const hc_grid *grid, hc_domain domain, const float *terms, int64_t count,
                       int64_t width, double *totals) {
    int elements = hc_subdomain_of(grid, domain).shape.nb;
    memset(totals, 0, (size_t)(elements * width) * sizeof *totals);
    for (int b = 0; b < elements; b++)
        for (int64_t term = 0; term < count; term++, terms += width)
            for (int64_t i = 0; i < width; i++)
                totals[b * width + i] += terms[i];
    if (!domain.replicated)
        hc_sum_doubles(grid->slice, totals, elements * width);
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the signature
static void add_partials(void *parts, void *totals, int *count, MPI_Datatype *type) {
    (void)type;
    for (int i = 0; i < *count; i++) {
        const hc_partial_sum *part = (const hc_partial_sum *)parts + i;
        hc_partial_sum *total = (hc_partial_sum *)totals + i;
        // Ranks may take the two in either order, so neither a NaN nor a zero's sign may tell.
        double least = fmin(total->least, part->least) + 0.0;
        double greatest = fmax(total->greatest, part->greatest) + 0.0;
        add_partial(total, part);
        total->least = least;
        total->greatest = greatest;
    }
}

void hc_reduce_partials(hc_comm comm, hc_partial_sum *partials, int64_t count) {
    hc_count_reduction(comm, count, sizeof *partials);
    if (!hc_has_peers(comm))
        return;
    MPI_Datatype type;
    MPI_Op addition;
    MPI_Type_contiguous(sizeof *partials / sizeof(double), MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(add_partials, true, &addition);
    hc_all_reduce(comm, partials, count, sizeof *partials, type, addition);
    MPI_Op_free(&addition);
    MPI_Type_free(&type);
}

void hc_sum_doubles(hc_comm comm, double *values, int64_t count) {
    hc_count_reduction(comm, count, sizeof *values);
    hc_all_reduce(comm, values, count, sizeof *values, MPI_DOUBLE, MPI_SUM);
}

void hc_start_sum(hc_comm comm, float *values, int count, hc_running_sum *sum) {
    hc_count_reduction(comm, count, sizeof *values);
    sum->is_pending = hc_has_peers(comm);
    if (sum->is_pending)
        MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_FLOAT, MPI_SUM, comm.handle, &sum->request);
}

void hc_nudge_sum(hc_running_sum *sum) {
    int done = 1;
    if (sum->is_pending)
        MPI_Test(&sum->request, &done, MPI_STATUS_IGNORE);
    sum->is_pending = !done;
}

void hc_finish_sum(hc_running_sum *sum) {
    if (sum->is_pending)
        HC_WAITING(MPI_Wait(&sum->request, MPI_STATUS_IGNORE));
    sum->is_pending = false;
}
