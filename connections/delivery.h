// The ways in which a connection with weights delivers, and the choice among them.
#ifndef HC_CONNECTIONS_DELIVERY_H
#define HC_CONNECTIONS_DELIVERY_H

#include "connections/weighted.h"

// `allocate` and `prepare` may be NULL.
struct hc_delivery_method {
    bool (*allocate)(hc_weighted_conn *self);
    void (*prepare)(hc_weighted_conn *self);
    void (*deliver)(const hc_weighted_conn *self, const hc_delivery *order);
};

extern const hc_delivery_method hc_narrow_delivery, hc_strip_delivery;

// For a connection that would otherwise gather. Each says whether its method suits, and plans it.
bool hc_choose_narrow(hc_weighted_conn *self);
bool hc_choose_strips(hc_weighted_conn *self);

// As it resolves. `allocate` may still replace the method, once the ranks' subdomains are known.
const hc_delivery_method *hc_choose_delivery(hc_weighted_conn *self, bool is_stochastic);

#endif
