// Fills an object's fields from its settings, as its parameter table says.
#ifndef HC_PARAMS_READ_H
#define HC_PARAMS_READ_H

#include "column/interface/object.h"

// Reads each parameter or its default, and checks its range. All groups must exist by now, since
// names of groups become pointers here.
bool hc_read_params(hc_object *object, hc_registry registry);

// Gives a number a new value between steps, if its row has HC_CHANGEABLE and the range allows.
bool hc_change_param(hc_object *object, const hc_binding *binding, double value);

// Tests the parameters that the object has read so far.
bool hc_condition_holds(const hc_object *object, hc_condition condition);

// These append a part of a row of a parameter table in words, such as "writeStep >= 0".
bool hc_describe_condition(hc_condition condition, hc_buffer *text);
bool hc_describe_choices(const hc_choice *choices, hc_buffer *text);
bool hc_describe_range(hc_range range, hc_buffer *text);

#endif
