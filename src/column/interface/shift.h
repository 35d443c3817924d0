// For the engine: gives a connection whose joint is HC_SHIFTED the part of its pre layer that lines
// up with the post subdomain (hc_conn_input). It does nothing where the subdomains line up anyway.
#ifndef HC_COLUMN_INTERFACE_SHIFT_H
#define HC_COLUMN_INTERFACE_SHIFT_H

#include "column/interface/conn.h"

// Once the pre layer has allocated.
bool hc_plan_shift(hc_conn *conn);
// Before the connection prepares. The pre layer's halo must have arrived. Collective.
void hc_shift_input(hc_conn *conn);

#endif
