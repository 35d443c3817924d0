// The walk from a network's output back to its parameters. Each rank finds the gradients of the
// values that it owns, and adds the parts of one in an order that the network alone decides.
#ifndef HC_TRAIN_BACKWARD_H
#define HC_TRAIN_BACKWARD_H

#include "train/loss.h"
#include "train/network.h"

// Takes the gradient of the loss, which has just been measured, back to all parameters, and leaves
// the sums of their gradients over the ranks running. Collective.
void hc_network_backward(const hc_network *network, const hc_loss *loss);

#endif
