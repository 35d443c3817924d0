// Many failing runs for the price of one launch. A first run, in the folder "sound", finds each
// chain of calls that leads to an allocation or a file operation. Then there is a run for each of
// these places, in the folder of its number, in which that call fails on one rank.
#ifndef HC_TESTS_FAULTS_SURVEY_H
#define HC_TESTS_FAULTS_SURVEY_H

#include "mpi/comm.h"

typedef struct {
    int rank, first, stride;
} survey_plan;

// Each folder gets "log", with what all ranks have printed, and a line "status: N" from each.
int survey(hc_comm world, survey_plan plan, int count, char **arguments);
// Any thread asks this before each call that can fail.
bool survey_fails(const char *call, const char *what);

#endif
