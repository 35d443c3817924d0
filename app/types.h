#ifndef HC_APP_TYPES_H
#define HC_APP_TYPES_H

#include "column/object.h"

hc_registry hc_built_in_types(void);

#endif
