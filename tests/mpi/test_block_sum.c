// A block sum has the one-rank bytes on every layout, and is the sum of its terms.
// ranks: 1 6
#include "mpi/block_sum.h"
#include "tests/support/ranks.h"

#include <math.h>

enum { FILTERS = 7, WIDTH = 190, COUNT = FILTERS * WIDTH };
static const hc_shape LAYER = {.nb = 6, .nz = 3, .ny = 12, .nx = 18, .nf = FILTERS};
static const hc_place GRIDS[] = {{.x = 1, .y = 1, .b = 1}, {.x = 3, .y = 2, .b = 1},
                                 {.x = 6, .y = 1, .b = 1}, {.x = 1, .y = 3, .b = 2},
                                 {.x = 2, .y = 1, .b = 1}, {.x = 1, .y = 1, .b = 6}};

static void in_halves(const void *owner, int64_t count, bool is_dynamic, hc_work *work,
                      void *context) {
    (void)owner, (void)is_dynamic;
    work(context, count / 2, count, 1);
    work(context, 0, count / 2, 0);
}

static const hc_team TEAM = {2, in_halves};

// Index 0 counts the pixels. The rest differ so much in size that their order shows.
static float term_value(hc_box block, int64_t index) {
    if (index == 0)
        return (float)(block.shape.nb * hc_pixel_count(block.shape));
    int place = ((block.first_element * 3 + block.origin.z) * 12 + block.origin.y) * 18;
    unsigned state = (unsigned)((place + block.origin.x) * COUNT + index);
    return ldexpf((float)rand_r(&state) / (float)RAND_MAX - 0.5F, rand_r(&state) % 12);
}

static void write_terms(const hc_block_sum *sum, hc_box covered) {
    int count;
    const hc_term *terms = hc_block_sum_terms(sum, &count);
    for (const hc_term *term = terms; count-- > 0; term++) {
        hc_box common;
        assert_true(hc_box_intersect(term->block, covered, &common));
        assert_int_equal(hc_shape_size(common.shape), hc_shape_size(term->block.shape));
        assert_int_equal(term->filters.first % 2, 0);
        for (int i = term->filters.first * WIDTH; i < term->filters.end * WIDTH; i++)
            term->sums[i - term->filters.first * WIDTH] = term_value(term->block, i);
    }
}

static void add_up(const hc_grid *grid, hc_block_sum_shape shape, float *totals) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_block_sum *sum = hc_block_sum_create(&pool, grid, shape);
    assert_non_null(sum);
    hc_shard shard = hc_shard_of(COUNT, grid->all.rank, grid->all.size);
    for (int use = 0; use < 2; use++) {
        write_terms(sum, hc_blocks_of_rank(&shape, grid, grid->at));
        hc_block_sum_start(sum, TEAM);
        hc_block_sum_nudge(sum);
        memcpy(totals + shard.first, hc_block_sum_finish(sum, TEAM),
               (size_t)shard.count * sizeof *totals);
    }
    hc_gather_shards(grid->all, totals, COUNT);
}

static void every_layout_gives_the_same_bytes(void **state) {
    (void)state;
    hc_grid alone = hc_grid_create(hc_comm_serial(), GRIDS[0], GRIDS[0]);
    for (int g = 0; g < HC_COUNT(GRIDS) && hc_place_count(GRIDS[g]) <= world().size; g++) {
        hc_grid grid = hc_grid_create(world(), GRIDS[g], GRIDS[g]);
        for (int64_t least = 1; grid.all.size > 0 && least < 10000; least *= 3) {
            hc_shape block = hc_choose_block(LAYER, (hc_point){.z = 1, .y = 2, .x = 4}, least);
            assert_true(hc_shape_size(block) >= hc_min64(least, hc_shape_size(LAYER) / FILTERS));
            hc_block_sum_shape shape = {
                {.shape = LAYER, .replicated = least == 81}, block, FILTERS, WIDTH, 2};
            float expected[COUNT], found[COUNT];
            add_up(&alone, shape, expected);
            add_up(&grid, shape, found);
            assert_true(expected[0] == (float)(LAYER.nb * hc_pixel_count(LAYER)));
            assert_memory_equal(found, expected, sizeof found);
        }
        hc_grid_free(&grid);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_layout_gives_the_same_bytes)};
    return run_on_ranks(tests, HC_COUNT(tests));
}
