#include "io/source/axes.h"

#include "base/limits.h"

static int sides_of(hc_shape shape) {
    return shape.nz > 1 ? 3 : shape.ny > 1 ? 2 : shape.nx > 1;
}

// The last axes but for the features are x, or y and x, or z, y and x.
static hc_shape own_shape(hc_npy_shape array, const hc_selection *selection, bool has_many,
                          bool features_first) {
    int features = selection->shape.nf, last = array.axes - 1;
    int sides = selection->takes_any_size ? sides_of(selection->shape) : HC_AXES;
    int lowest = has_many && !selection->takes_any_size;
    if (features_first) {
        lowest += features > 1;
    } else {
        while (last >= lowest && array.size[last] == 1 && (features > 1 || last > lowest + HC_AXES))
            last--;
        last -= last >= lowest && array.size[last] == features;
    }
    hc_shape shape = {.nb = 1, .nz = 1, .ny = 1, .nx = 1, .nf = features};
    for (int a = HC_X; a > HC_X - sides && last >= lowest; a--, last--)
        shape.extent[a] = (int)hc_max64(1, hc_min64(array.size[last], HC_LONGEST_SIDE));
    return shape;
}

// Takes the last axis before `*end` that is longer than 1, unless the length wanted is 1.
static bool take_axis(hc_npy_shape array, int *end, int length, int *axis) {
    *axis = -1;
    if (length == 1)
        return true;
    while (*end > 0 && array.size[*end - 1] == 1)
        --*end;
    *axis = --*end;
    return *axis >= 0 && array.size[*axis] == length;
}

static bool match(hc_npy_shape array, const hc_selection *selection, bool has_many,
                  bool features_first, hc_axes *axes) {
    bool is_free = selection->shape.nx == 0 || selection->takes_any_size;
    hc_shape shape =
        is_free ? own_shape(array, selection, has_many, features_first) : selection->shape;
    shape.nb = 1;
    *axes = (hc_axes){1, shape, .samples = -1};
    int end = array.axes;
    bool ok = features_first || take_axis(array, &end, shape.nf, &axes->features);
    for (int a = HC_X; a >= HC_Z; a--)
        ok = ok && take_axis(array, &end, shape.extent[a], &axes->spatial[a]);
    ok = ok && (!features_first || take_axis(array, &end, shape.nf, &axes->features));
    for (int axis = 0; ok && axis < end; axis++)
        if (array.size[axis] != 1) {
            ok = has_many && axes->samples < 0;
            axes->samples = axis;
            axes->count = array.size[axis];
        }
    return ok;
}

// Such as "(N, 8, 8, 3)" or "(3, z, y, x)". NIfTI's tools count the axes the other way round.
static hc_path describe_need(const hc_selection *selection, hc_array_role role) {
    hc_shape shape = selection->shape;
    bool is_free = shape.nx == 0 || selection->takes_any_size, is_volume = role == HC_ONE_VOLUME;
    int sides = shape.nx == 0               ? HC_AXES
                : selection->takes_any_size ? sides_of(shape)
                : sides_of(shape) > 0       ? HC_AXES
                                            : 0;
    bool features_first = selection->channels_first && !is_volume;
    hc_path text = hc_path_format("(%s", role == HC_MANY_SAMPLES ? "N, " : "");
    if (features_first)
        text = hc_path_format("%s%d", text.text, shape.nf);
    for (int i = 0; i < sides; i++) {
        int a = is_volume ? HC_X - i : HC_AXES - sides + i;
        hc_path side = is_free ? hc_path_format("%c", hc_axis_letter(a))
                               : hc_path_format("%d", shape.extent[a]);
        text = hc_path_format(features_first ? "%s, %s" : "%s%s, ", text.text, side.text);
    }
    return features_first ? hc_path_format("%s)", text.text)
                          : hc_path_format("%s%d)", text.text, shape.nf);
}

static const char *advice_for(hc_npy_shape array, const hc_selection *selection,
                              hc_array_role role) {
    hc_axes other;
    bool has_many = role == HC_MANY_SAMPLES, first = selection->channels_first;
    if (role != HC_ONE_VOLUME && match(array, selection, has_many, !first, &other))
        return first ? "; it would fit without channelsFirst"
                     : "; it would fit with channelsFirst = true (--channels-first on a command "
                       "line)";
    if (role == HC_ONE_SAMPLE && match(array, selection, true, first, &other))
        return "; each file of a folder or list must hold one sample";
    hc_selection any_size = *selection;
    any_size.takes_any_size = true;
    return !has_many && match(array, &any_size, false, first || role == HC_ONE_VOLUME, &other)
               ? "; a layer with randomCrop = true takes any size"
               : "";
}

bool hc_find_axes(const char *name, hc_npy_shape array, const hc_selection *selection,
                  hc_array_role role, hc_axes *axes) {
    if (match(array, selection, role == HC_MANY_SAMPLES,
              selection->channels_first || role == HC_ONE_VOLUME, axes))
        return true;
    hc_npy_shape shown = array;
    for (int axis = 0; role == HC_ONE_VOLUME && axis < array.axes; axis++)
        shown.size[axis] = array.size[array.axes - 1 - axis];
    return hc_fail("%s has the shape %s, but %s is needed%s", name, hc_npy_format_shape(shown).text,
                   describe_need(selection, role).text, advice_for(array, selection, role));
}
