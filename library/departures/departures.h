// The log's notes on where a run's numbers depart from PetaVision's, and why. Each is one row in
// layers.c, connections.c or probes.c: a condition, the parameter to point at, and the reason. So
// the types know nothing of PetaVision's faults, but for the few that only their data can show,
// whose reasons are in column/interface/departure.h. docs/petavision.md lists them all.
#ifndef HC_LIBRARY_DEPARTURES_DEPARTURES_H
#define HC_LIBRARY_DEPARTURES_DEPARTURES_H

#include "column/interface/column.h"

// Those that the params alone show, for a resolved column.
void hc_note_departures_in_params(const hc_column *column);
// Those that depend on the layout or on a resume, once the column is prepared. Collective.
void hc_note_departures_in_run(const hc_column *column);

#endif
