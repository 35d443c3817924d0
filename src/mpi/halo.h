// Halo exchange: fills the border of a rank's subdomain with what one rank would have there.
//
// Every halo pixel is traced to the rank that owns its source, so corners, mirrored edges and
// halos wider than a neighbour's subdomain all take one round of messages.
#ifndef HC_MPI_HALO_H
#define HC_MPI_HALO_H

#include "mpi/grid.h"

typedef struct hc_halo_plan hc_halo_plan;

// What lies beyond a layer's edge: values that an exchange leaves alone, or copies of the layer's.
typedef enum { HC_FIXED_BORDER, HC_MIRRORED_BORDER, HC_PERIODIC_BORDER } hc_border;

// The position in the layer whose value one along an axis has. Negative in a fixed border.
int hc_border_source(hc_border border, int at, int size);

// Plans for tensors laid out like `subdomain`. Not collective.
hc_halo_plan *hc_halo_plan_create(hc_pool *pool, const hc_grid *grid, hc_domain domain,
                                  const hc_tensor *subdomain, hc_border border);
// Collective. A fixed border is left as it is.
void hc_halo_exchange(const hc_halo_plan *plan, hc_tensor *subdomain);
// The same in two halves. In between, only the part of the halo that other ranks supply is stale.
void hc_halo_start(const hc_halo_plan *plan, hc_tensor *subdomain);
void hc_halo_finish(const hc_halo_plan *plan, hc_tensor *subdomain);
// Sets a fixed border. Not collective.
void hc_halo_fill_outside(const hc_halo_plan *plan, hc_tensor *subdomain, float value);

#endif
