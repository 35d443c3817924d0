#include "connections/dictionary/usage.h"

#include <string.h>

// A review waits for so many activations of the mean atom, lest chance decide, and for this share
// of all before, so that an old dictionary outlasts a long run of odd samples.
static const double FEWEST_REVIEWED = 100, SHARE_REVIEWED = 0.1;
// If no atom has ever been active after so many updates, none of them fits the data.
enum { MOST_SILENT_UPDATES = 5 };

bool hc_usage_allocate(hc_usage *usage, hc_conn *conn) {
    hc_pool *pool = &conn->object.column->pool;
    int64_t count = conn->weights->kernels, numbers = sizeof(hc_atom_usage) / sizeof(double);
    unsigned flags = HC_STATE_OURS | HC_STATE_INITIAL;
    if (count > INT32_MAX / numbers)
        return hc_fail("%lld atoms are too many", (long long)count);
    *usage = (hc_usage){conn, count, hc_pool_alloc(pool, count, sizeof *usage->atoms),
                        hc_pool_alloc(pool, count, sizeof *usage->latest)};
    hc_state atoms = {HC_STATE_NUMBERS, flags, usage->atoms, HC_FLOAT64,
                      .count = (int)(count * numbers)};
    return usage->atoms && usage->latest && hc_declare(&conn->object, "_Usage", atoms) &&
           hc_declare_number(&conn->object, "_SilentUpdates", HC_INT64, &usage->silent_updates,
                             flags);
}

static void measure_row(hc_usage *usage, const hc_row *row) {
    const hc_layer *code = usage->conn->pre;
    hc_box own = code->subdomain;
    const float *values = hc_row_in(hc_published(code, 0), row);
    for (int x = 0; x < own.shape.nx; x++, values += own.shape.nf) {
        hc_point at = {
            .z = own.origin.z + row->z, .y = own.origin.y + row->y, .x = own.origin.x + x};
        hc_batch_usage *atoms =
            usage->latest + hc_first_kernel(&usage->conn->weights->geometry, at);
        for (int f = 0; f < own.shape.nf; f++) {
            if (values[f] != 0) {
                hc_sum_add(&atoms[f].squares, (double)values[f] * values[f]);
                hc_sum_add(&atoms[f].activations, 1);
            }
        }
    }
}

static void measure(hc_usage *usage) {
    hc_layer *code = usage->conn->pre;
    const hc_grid *grid = &code->object.column->grid;
    int64_t rows = hc_counts_in_sums(grid, code->domain) ? hc_row_count(code->subdomain.shape) : 0;
    memset(usage->latest, 0, (size_t)usage->count * sizeof *usage->latest);
    for (int64_t index = 0; index < rows; index++) {
        hc_row row = hc_row_at(code, index);
        measure_row(usage, &row);
    }
    hc_reduce_sums(grid->all, &usage->latest->squares,
                   usage->count * (int64_t)(sizeof *usage->latest / sizeof(hc_sum)));
}

// The number of activations that an atom's sum of squares remembers. Old codes belong to an older
// dictionary, but a long memory averages out the chance in the samples. Held-out energies change by
// about 1% if this is a third or three times as long.
static double memory_after(double activations) {
    return 10 * sqrt(activations) + activations / 20;
}

void hc_usage_add_code(hc_usage *usage) {
    measure(usage);
    bool is_silent = usage->silent_updates >= 0;
    for (int64_t k = 0; k < usage->count; k++) {
        hc_atom_usage *atom = &usage->atoms[k];
        double latest = hc_sum_value(&usage->latest[k].activations);
        if (latest == 0)
            continue;
        atom->activations += latest;
        atom->recent += latest;
        double memory = memory_after(atom->activations);
        atom->squares =
            atom->squares * memory / (memory + latest) + hc_sum_value(&usage->latest[k].squares);
        is_silent = false;
    }
    usage->silent_updates = is_silent ? usage->silent_updates + 1 : -1;
}

void hc_usage_review(hc_usage *usage, double share) {
    double recent = 0, ever = 0;
    for (int64_t k = 0; k < usage->count; k++) {
        recent += usage->atoms[k].recent / (double)usage->count;
        ever += usage->atoms[k].activations / (double)usage->count;
    }
    bool none_fits = share > 0 && usage->silent_updates >= MOST_SILENT_UPDATES;
    if (!none_fits && recent < fmax(FEWEST_REVIEWED, SHARE_REVIEWED * ever))
        return;
    for (int64_t k = 0; k < usage->count; k++) {
        usage->atoms[k].is_dead = none_fits || usage->atoms[k].recent < share * recent;
        usage->atoms[k].recent = 0;
    }
}
