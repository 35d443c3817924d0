#include "column/interface/profile.h"

#include "base/clock.h"
#include "mpi/comm.h"

hc_cost *hc_charge(hc_profile *profile, hc_cost *cost) {
    hc_cost *before = profile->charged;
    double now = hc_seconds(), waited = hc_traffic_so_far.waiting_seconds;
    if (before) {
        before->seconds += now - profile->since;
        before->waiting += waited - profile->waited;
    }
    profile->charged = cost;
    profile->since = now;
    profile->waited = waited;
    return before;
}
