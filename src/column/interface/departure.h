// A departure is a case in which PetaVision gives other numbers than hypercol, and the log says so.
// library/departures finds those that follow from the params and the layout. The reasons here are
// for the rest, which show only in the data, to the code that gives them to hc_note_departure.
#ifndef HC_COLUMN_INTERFACE_DEPARTURE_H
#define HC_COLUMN_INTERFACE_DEPARTURE_H

#include "column/interface/column.h"

#define HC_DEPARTS_BY_ORIENTATION "ignores the EXIF orientation of a photograph"
#define HC_DEPARTS_BY_PNM_MAXIMUM "misreads a PNM whose maximum is not 255"
#define HC_DEPARTS_BY_PVP_TYPE "reads a PVP file of integers or bytes as floats"
#define HC_DEPARTS_BY_FAINTNESS "loses a faint picture's deviation in single precision"
#define HC_DEPARTS_BY_THIN_FRAME "cannot resize to or from a side of 1"
#define HC_DEPARTS_BY_HUGE_FRAME                                                                   \
    "mixes up the colours when it resizes more than 2^24 values by nearestNeighbor"
#define HC_DEPARTS_BY_MOVING_REGION "keeps the input region of time 0"
#define HC_DEPARTS_BY_UNTIDY_CLASSES "takes white space in a class file as part of the classes"
#define HC_DEPARTS_BY_NAN_ENERGY "makes the time scale NaN when the energy is NaN"

#endif
