#include "layers/following/statistics.h"

#include "column/step/tiles.h"

// Sums that run side by side, so that no addition waits for the one before.
enum { STRANDS = 8 };

hc_partial_sum hc_sum_values(const float *values, int64_t count, double centre) {
    double sums[STRANDS] = {0}, squares[STRANDS] = {0};
    float least = INFINITY, greatest = -INFINITY;
    for (int64_t at = 0; at < count; at += STRANDS) {
        for (int i = 0; i < hc_min64(STRANDS, count - at); i++) {
            float value = values[at + i];
            sums[i] += value;
            squares[i] += (value - centre) * (value - centre);
            least = value < least ? value : least;
            greatest = value > greatest ? value : greatest;
        }
    }
    hc_partial_sum partial = {.count = (double)count, .least = least, .greatest = greatest};
    for (int i = 0; i < STRANDS; i++) {
        partial.sum += sums[i];
        partial.squares += squares[i];
    }
    return partial;
}

bool hc_statistics_create(hc_statistics *statistics, hc_layer *layer) {
    hc_column *column = layer->object.column;
    hc_shape shape = hc_subdomain_of(&column->grid, layer->domain).shape;
    *statistics = (hc_statistics){
        layer, hc_pool_alloc(&column->pool, hc_row_count(shape), sizeof(hc_partial_sum)),
        hc_pool_alloc(&column->pool, shape.nb, sizeof(hc_partial_sum)),
        hc_pool_alloc(&column->pool, shape.nb, sizeof(double))};
    return statistics->rows && statistics->elements && statistics->centres;
}

static void sum_rows(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const hc_statistics *statistics = context;
    for (int64_t index = first; index < end; index++) {
        hc_row row = hc_row_at(statistics->layer, index);
        statistics->rows[index] =
            hc_sum_values(row.activity, row.count, statistics->centres[row.element]);
    }
}

static void sum_elements(hc_statistics *statistics) {
    const hc_layer *layer = statistics->layer;
    const hc_column *column = layer->object.column;
    hc_shape shape = layer->subdomain.shape;
    int64_t rows = (int64_t)shape.nz * shape.ny;
    hc_parallel_for(column, hc_row_count(shape), sum_rows, statistics);
    for (int b = 0; b < shape.nb; b++) {
        statistics->elements[b] = hc_empty_sum();
        for (int64_t i = 0; i < rows; i++)
            hc_add_partial(&statistics->elements[b], &statistics->rows[b * rows + i]);
    }
    if (!layer->domain.replicated)
        hc_reduce_partials(column->grid.slice, statistics->elements, shape.nb);
}

void hc_statistics_gather(hc_statistics *statistics, bool about_the_mean) {
    int count = statistics->layer->subdomain.shape.nb;
    for (int b = 0; b < count; b++)
        statistics->centres[b] = 0;
    sum_elements(statistics);
    if (!about_the_mean)
        return;
    for (int b = 0; b < count; b++)
        statistics->centres[b] = statistics->elements[b].sum / statistics->elements[b].count;
    sum_elements(statistics);
}
