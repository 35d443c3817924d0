#include "layers/input/feed.h"

#include "layers/input/input.h"

enum { AHEAD_BYTES = 256 << 20 };

static hc_shot *shot_of(const hc_feed *feed, int64_t load, int element) {
    return &feed->shots[load % 2 * feed->input->order.batch + element];
}

static void plan_load(hc_feed *feed, const hc_frame_order *order) {
    for (int b = 0; b < order->batch; b++)
        *shot_of(feed, feed->loads_planned, b) =
            (hc_shot){.frame = hc_order_frame(order, b), .pose = feed->input->jitter.poses[b]};
    feed->loads_planned++;
}

// The slices of a volume lie one below the other.
static bool develop(hc_feed *feed, hc_shot *shot, hc_buffer *values) {
    hc_input_layer *input = feed->input;
    hc_shape shape = hc_input_target(input).shape;
    hc_image target = {.memory = *values};
    bool ok = hc_image_set_size(&target, shape.nx, shape.ny * shape.nz, shape.nf) &&
              hc_input_type_of(input)->read(input, shot->frame, &feed->frame) &&
              hc_frame(&input->framing, &feed->frame, shot->pose, &target, &shot->valid);
    *values = target.memory;
    shot->values = (const float *)values->data;
    shot->departure = target.departure;
    return ok;
}

// A ticket's `first` is the number of the load.
static bool develop_ticket(hc_feed *feed, hc_ticket ticket, hc_buffer *values) {
    if (ticket.batch.first == feed->loads_planned) {
        hc_jitter_next_load(&feed->input->jitter);
        plan_load(feed, &feed->order);
        hc_order_advance(&feed->order);
    }
    return develop(feed, shot_of(feed, ticket.batch.first, ticket.element), values);
}

static bool fill_slot(void *feed, hc_slot *slot) {
    return develop_ticket(feed, slot->ticket, &slot->record);
}

bool hc_feed_open(hc_feed *feed, hc_input_layer *input) {
    hc_column *column = input->layer.object.column;
    hc_box window = hc_window_of(&column->grid, input->layer.domain);
    int64_t bytes = hc_product(hc_element_size(hc_input_target(input).shape), sizeof(float));
    feed->input = input;
    // With no more slots than elements, the thread never gets two loads ahead.
    feed->ahead =
        (hc_ahead){.batch_size = 1,
                   .first_element = window.first_element,
                   .end_element = window.first_element + window.shape.nb,
                   .slot_count = (int)hc_max64(1, hc_min64(window.shape.nb, AHEAD_BYTES / bytes)),
                   .decode = fill_slot,
                   .context = feed};
    feed->shots = hc_pool_alloc(&column->pool, 2 * (int64_t)column->shape.nb, sizeof *feed->shots);
    if (!feed->shots || !hc_buffer_resize(&feed->values, bytes, 1))
        return false;
    plan_load(feed, &input->order);
    return true;
}

bool hc_feed_start(hc_feed *feed) {
    hc_input_layer *input = feed->input;
    hc_pool *pool = &input->layer.object.column->pool;
    if (input->layer.unchanging)
        return true;
    hc_jitter_catch_up(&input->jitter);
    return hc_order_copy(&feed->order, &input->order, pool) &&
           (!input->reads_ahead || hc_ahead_start(&feed->ahead, pool));
}

void hc_feed_close(hc_feed *feed) {
    hc_ahead_stop(&feed->ahead);
    hc_buffer_free(&feed->frame.memory);
    hc_buffer_free(&feed->values);
}

// A file need not exist until it is shown, so one that has failed early gets another try.
static bool wait_for(hc_ahead *ahead, hc_ticket ticket) {
    if (hc_ahead_take(ahead, ticket))
        return true;
    hc_error_clear();
    return hc_ahead_take(ahead, ticket) != NULL;
}

const hc_shot *hc_feed_take(hc_feed *feed, int element) {
    int64_t load = feed->loads_taken;
    hc_ticket ticket = {{.first = load, .then = load + 1}, element};
    bool ok = feed->ahead.is_started ? wait_for(&feed->ahead, ticket)
                                     : develop_ticket(feed, ticket, &feed->values);
    return ok ? shot_of(feed, load, element) : NULL;
}

void hc_feed_give_back(hc_feed *feed, int element) {
    feed->loads_taken += element + 1 == feed->ahead.end_element;
    if (feed->ahead.is_started)
        hc_ahead_give_back(&feed->ahead);
}
