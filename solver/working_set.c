#include "solver/working_set.h"

#include "base/error.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// A position takes in so many neurons at a time, and one more for each few that are active. More
// would mostly be rivals for the same part of the residual, and be swept for nothing.
enum { FEWEST_ENTRANTS = 4, ACTIVE_FOR_AN_ENTRANT = 4 };
// So many coordinates fill an odd number of cache lines.
enum { LINE_COORDINATES = 16 };

// Huge pages would make all the room resident, although a sparse code uses little of it.
static void keep_pages_small(void *start, size_t size) {
    size_t lead = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)start - lead, size + lead, MADV_NOHUGEPAGE);
}

hc_block_set *hc_block_sets_create(hc_pool *pool, const hc_colouring *colouring, int64_t count) {
    int64_t positions = (int64_t)colouring->side.z * colouring->side.y * colouring->side.x;
    int64_t neurons = hc_product(positions, colouring->code.shape.nf);
    if (neurons > INT32_MAX) {
        hc_error_set("its atoms span %.4g neurons of the code; the limit is 2^31", (double)neurons);
        return NULL;
    }
    // Only the start of each set is in use, and those must not compete for the same lines of a
    // cache.
    neurons = (neurons / LINE_COORDINATES | 1) * LINE_COORDINATES + 2 * LINE_COORDINATES;
    hc_block_set *sets = hc_pool_alloc(pool, count, sizeof *sets);
    hc_site *sites = hc_pool_alloc(pool, hc_product(count, positions), sizeof *sites);
    hc_coordinate *coordinates =
        hc_pool_alloc(pool, hc_product(count, neurons), sizeof *coordinates);
    if (!sets || !sites || !coordinates)
        return NULL;
    keep_pages_small(coordinates, (size_t)(count * neurons) * sizeof *coordinates);
    for (int64_t i = 0; i < count; i++)
        sets[i] = (hc_block_set){sites + i * positions, 0, coordinates + i * neurons};
    return sets;
}

// Moves to the box's next position in memory order. False after the last.
static bool advance(hc_point *at, hc_box box) {
    for (int a = HC_X; a >= 0; a--) {
        if (++at->at[a] < box.origin.at[a] + box.shape.extent[a])
            return true;
        at->at[a] = box.origin.at[a];
    }
    return false;
}

static void add_site(hc_block_set *set, hc_point at, int first, int end) {
    set->sites[set->site_count] = (hc_site){at, first, end - first};
    set->site_count += end > first;
}

void hc_block_set_load(hc_block_set *set, hc_box positions, hc_code_view code) {
    hc_point at = positions.origin;
    int used = set->site_count = 0;
    do {
        const float *values = hc_code_at(code, at, positions.shape.nf);
        int first = used;
        for (int f = 0; f < positions.shape.nf; f++)
            if (values[f] != 0)
                set->coordinates[used++] = (hc_coordinate){f, values[f]};
        add_site(set, at, first, used);
    } while (advance(&at, positions));
}

void hc_block_set_store(const hc_block_set *set, hc_box positions, hc_code_view code) {
    hc_shape shape = positions.shape;
    hc_box row_starts = positions;
    row_starts.shape.nx = 1;
    hc_point at = positions.origin;
    do
        memset(hc_code_at(code, at, shape.nf), 0, (size_t)shape.nx * shape.nf * sizeof(float));
    while (advance(&at, row_starts));
    for (const hc_site *site = set->sites; site < set->sites + set->site_count; site++) {
        float *values = hc_code_at(code, site->at, shape.nf);
        for (int i = site->first; i < site->first + site->count; i++)
            values[set->coordinates[i].feature] = set->coordinates[i].value;
    }
}

// Copies the active ones, and takes them out of the correlations. Returns how many there are.
static int keep_active(const hc_coordinate *old, int count, bool is_signed, float *correlations,
                       hc_coordinate *kept, hc_code_sums *sums) {
    int active = 0;
    for (const hc_coordinate *c = old; c < old + count; c++) {
        if (c->value == 0)
            continue;
        float correlation = correlations[c->feature];
        float strength = is_signed ? fabsf(correlation) : correlation;
        sums->magnitudes += fabsf(c->value);
        sums->alignment += (double)c->value * correlation;
        sums->strongest = strength > sums->strongest ? strength : sums->strongest;
        correlations[c->feature] = 0;
        kept[active++] = *c;
    }
    sums->active += active;
    return active;
}

// Takes the strongest first, so that a sweep meets them first. Returns how many it has taken.
static int admit(hc_violator *violators, int count, int wanted, hc_coordinate *entrants,
                 hc_code_sums *sums) {
    int admitted = hc_min(count, wanted);
    for (int i = 0; i < admitted; i++) {
        int best = i;
        float strength = violators[i].correlation;
        for (int other = i + 1; other < count; other++) {
            best = violators[other].correlation > strength ? other : best;
            strength = violators[best].correlation;
        }
        sums->strongest = strength > sums->strongest ? strength : sums->strongest;
        entrants[i] = (hc_coordinate){violators[best].feature};
        violators[best] = violators[i];
    }
    return admitted;
}

hc_code_sums hc_block_set_select(hc_block_set *set, hc_box positions, hc_code_view correlations,
                                 const hc_selection_tools *tools) {
    hc_code_sums sums = {.strongest = tools->rule->lambda};
    hc_block_set *next = tools->spare;
    const hc_site *old = set->sites, *old_end = old + set->site_count;
    hc_point at = positions.origin;
    int features = positions.shape.nf, used = next->site_count = 0;
    do {
        float *values = hc_code_at(correlations, at, features);
        int first = used;
        if (old < old_end && old->at.x == at.x && old->at.y == at.y && old->at.z == at.z) {
            used += keep_active(set->coordinates + old->first, old->count, tools->rule->is_signed,
                                values, next->coordinates + used, &sums);
            old++;
        }
        int count = tools->kernels->find_violators(features, values, tools->rule, tools->violators);
        used +=
            admit(tools->violators, count, FEWEST_ENTRANTS + (used - first) / ACTIVE_FOR_AN_ENTRANT,
                  next->coordinates + used, &sums);
        add_site(next, at, first, used);
    } while (advance(&at, positions));
    set->site_count = next->site_count;
    memcpy(set->sites, next->sites, (size_t)set->site_count * sizeof *set->sites);
    memcpy(set->coordinates, next->coordinates, (size_t)used * sizeof *set->coordinates);
    return sums;
}
