#include "connections/normalize/units.h"

#include "column/step/threads.h"

typedef struct {
    const hc_normalizer *normalizer;
    const hc_normalizer_type *type;
    const hc_column *column;
    double target;
    const hc_group_member *member; // for a walk over one member's units
    float largest;                 // magnitude in the group, if there is a cutoff
    bool left_some;
} walk;

// One member's share of a unit: `arbors` patches, each an arbor's size after the one before.
typedef struct {
    const hc_weights *weights;
    float *first;
    int arbors;
} unit_part;

// With each arbor by itself, the units of arbor 0 come first.
static int64_t unit_count(const hc_normalizer *self, const hc_weights *weights) {
    return weights->kernels * (self->each_arbor ? weights->arbors : 1);
}

static unit_part part_of(const walk *job, const hc_group_member *member, int64_t unit) {
    const hc_weights *weights = member->conn->weights;
    return (unit_part){weights, member->values + unit * weights->patch_size,
                       job->normalizer->each_arbor ? 1 : weights->arbors};
}

static float *patch_of(unit_part part, int arbor) {
    return part.first + arbor * hc_arbor_size(part.weights);
}

static bool is_in_hole(float radius, int side, int at) {
    double margin = ceil((side - floor(2.0 * radius)) / 2);
    return at >= margin && at < side - margin;
}

static void clear_centre(const hc_normalizer *self, const hc_weights *weights, float *values) {
    hc_shape whole = hc_patch_shape(&weights->geometry);
    hc_box held = weights->part;
    for (int row = 0; row < held.shape.nz * held.shape.ny; row++) {
        if (!is_in_hole(self->hole_y, whole.ny, held.origin.y + row % held.shape.ny))
            continue;
        for (int x = 0; x < held.shape.nx; x++)
            if (is_in_hole(self->hole_x, whole.nx, held.origin.x + x))
                hc_fill(values + ((int64_t)row * held.shape.nx + x) * whole.nf, whole.nf, 0);
    }
}

static void constrain(const hc_normalizer *self, const hc_weights *weights, float *values) {
    int64_t count = weights->patch_size;
    if (hc_has_hole(self))
        clear_centre(self, weights, values);
    if (self->nonnegative)
        for (int64_t i = 0; i < count; i++)
            values[i] = values[i] < 0 ? 0 : values[i];
}

// The largest of 0 and the values, or their magnitudes.
static float largest_of(int64_t count, const float *values, bool of_magnitudes) {
    float largest = 0;
#pragma omp simd reduction(max : largest)
    for (int64_t i = 0; i < count; i++) {
        float value = of_magnitudes ? fabsf(values[i]) : values[i];
        largest = value > largest ? value : largest;
    }
    return largest;
}

// Constraints come before the cutoff, which needs the largest weight of all.
static void constrain_and_find_largest(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    walk *job = context;
    const hc_weights *weights = job->member->conn->weights;
    float largest = 0;
    for (int64_t patch = first; patch < end; patch++) {
        float *values = job->member->values + patch * weights->patch_size;
        constrain(job->normalizer, weights, values);
        largest = fmaxf(largest, largest_of(weights->patch_size, values, true));
    }
#pragma omp critical(largest_weight)
    job->largest = fmaxf(job->largest, largest);
}

static void clear_below(float floor, int64_t count, float *values) {
    for (int64_t i = 0; i < count; i++)
        values[i] = fabsf(values[i]) < floor ? 0 : values[i];
}

// Returns an arbor's patch, as it is to be measured.
static const float *trim(const walk *job, unit_part part, int arbor) {
    float *values = patch_of(part, arbor);
    if (job->normalizer->cutoff > 0)
        clear_below(job->normalizer->cutoff * job->largest, part.weights->patch_size, values);
    else
        constrain(job->normalizer, part.weights, values);
    return values;
}

// Independent sums vectorise, and their order depends on nothing but the count.
static double sum_of(int64_t count, const float *values) {
    enum { SIDE_BY_SIDE = 8 };
    double sums[SIDE_BY_SIDE] = {0}, total = 0;
    int64_t at = 0;
    for (; at + SIDE_BY_SIDE <= count; at += SIDE_BY_SIDE)
        for (int i = 0; i < SIDE_BY_SIDE; i++)
            sums[i] += values[at + i];
    for (int i = 0; i < SIDE_BY_SIDE; i++)
        total += sums[i];
    for (; at < count; at++)
        total += values[at];
    return total;
}

static void measure(const walk *job, unit_part part, hc_unit_measures *unit) {
    int64_t count = part.weights->patch_size;
    for (int arbor = 0; arbor < part.arbors; arbor++) {
        const float *values = trim(job, part, arbor);
        if (job->type->reads_sum)
            unit->sum += sum_of(count, values);
        if (job->type->reads_squares)
            unit->squares += job->column->kernels->norm(count, values, HC_SUM_OF_SQUARES, 0);
        if (job->type->reads_greatest)
            unit->greatest = fmax(unit->greatest, largest_of(count, values, false));
        unit->count += (double)count;
    }
}

static void measure_without_order(const walk *job, unit_part part, hc_unit_sums *unit) {
    int64_t count = part.weights->patch_size;
    for (int arbor = 0; arbor < part.arbors; arbor++) {
        const float *values = trim(job, part, arbor);
        if (job->type->reads_sum)
            job->column->kernels->add_terms(HC_VALUES, count, 1, values, NULL, &unit->sum);
        if (job->type->reads_squares)
            job->column->kernels->add_terms(HC_SQUARES, count, 1, values, NULL, &unit->squares);
        if (job->type->reads_greatest)
            hc_sum_show(&unit->sum, 1, &(float){largest_of(count, values, false)});
        hc_sum_add(&unit->count, (double)count);
    }
}

static void rescale(walk *job, unit_part part, const hc_unit_measures *partial) {
    hc_unit_size unit = job->type->size_of(partial);
    if (fabs(unit.judged) <= job->normalizer->tolerance || unit.size == 0) {
#pragma omp atomic write
        job->left_some = true;
        return;
    }
    float centre = (float)unit.centre, factor = (float)(job->target / unit.size);
    int64_t count = part.weights->patch_size;
    for (int arbor = 0; arbor < part.arbors; arbor++) {
        float *values = patch_of(part, arbor);
        for (int64_t i = 0; i < count; i++)
            values[i] = (values[i] - centre) * factor;
    }
}

// A unit is rescaled while it is still in cache.
static void rescale_whole_units(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    walk *job = context;
    for (int64_t unit = first; unit < end; unit++) {
        hc_unit_measures partial = {0};
        HC_EACH (const hc_group_member, member, job->normalizer->members)
            measure(job, part_of(job, member, unit), &partial);
        HC_EACH (const hc_group_member, member, job->normalizer->members)
            rescale(job, part_of(job, member, unit), &partial);
    }
}

static hc_unit_sums *partial_of(const walk *job, int64_t unit) {
    const hc_normalizer *self = job->normalizer;
    const hc_weights *weights = job->member->conn->weights;
    hc_patch_owner owner = hc_owner_of_patch(weights, unit % weights->kernels);
    return self->partials + unit / weights->kernels * hc_element_size(self->area.shape) +
           hc_first_patch(self->area, owner.at) + owner.feature;
}

// Of the ranks that hold copies of a patch, the one whose subdomain is nearest to its neuron counts
// it.
static bool counts_here(const hc_conn *conn, int64_t patch) {
    if (conn->pre->domain.replicated)
        return hc_patches_are_cut(conn->weights) ||
               hc_counts_in_sums(&conn->object.column->grid, conn->pre->domain);
    hc_point at = hc_owner_of_patch(conn->weights, patch).at;
    for (int a = 0; a < HC_AXES; a++)
        at.at[a] = hc_max(0, hc_min(at.at[a], conn->pre->domain.shape.extent[a] - 1));
    return hc_box_contains(conn->pre->subdomain, at);
}

static void measure_parts(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    const walk *job = context;
    const hc_conn *conn = job->member->conn;
    for (int64_t unit = first; unit < end; unit++) {
        hc_unit_sums unused = {0};
        bool counts = counts_here(conn, unit % conn->weights->kernels);
        measure_without_order(job, part_of(job, job->member, unit),
                              counts ? partial_of(job, unit) : &unused);
    }
}

static void rescale_parts(void *context, int64_t first, int64_t end, int thread) {
    (void)thread;
    walk *job = context;
    for (int64_t unit = first; unit < end; unit++) {
        const hc_unit_sums *sums = partial_of(job, unit);
        rescale(job, part_of(job, job->member, unit),
                &(hc_unit_measures){hc_sum_value(&sums->sum), hc_sum_value(&sums->squares),
                                    hc_sum_value(&sums->count), hc_sum_greatest(&sums->sum)});
    }
}

static void walk_members(walk *job, hc_work *work) {
    HC_EACH (const hc_group_member, member, job->normalizer->members) {
        job->member = member;
        hc_parallel_for(job->column, unit_count(job->normalizer, member->conn->weights), work, job);
    }
}

static void rescale_spread_units(walk *job, int arbors) {
    const hc_normalizer *self = job->normalizer;
    int64_t count = hc_element_size(self->area.shape) * (self->each_arbor ? arbors : 1);
    memset(self->partials, 0, (size_t)count * sizeof *self->partials);
    walk_members(job, measure_parts);
    hc_reduce_sums(job->column->grid.slice, &self->partials->sum,
                   count * (int64_t)(sizeof(hc_unit_sums) / sizeof(hc_sum)));
    walk_members(job, rescale_parts);
}

bool hc_rescale_units(hc_normalizer *self, double target) {
    const hc_conn *head = ((hc_group_member *)self->members.items[0])->conn;
    walk job = {self, (const hc_normalizer_type *)self->method.type, head->object.column, target};
    HC_EACH (hc_group_member, member, self->members) {
        hc_weights *weights = member->conn->weights;
        member->values = hc_weights_write(weights, 0);
        job.member = member;
        if (self->cutoff > 0)
            hc_parallel_for(job.column, weights->arbors * weights->kernels,
                            constrain_and_find_largest, &job);
    }
    if (self->cutoff > 0)
        job.largest = hc_max_over_holders(head->weights, job.largest);
    if (self->partials)
        rescale_spread_units(&job, head->weights->arbors);
    else
        hc_parallel_for(job.column, unit_count(self, head->weights), rescale_whole_units, &job);
    return job.left_some;
}
