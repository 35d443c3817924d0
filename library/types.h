// The list of the built-in types of layers, connections, probes and their methods.
#ifndef HC_LIBRARY_TYPES_H
#define HC_LIBRARY_TYPES_H

#include "column/interface/object.h"

hc_registry hc_built_in_types(void);

#endif
