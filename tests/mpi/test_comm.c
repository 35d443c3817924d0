// Groups of ranks, and the operations that move bytes and errors between them.
// ranks: 1 3
#include "base/error.h"
#include "tests/support/ranks.h"

#include <stdio.h>

static void a_split_keeps_the_order_and_leaves_out_negative_colours(void **state) {
    (void)state;
    hc_comm all = world(), half = hc_comm_split(all, all.rank % 2);
    assert_int_equal(half.rank, all.rank / 2);
    assert_int_equal(half.size, (all.size + 1 - all.rank % 2) / 2);
    hc_comm_free(&half);
    hc_comm rest = hc_comm_split(all, all.rank == 0 ? -1 : 0);
    assert_int_equal(rest.size, all.rank == 0 ? 0 : all.size - 1);
    hc_comm_free(&rest);
}

static void all_get_the_message_of_the_first_rank_that_failed(void **state) {
    (void)state;
    hc_comm all = world();
    assert_true(hc_agree(all, true));
    for (int first = 0; first < all.size; first++) {
        char expected[32];
        snprintf(expected, sizeof expected, "100%% of rank %d", first);
        assert_false(hc_agree(all, all.rank < first || hc_fail("100%% of rank %d", all.rank)));
        assert_string_equal(hc_error_message(), expected);
        hc_error_clear();
    }
}

static void a_pending_error_counts_as_a_failure(void **state) {
    (void)state;
    if (world().rank == world().size - 1)
        hc_error_set("earlier");
    assert_false(hc_agree(world(), true));
    assert_string_equal(hc_error_message(), "earlier");
    hc_error_clear();
    assert_true(hc_agree(world(), true));
}

static void a_broadcast_buffer_replaces_a_longer_or_a_shorter_one(void **state) {
    (void)state;
    const char *texts[] = {"", "short", "a text that is longer than what the others have"};
    for (int i = 0; i < HC_COUNT(texts); i++) {
        hc_buffer buffer = {0};
        assert_true(hc_buffer_format(&buffer, "%s", world().rank == 0 ? texts[i] : "old content"));
        assert_true(hc_broadcast_buffer(world(), &buffer));
        assert_int_equal(buffer.size, strlen(texts[i]));
        assert_string_equal(hc_buffer_text(&buffer), texts[i]);
        hc_buffer_free(&buffer);
    }
}

static void a_broadcast_of_more_than_one_piece_arrives_whole(void **state) {
    (void)state;
    enum { COUNT = (1 << 24) + 3 }; // a piece has 2^26 bytes
    int32_t *values = zeroed(COUNT, sizeof *values), wrong = 0;
    for (int32_t i = 0; world().rank == 0 && i < 4; i++)
        values[i] = values[COUNT - 4 + i] = i + 1;
    hc_broadcast(world(), values, COUNT * sizeof *values);
    for (int32_t i = 0; i < 4; i++)
        wrong += values[i] != i + 1 || values[COUNT - 4 + i] != i + 1;
    free(values);
    assert_int_equal(wrong, 0);
}

static void a_gather_is_in_the_order_of_the_ranks(void **state) {
    (void)state;
    int mine = 10 + world().rank, *all = zeroed(world().size, sizeof *all);
    hc_gather_to_all(world(), &mine, sizeof mine, all);
    for (int rank = 0; rank < world().size; rank++)
        assert_int_equal(all[rank], 10 + rank);
    free(all);
}

static void a_message_tells_its_size(void **state) {
    (void)state;
    hc_comm all = world();
    if (all.rank > 0)
        hc_send(all, 0, "abcdefgh", (size_t)all.rank);
    for (int rank = all.size - 1; all.rank == 0 && rank > 0; rank--) {
        char text[8];
        assert_int_equal(hc_receive(all, rank, text, sizeof text), rank);
        assert_memory_equal(text, "abcdefgh", (size_t)rank);
    }
    hc_wait_idly(all);
}

static void any_rank_can_say_yes(void **state) {
    (void)state;
    assert_false(hc_any(world(), false));
    for (int rank = 0; rank < world().size; rank++)
        assert_true(hc_any(world(), rank == world().rank));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_split_keeps_the_order_and_leaves_out_negative_colours),
        cmocka_unit_test(all_get_the_message_of_the_first_rank_that_failed),
        cmocka_unit_test(a_pending_error_counts_as_a_failure),
        cmocka_unit_test(a_broadcast_buffer_replaces_a_longer_or_a_shorter_one),
        cmocka_unit_test(a_broadcast_of_more_than_one_piece_arrives_whole),
        cmocka_unit_test(a_gather_is_in_the_order_of_the_ranks),
        cmocka_unit_test(a_message_tells_its_size),
        cmocka_unit_test(any_rank_can_say_yes),
    };
    return run_on_ranks(tests, HC_COUNT(tests));
}
