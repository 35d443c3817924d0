// The parameters of the epoch with the least validation loss.
//
// They are state, divided among the ranks like the optimiser's. Their folder of .npy files only
// follows that, so it is right again after a resume from any checkpoint, in any output folder.
#ifndef HC_TRAIN_BEST_H
#define HC_TRAIN_BEST_H

#include "train/network.h"

// In a checkpoint: after the name of a parameter's copy, and after the trainer's for their loss.
#define HC_BEST_SUFFIX "_best"
#define HC_KEPT_LOSS_SUFFIX "_keptLoss"
// Within their folder: where new files wait until all are whole. They then move in their order.
#define HC_INCOMING_NAME ".incoming"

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
