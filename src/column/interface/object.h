// What all groups of a params file have in common, and the types that they are made from.
#ifndef HC_COLUMN_INTERFACE_OBJECT_H
#define HC_COLUMN_INTERFACE_OBJECT_H

#include "base/error.h"
#include "base/memory.h"
#include "column/interface/param.h"
#include "column/interface/profile.h"

typedef struct hc_object hc_object;

// A kind of group, such as HyPerConn. Its operations are the stages of set-up, in order, and it
// leaves out those that it does not need.
typedef struct {
    const char *keyword;
    hc_family family;
    const char *help;
    size_t size;
    const hc_param *params;
    // Checks the parameters against other groups. Knows nothing of ranks and opens no file.
    bool (*resolve)(hc_object *object);
    // Takes memory and declares state. Not collective.
    bool (*allocate)(hc_object *object);
    // Sets the values of time 0. Collective.
    bool (*initialize)(hc_object *object);
    // After all objects have their state, initial or loaded: works out what follows from it.
    // Not collective.
    bool (*restore)(hc_object *object);
    // Frees what is not in the column's pool. Any stage before may have failed.
    void (*release)(hc_object *object);
} hc_type;

// The first member of every layer, connection, probe and trainer, and of the column.
struct hc_object {
    const hc_type *type;
    hc_column *column;
    const char *name, *where; // the second is "file:line"
    bool is_broken;           // it has a mistake, or depends on a group that has
    hc_object *next_broken;   // links the broken groups whose dependents are to be marked
    int index;                // in file order
    hc_list settings;         // of hc_setting, as given
    hc_list bindings;         // of hc_binding, in the order read
    hc_list named_by;         // the objects with a parameter that names this one, in file order
    hc_list parameters;       // of hc_parameter: the values that a trainer may learn
    bool initialize_from_checkpoint;
    bool wants_gpu;
    hc_cost cost;
    // Why its values are due for a scan (column/step/divergence.h).
    enum { HC_UNSUSPECTED, HC_SUSPECTED, HC_SET_BY_CALLER } suspicion;
    // What to change if a layer or connection that can be unstable takes part in a divergence.
    const char *remedy;
    enum { HC_UNRESOLVED, HC_RESOLVING, HC_RESOLVED } resolution;
};

// A method is a type that a parameter names, such as an initialiser or a normaliser. Its own
// parameters stand in the group that uses it.
typedef struct {
    hc_type type;
    bool (*check)(hc_method *method, hc_object *owner); // once the owner has resolved
    bool (*apply)(hc_method *method, hc_object *owner);
} hc_method_type;

struct hc_method {
    const hc_method_type *type;
};

// The types that params files may name, ended by NULL.
typedef const hc_type *const *hc_registry;

const hc_type *hc_find_type(hc_registry registry, const char *keyword);
const char *hc_family_name(hc_family family);

hc_setting *hc_find_setting(hc_list settings, const char *name);
const hc_binding *hc_find_binding(const hc_object *object, const char *name);

// The value as a number: for a string, a name or an array, whether there is one.
double hc_bound_number(const hc_binding *binding);
// The value as a word, or NULL if it is none.
const char *hc_bound_text(const hc_binding *binding);

static inline bool hc_is_given(const hc_object *object, const char *param) {
    return hc_find_setting(object->settings, param) != NULL;
}

// The "file:line" of a parameter if that was given, or else of the group.
const char *hc_place_of(const hc_object *object, const char *param);
// Both begin "file:line: Group: ", with the place that hc_place_of gives.
void hc_object_error(const hc_object *object, const char *param, const char *format, ...)
    HC_PRINTF(3, 4);
void hc_warn_at(const hc_object *object, const char *param, const char *format, ...)
    HC_PRINTF(3, 4);
// Puts the same beginning on an error that is already pending. Returns false.
bool hc_blame(const hc_object *object, const char *param);

#define hc_fail_at(object, param, ...) (hc_object_error(object, param, __VA_ARGS__), false)

// Resolves another group first, so that groups may stand in any order. Refuses a loop.
bool hc_resolve(hc_object *object);

#endif
