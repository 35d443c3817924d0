#include "mpi/sums.h"

// Keeps the threads' parts in different cache lines.
enum { GAP = 3 };

bool hc_sums_create(hc_sums *sums, hc_pool *pool, const hc_grid *grid, hc_domain domain, int width,
                    int threads) {
    int64_t stride = (int64_t)hc_subdomain_of(grid, domain).shape.nb * width + GAP;
    *sums = (hc_sums){grid, domain, width, threads, stride};
    sums->parts = hc_pool_alloc(pool, hc_product(threads, stride), sizeof(hc_sum));
    sums->totals = hc_pool_alloc(pool, hc_product(domain.shape.nb, width), sizeof(hc_sum));
    return sums->parts && sums->totals;
}

void hc_sums_clear(hc_sums *sums) {
    memset(sums->parts, 0, (size_t)(sums->threads * sums->stride) * sizeof(hc_sum));
}

static int64_t total_count(const hc_sums *sums) {
    return (int64_t)sums->domain.shape.nb * sums->width;
}

// Adds the threads' parts to totals that lie `step` apart for successive batch elements.
static void merge_threads(const hc_sums *sums, hc_sum *totals, int64_t step) {
    hc_box own = hc_subdomain_of(sums->grid, sums->domain);
    for (int thread = 0; thread < sums->threads; thread++)
        for (int b = 0; b < own.shape.nb; b++)
            for (int i = 0; i < sums->width; i++)
                hc_sum_merge(totals + (own.first_element + b) * step + i,
                             hc_sums_part(sums, thread, b) + i);
}

void hc_reduce_in_slice(hc_sums *sums) {
    hc_box own = hc_subdomain_of(sums->grid, sums->domain);
    hc_sum *first = sums->totals + (int64_t)own.first_element * sums->width;
    int64_t count = (int64_t)own.shape.nb * sums->width;
    memset(first, 0, (size_t)count * sizeof *first);
    merge_threads(sums, sums->totals, sums->width);
    if (!sums->domain.replicated)
        hc_reduce_sums(sums->grid->slice, first, count);
}

void hc_reduce_over_batch(hc_sums *sums) {
    memset(sums->totals, 0, (size_t)sums->width * sizeof(hc_sum));
    if (hc_counts_in_sums(sums->grid, sums->domain))
        merge_threads(sums, sums->totals, 0);
    hc_reduce_sums(sums->grid->all, sums->totals, sums->width);
}

void hc_reduce_together(hc_sums *first, hc_sum *room) {
    if (!first)
        return;
    hc_sum *message = first->next ? room : first->totals, *at = message;
    for (hc_sums *sums = first; sums; at += total_count(sums), sums = sums->next) {
        memset(at, 0, (size_t)total_count(sums) * sizeof *at);
        if (hc_counts_in_sums(sums->grid, sums->domain))
            merge_threads(sums, at, sums->width);
    }
    hc_reduce_sums(first->grid->all, message, at - message);
    for (hc_sums *sums = first; sums; message += total_count(sums), sums = sums->next)
        memmove(sums->totals, message, (size_t)total_count(sums) * sizeof *message);
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the signature
static void merge_all(void *parts, void *totals, int *count, MPI_Datatype *type) {
    (void)type;
    for (int i = 0; i < *count; i++)
        hc_sum_merge((hc_sum *)totals + i, (const hc_sum *)parts + i);
}

void hc_reduce_sums(hc_comm comm, hc_sum *sums, int64_t count) {
    hc_count_reduction(comm, count, sizeof *sums);
    if (!hc_has_peers(comm))
        return;
    MPI_Datatype type;
    MPI_Op merger;
    MPI_Type_contiguous(sizeof *sums / sizeof(int64_t), MPI_INT64_T, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(merge_all, true, &merger);
    hc_all_reduce(comm, sums, count, sizeof *sums, type, merger);
    MPI_Op_free(&merger);
    MPI_Type_free(&type);
}
