#include "layers/input/scatter.h"

#include "column/step/threads.h"

typedef struct {
    const hc_sample *sample;
    hc_tensor *activity;
    hc_box window; // with the halo, if the sample covers that
    hc_point subdomain_origin;
    int element; // within the window
} conversion;

static void convert_rows(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const conversion *job = context;
    hc_shape row = job->window.shape;
    row.nz = row.ny = 1;
    for (int64_t index = first; index < end; index++) {
        hc_point at = job->window.origin, subdomain = job->subdomain_origin;
        at.z += (int)(index / job->window.shape.ny);
        at.y += (int)(index % job->window.shape.ny);
        int64_t offset = hc_tensor_offset(job->activity, job->element, at.z - subdomain.z,
                                          at.y - subdomain.y, at.x - subdomain.x);
        hc_sample_values(job->sample, at, row, hc_tensor_write(job->activity) + offset);
    }
}

void hc_scatter_sample(const hc_column *column, hc_spread spread, int element,
                       const hc_sample *sample, float *band) {
    hc_box window = hc_spread_window(spread);
    // A rank that is its own block has nothing to pass on, and all its threads convert.
    if (spread.grid->block.size == 1) {
        conversion job = {sample, spread.subdomain, window,
                          hc_subdomain_of(spread.grid, spread.domain).origin,
                          element - window.first_element};
        hc_parallel_for(column, (int64_t)window.shape.nz * window.shape.ny, convert_rows, &job);
        return;
    }
    for (hc_bands bands = hc_bands_of(window, element); hc_next_band(&bands);) {
        if (sample)
            hc_sample_values(sample, bands.band.origin, bands.band.shape, band);
        hc_scatter_band(spread, bands.band, band);
    }
}
