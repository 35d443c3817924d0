// The parameters of the epoch with the least validation loss.
//
// They are state, divided among the ranks like the optimiser's. Their folder of .npy files only
// follows that, so it is right again after a resume from any checkpoint, in any output folder.
#ifndef HC_TRAIN_BEST_H
#define HC_TRAIN_BEST_H

#include "train/network.h"

typedef struct {
    const hc_network *network;
    hc_list copies;
    double loss; // infinite while there are none
    bool is_exported;
} hc_best;

bool hc_best_allocate(hc_best *best, const hc_network *network);
// Keeps the present parameters if their loss is less.
void hc_best_offer(hc_best *best, double loss);
// Collective. Brings the folder up to date, if it is not.
bool hc_best_export(hc_best *best, const char *folder);

#endif
