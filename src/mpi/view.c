#include "mpi/view.h"

struct hc_view {
    hc_box own, box;
    bool is_copy;
    hc_tensor copy;
    const hc_view_room *room; // NULL unless the copy lies there, from `start` on
    int64_t start;
    hc_exchange *exchange;
};

typedef struct {
    const hc_grid *grid;
    hc_domain domain;
    const hc_tensor *subdomain;
    hc_holding *wants;
    const void *context;
    const hc_view *view;
} planner;

static hc_box wanted_box(const planner *p, hc_place place) {
    hc_box box, layer = hc_box_with_halo((hc_box){.shape = p->domain.shape}, p->subdomain->halo);
    if (!hc_box_intersect(layer, p->wants(p->context, place), &box))
        return (hc_box){.shape.nf = layer.shape.nf};
    return box;
}

static bool needs_copy(const planner *p, hc_place place, hc_box wanted) {
    hc_box own = hc_share(p->domain, p->grid->size, place), held;
    return !hc_box_is_empty(wanted) &&
           (hc_box_is_empty(own) ||
            !hc_box_intersect(wanted, hc_box_with_halo(own, p->subdomain->halo), &held) ||
            hc_shape_size(held.shape) < hc_shape_size(wanted.shape));
}

// A rank supplies its subdomain, and its halo where that lies beyond the layer's edge.
static hc_box supplied_box(const planner *p, hc_box own) {
    for (int a = 0; a < HC_AXES; a++) {
        int halo = p->subdomain->halo.at[a], first = own.origin.at[a];
        if (first + own.shape.extent[a] == p->domain.shape.extent[a])
            own.shape.extent[a] += halo;
        if (first == 0) {
            own.origin.at[a] -= halo;
            own.shape.extent[a] += halo;
        }
    }
    return own;
}

// Only this rank's end of a route is used, so the far end's offsets may be those of other strides.
static void trace(const void *context, hc_place giver, hc_place taker, hc_route *route) {
    const planner *p = context;
    hc_box from = hc_share(p->domain, p->grid->size, giver), to = wanted_box(p, taker), box;
    giver.b = taker.b;
    if ((p->domain.replicated && !hc_same_place(giver, taker)) || hc_box_is_empty(from) ||
        !hc_box_intersect(supplied_box(p, from), to, &box) || !needs_copy(p, taker, to))
        return;
    for (int b = box.first_element; b < hc_end_element(box); b++) {
        for (int64_t row = 0; row < (int64_t)box.shape.nz * box.shape.ny; row++) {
            hc_point at = hc_start_of_row(box, row);
            hc_route_add(route, (hc_run){hc_offset_in_box(p->subdomain, from, b, at),
                                         hc_offset_in_box(&p->view->copy, to, b, at),
                                         (int64_t)box.shape.nx * box.shape.nf});
        }
    }
}

static bool create_copy(hc_view *view, hc_view_room *room, hc_pool *pool) {
    if (!room)
        return hc_tensor_create(&view->copy, pool, view->box.shape, (hc_point){.x = 0});
    view->copy = hc_tensor_layout(view->box.shape, (hc_point){.x = 0});
    view->room = room;
    view->start = room->taken;
    room->taken += (hc_tensor_capacity(&view->copy) / HC_TENSOR_SLACK + 1) * HC_TENSOR_SLACK;
    room->size = hc_max64(room->size, room->taken);
    return true;
}

bool hc_view_room_allocate(hc_view_room *room, hc_pool *pool) {
    room->values = hc_pool_alloc(pool, room->size, sizeof *room->values);
    return room->values != NULL;
}

hc_view *hc_view_create_in(hc_view_room *room, hc_pool *pool, const hc_grid *grid, hc_domain domain,
                           const hc_tensor *subdomain, hc_holding *wants, const void *context) {
    hc_view *view = hc_pool_alloc(pool, 1, sizeof *view);
    if (!view)
        return NULL;
    planner p = {grid, domain, subdomain, wants, context, view};
    *view = (hc_view){hc_subdomain_of(grid, domain), wanted_box(&p, grid->at)};
    view->is_copy = needs_copy(&p, grid->at, view->box);
    if (view->is_copy && !create_copy(view, room, pool))
        return NULL;
    view->exchange = hc_plan_exchange(
        pool, grid, 1, false, (hc_tracer){trace, &p, .crosses_slices = true, .borrows = true});
    return view->exchange ? view : NULL;
}

hc_view *hc_view_create(hc_pool *pool, const hc_grid *grid, hc_domain domain,
                        const hc_tensor *subdomain, hc_holding *wants, const void *context) {
    return hc_view_create_in(NULL, pool, grid, domain, subdomain, wants, context);
}

hc_box hc_view_box(const hc_view *view) {
    return view->box;
}

hc_tensor hc_view_fill(hc_view *view, const hc_tensor *subdomain) {
    if (view->room)
        hc_tensor_place(&view->copy, view->room->values + view->start);
    hc_redistribute(view->exchange, *subdomain, view->copy);
    if (view->is_copy)
        return view->copy;
    hc_tensor part = *subdomain;
    part.shape = view->box.shape;
    part.halo = (hc_point){.x = 0};
    if (!hc_box_is_empty(view->box))
        part.origin +=
            hc_offset_in_box(subdomain, view->own, view->box.first_element, view->box.origin);
    return part;
}
