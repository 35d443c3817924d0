// The built-in types. A new one takes its own file, and one line in its family's list in types/.
#include "library/types.h"

#include "column/interface/conn.h"
#include "column/interface/probe.h"
#include "connections/init/oriented.h"
#include "connections/normalize/normalize.h"
#include "layers/input/input.h"
#include "layers/warp/warp.h"
#include "probes/norm.h"
#include "train/loss.h"

#define TYPE(kind, name) extern const kind name;
#include "library/types/all.def"
#undef TYPE

// Every kind of type starts with an hc_type.
#define TYPE(kind, name) (const hc_type *)&(name),

hc_registry hc_built_in_types(void) {
    static const hc_type *const types[] = {
        &hc_column_type,
#include "library/types/all.def"
        NULL,
    };
    return types;
}
