#include "library/departures/departures.h"

#include "library/departures/rows.h"

void hc_note_departures_in_params(const hc_column *column) {
    HC_EACH (const hc_layer, layer, column->layers)
        hc_layer_departures_in_params(layer);
    HC_EACH (const hc_conn, conn, column->conns)
        hc_conn_departures_in_params(conn);
    HC_EACH (const hc_probe, probe, column->probes)
        hc_probe_departures_in_params(probe);
}

void hc_note_departures_in_run(const hc_column *column) {
    HC_EACH (const hc_layer, layer, column->layers)
        hc_layer_departures_in_run(layer);
    HC_EACH (const hc_conn, conn, column->conns)
        hc_conn_departures_in_run(conn);
    HC_EACH (const hc_probe, probe, column->probes)
        hc_probe_departures_in_run(probe);
}
