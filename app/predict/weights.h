// Finds a run's best or last parameters, and gives them to its model.
#ifndef HC_APP_PREDICT_WEIGHTS_H
#define HC_APP_PREDICT_WEIGHTS_H

#include "app/encode/outputs.h"
#include "app/predict/model.h"

typedef enum { HC_BEST_IF_KEPT, HC_BEST_WEIGHTS, HC_LAST_WEIGHTS } hc_weights_choice;

// Collective. Rank 0 reads, and protects the run's files from the outputs.
bool hc_load_model_weights(hc_model *model, hc_comm comm, hc_weights_choice choice,
                           hc_outputs *outputs);

#endif
