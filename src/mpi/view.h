// A view: the box of a layer that a rank's work reads, whichever ranks own its values.
//
// Where the box lies within the rank's subdomain and halo, the view is that memory and costs
// nothing. Otherwise it is a copy. So work can be cut at fixed global places, and layers whose
// subdomains do not line up can be joined, while layouts that line up pay for neither.
#ifndef HC_MPI_VIEW_H
#define HC_MPI_VIEW_H

#include "mpi/redistribute.h"

typedef struct hc_view hc_view;

// `wants` gives the box of any rank, in global coordinates. It may be empty, may hold the elements
// of other batch slices, and is cut to the layer with its halo. The plan is for tensors laid out
// like `subdomain`. NULL if it fails. Not collective.
hc_view *hc_view_create(hc_pool *pool, const hc_grid *grid, hc_domain domain,
                        const hc_tensor *subdomain, hc_holding *wants, const void *context);
// Memory that groups of views share for their copies, if only one group is needed at a time. It
// starts as {0}, and setting `taken` to 0 begins another group. Allocate it after the last view.
typedef struct {
    int64_t taken, size;
    float *values;
} hc_view_room;

// Filling a view of another group overwrites this one's values. With a NULL room it shares nothing.
hc_view *hc_view_create_in(hc_view_room *room, hc_pool *pool, const hc_grid *grid, hc_domain domain,
                           const hc_tensor *subdomain, hc_holding *wants, const void *context);
bool hc_view_room_allocate(hc_view_room *room, hc_pool *pool);

// This rank's box, as it was cut.
hc_box hc_view_box(const hc_view *view);
// Collective. The subdomain's halo must be up to date. The result's origin is the box's corner, and
// it holds until the subdomain changes or the view is filled again.
hc_tensor hc_view_fill(hc_view *view, const hc_tensor *subdomain);

#endif
