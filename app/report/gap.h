// The duality gap of an LCA's code, worked out from the files that its run has written.
#ifndef HC_APP_REPORT_GAP_H
#define HC_APP_REPORT_GAP_H

#include "app/report/page.h"

// Adds (E - B) / E in percent, where B is a lower bound on the least energy, for the first batch
// element at the ends of some display periods. It adds nothing unless the loop is one that the
// solver could take, without masks, and its code, inputs and dictionary have been written.
void hc_measure_gaps(hc_page *page, const hc_layer *code, double period, hc_curve *gaps);

#endif
