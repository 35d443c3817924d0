// One pass over all windows of all samples. The ranks take batches of them in turn, and rank 0
// writes the outputs in their order, so neither ranks nor threads change a byte.
#ifndef HC_APP_PREDICT_PASS_H
#define HC_APP_PREDICT_PASS_H

#include "app/predict/results.h"

// Collective. There are samples for each of the model's readers. Only rank 0 has opened the
// results.
bool hc_predict_all(hc_comm comm, const hc_model *model, hc_samples *samples, hc_results *results);

#endif
