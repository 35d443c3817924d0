// Parameter tables. An entry is the only statement of its parameter: reading, checking, hints for
// misspelt names, the printed params and the reference manual all come from it.
#ifndef HC_COLUMN_INTERFACE_PARAM_H
#define HC_COLUMN_INTERFACE_PARAM_H

#include "base/memory.h"

#include <float.h>
#include <math.h>

typedef struct hc_column hc_column;
typedef struct hc_layer hc_layer;
typedef struct hc_conn hc_conn;
typedef struct hc_probe hc_probe;
typedef struct hc_method hc_method;

typedef enum {
    HC_COLUMN,
    HC_LAYER,
    HC_CONNECTION,
    HC_PROBE,
    HC_TRAINER,
    HC_INIT_V,
    HC_INIT_WEIGHTS,
    HC_NORMALIZER,
    HC_LOSS,
    HC_FAMILIES
} hc_family;

typedef enum {
    HC_END_OF_TABLE,
    HC_TABLE,
    HC_BOOL,
    HC_INT,
    HC_LONG,
    HC_UNSIGNED,
    HC_FLOAT,
    HC_DOUBLE,
    HC_STRING,
    HC_ARRAY,
    HC_LAYER_NAME,
    HC_CONN_NAME,
    HC_PROBE_NAME,
    HC_NAMES,
    HC_METHOD,
} hc_param_kind;

typedef struct {
    double *values;
    int count;
} hc_array;

// Several groups of one family, as in "Left, Right".
typedef struct {
    const char *text;
    hc_list groups;
} hc_names;

enum {
    HC_REQUIRED = 1 << 0,
    HC_MAY_BE_NULL = 1 << 1, // required, but NULL is an answer
    HC_ANY_CASE = 1 << 2,    // of the choices
    HC_FIXED = 1 << 3,       // the type allows only the default; not printed
    HC_UNPRINTED = 1 << 4,
    HC_PRINTED_IF_GIVEN = 1 << 5, // so that PetaVision can read the printed params of a flat column
    HC_PRINTED_EARLY = 1 << 6, // a method's first parameter, before the one that names the method
    HC_PRINTED_LAST = 1 << 7,  // of all, and only if no later table reads it too
    HC_IN_OUTPUT = 1 << 8,     // a name below outputPath, which it may not leave
    HC_INHERITED = 1 << 9,     // the value is the original's; giving it only has it checked
    HC_CHANGEABLE = 1 << 10,   // a number that may be set between steps; `restore` is then called
};

typedef enum { HC_SET, HC_UNSET, HC_POSITIVE, HC_NOT_NEGATIVE, HC_EQUAL_TO, HC_OTHER_THAN } hc_test;

// A test of an earlier parameter of the same group. It fails if that one was not read.
typedef struct {
    const char *name;
    hc_test test;
    const char *text;
} hc_condition;

typedef struct {
    bool applies, excludes_low, excludes_high;
    double low, high;
} hc_range;

// A word for the value of an int field. The first word for a value is the one that is printed.
typedef struct {
    const char *word;
    int value;
} hc_choice;

typedef struct hc_param {
    const char *name;
    hc_param_kind kind;
    size_t offset;
    double number;       // the default of a number
    const char *text;    // the default of a string, a choice or a method
    const char *like;    // an earlier parameter, or the column's, whose value is added to `number`
    const char *derived; // in words, a default that the type works out itself
    unsigned flags;
    hc_range range;
    hc_condition when; // it is read only if this holds
    const hc_choice *choices;
    hc_family family;             // of a method, or of the groups in hc_names
    const struct hc_param *table; // included at `offset`
    const char *help;
} hc_param;

// The kind of a parameter follows from the C type of its field.
// clang-format off
#define HC_FIELD(type, member)                                                                     \
    .offset = offsetof(type, member),                                                              \
    .kind = _Generic(((type *)0)->member,                                                          \
        bool: HC_BOOL, int: HC_INT, int64_t: HC_LONG, uint32_t: HC_UNSIGNED, float: HC_FLOAT,      \
        double: HC_DOUBLE, const char *: HC_STRING, hc_array: HC_ARRAY, hc_layer *: HC_LAYER_NAME, \
        hc_conn *: HC_CONN_NAME, hc_probe *: HC_PROBE_NAME, hc_method *: HC_METHOD,            \
        hc_names: HC_NAMES)

// Includes a table for the struct's first member, or for another member.
#define HC_INCLUDE(params) {.kind = HC_TABLE, .table = (params)}
#define HC_INCLUDE_AT(type, member, params)                                                        \
    {.kind = HC_TABLE, .table = (params), .offset = offsetof(type, member)}
#define HC_END {.kind = HC_END_OF_TABLE}

#define HC_BETWEEN(from, to) .range = {.applies = true, .low = (from), .high = (to)}
#define HC_AT_LEAST(from) HC_BETWEEN(from, INFINITY)
#define HC_ABOVE(from) .range = {.applies = true, .excludes_low = true, .low = (from), .high = INFINITY}
#define HC_BELOW_ONE .range = {.applies = true, .excludes_high = true, .low = 0, .high = 1}
// clang-format on

// What the params language calls `infinity`.
#define HC_INFINITY FLT_MAX

typedef enum { HC_GIVEN_NUMBER, HC_GIVEN_ARRAY, HC_GIVEN_TEXT } hc_given_kind;

// A value as the user gave it.
typedef struct {
    const char *name;
    const char *where; // such as "lca.params:14"
    hc_given_kind kind;
    hc_array numbers;
    const char *text; // NULL is the null string. A number from the command line has its text too.
    bool used;
} hc_setting;

// A parameter that was read, and the field that now holds it.
typedef struct {
    const hc_param *param;
    void *field;
} hc_binding;

// Calls `visit` on each entry, those of included tables too, until it returns false.
typedef bool hc_param_visitor(const hc_param *param, size_t offset, void *context);
bool hc_visit_params(const hc_param *table, hc_param_visitor *visit, void *context);
const hc_param *hc_find_param(const hc_param *table, const char *name);

const char *hc_choice_word(const hc_choice *choices, int value);

#endif
