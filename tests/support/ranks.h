// What the unit tests on several ranks share.
#ifndef HC_TESTS_SUPPORT_RANKS_H
#define HC_TESTS_SUPPORT_RANKS_H

#include "mpi/comm.h"
#include "tests/support/unit.h"

static inline hc_comm world(void) {
    return hc_comm_of(MPI_COMM_WORLD);
}

// A failed assertion ends the job, since the other ranks would wait for this one for ever.
static inline int run_on_ranks(const struct CMUnitTest *tests, int count) {
    int thread_level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &thread_level);
    for (int i = 0; i < count; i++)
        if (_cmocka_run_group_tests(tests[i].name, &tests[i], 1, NULL, NULL) != 0)
            MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_Finalize();
    return 0;
}

#endif
