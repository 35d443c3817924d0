#include "app/project/examples.h"

#include "app/project/masks.h"
#include "app/project/table.h"
#include "base/log.h"
#include "io/source/names.h"

enum { NO_LABEL = -1, BYTE_NO_LABEL = 255, FEW_CLASSES = 128 };

static hc_path own_file(const char *project, int set, const char *ending) {
    return hc_path_format("%s/data/%s%s", project, set == HC_TRAINING_SET ? "train" : "validation",
                          ending);
}

static bool measure(hc_data_set sets[HC_SAMPLE_SETS], int set, int sides) {
    return set == HC_TRAINING_SET ? hc_survey_shapes(sets, sides)
                                  : hc_survey_shapes_like(&sets[set], sets);
}

static bool is_table(const char *path) {
    return hc_format_takes(&hc_csv_format, path);
}

// One file may hold both arrays, and one table the labels of both sets.
static bool open_labels(hc_examples *e, const hc_example_files *files, int set, bool of_pixels,
                        const char *project) {
    hc_data_set *labels = &e->labels[set];
    const char *path = files->labels[set] ? files->labels[set]
                       : files->label_key ? files->data[set]
                       : e->labels->data.selection.table.name_column
                           ? files->labels[HC_TRAINING_SET]
                           : NULL;
    hc_path own_table = own_file(project, set, "-labels.csv");
    if (!path && (of_pixels || files->labels[HC_TRAINING_SET]))
        return hc_fail("%s needs its labels; give %s", files->data[set],
                       set == HC_TRAINING_SET ? "--labels" : "--validation-labels");
    if (!path && !hc_tabulate_folders(&e->data[set], files->data[set], own_table.text))
        return false;
    if (!path || (is_table(path) && !of_pixels)) {
        labels->path =
            hc_pool_format(&labels->pool, "%s", hc_absolute(path ? path : own_table.text).text);
        return labels->path &&
               (!files->label_key || hc_fail("a table has no --label-key; give --column")) &&
               hc_open_table(labels, &e->data[set], set == HC_TRAINING_SET ? NULL : e->labels,
                             (hc_csv_selection){files->column, files->name_column});
    }
    if (files->column || files->name_column)
        return hc_fail("--column and --name-column are for a table, but %s is none", path);
    labels->data.selection.key = files->label_key;
    if (!hc_survey_files(labels, path, own_file(project, set, "-labels.txt").text))
        return false;
    int axes = hc_long_axes(labels);
    if (of_pixels ? axes < 2 || axes > HC_AXES : axes > 1)
        return hc_fail("a sample's labels in %s have the shape %s, but must be %s", path,
                       hc_npy_format_shape(labels->axes).text,
                       of_pixels ? "a class number for each pixel of 2 or 3 sides"
                                 : "a class number, or a share for each class");
    return measure(e->labels, set, of_pixels ? axes : 0);
}

static bool check_pairs(hc_data_set *data, hc_data_set *labels, bool of_pixels) {
    const hc_source *x = &data->data.source, *y = &labels->data.source;
    if (x->count != y->count)
        return hc_fail("%s has %lld samples, but %s has labels for %lld", x->path,
                       (long long)x->count, y->path, (long long)y->count);
    if (!labels->data.selection.table.name_column && !hc_check_order(x, y))
        return false;
    for (int64_t i = 0; of_pixels && i < x->count; i++) {
        hc_shape a, b;
        if (!hc_surveyed_shape(data, i, &a) || !hc_surveyed_shape(labels, i, &b))
            return false;
        a.nf = b.nf = 1;
        if (!hc_same_element_shape(a, b))
            return hc_fail("%s has %s pixels, but its labels in %s have %s",
                           hc_data_name(&data->data, i).text, hc_format_shape(a).text,
                           hc_data_name(&labels->data, i).text, hc_format_shape(b).text);
    }
    return true;
}

static bool open_set(hc_examples *e, const hc_example_files *files, int set, bool of_pixels,
                     const char *project) {
    hc_data_set *data = &e->data[set];
    data->data.selection =
        (hc_selection){.key = files->key, .channels_first = files->channels_first};
    return hc_survey_files(data, files->data[set], own_file(project, set, ".txt").text) &&
           (of_pixels || measure(e->data, set, files->sides ? files->sides : -1)) &&
           open_labels(e, files, set, of_pixels, project) &&
           (!of_pixels || measure(e->data, set, hc_long_axes(e->labels)) ||
            hc_fail_in("with a class number for each pixel of %s: ",
                       hc_npy_format_shape(e->labels->axes).text)) &&
           check_pairs(data, &e->labels[set], of_pixels);
}

// `occurs` starts with NO_LABEL.
static bool note_labels(hc_data_set *labels, bool *occurs) {
    for (int64_t i = 0; i < labels->data.source.count; i++) {
        const float *values = hc_surveyed_values(labels, i);
        if (!values)
            return false;
        for (int64_t at = 0; at < labels->sample.numbers.count; at++) {
            float value = values[at];
            if (value < NO_LABEL || value >= HC_MOST_CLASSES || value != (float)(int)value)
                return hc_fail("%s has the label %g, but classes are whole numbers from 0 to %d",
                               hc_data_name(&labels->data, i).text, value, HC_MOST_CLASSES - 1);
            occurs[(int)value - NO_LABEL] = true;
        }
    }
    return true;
}

// By custom, -1 marks what is not labelled, and so does 255 among few classes. With 0 alone, 255
// marks the inside of a mask.
static bool count_classes(hc_examples *e) {
    bool seen[HC_MOST_CLASSES - NO_LABEL] = {0}, *occurs = seen - NO_LABEL;
    e->ignored_label = NO_LABEL;
    e->classes = e->labels->median.nf;
    if (e->classes > 1)
        return true;
    for (int set = 0; set < e->sets; set++)
        if (!note_labels(&e->labels[set], seen))
            return false;
    int count = 0, highest = 0, second = 0;
    for (int label = 0; label < HC_MOST_CLASSES; label++)
        if (occurs[label]) {
            count++;
            second = highest;
            highest = label;
        }
    e->ignores = occurs[NO_LABEL];
    e->classes = highest + 1;
    if (highest == BYTE_NO_LABEL && second < FEW_CLASSES && !e->ignores) {
        e->ignores = second > 0;
        e->ignored_label = e->ignores ? BYTE_NO_LABEL : NO_LABEL;
        e->mask_value = e->ignores ? 0 : BYTE_NO_LABEL;
        e->classes = hc_max(1, second) + 1;
    }
    if (e->ignores)
        hc_info("The label %d counts as none.", e->ignored_label);
    return count > 1 ||
           hc_fail("all labels in %s are the same, so there is nothing to learn", e->labels->path);
}

static bool convert_pictures(hc_examples *e, const char *project) {
    for (int set = 0; set < e->sets; set++)
        if (hc_holds_pictures(&e->data[set].data) &&
            !hc_pictures_to_arrays(&e->data[set], NULL, own_file(project, set, "").text))
            return false;
    HC_SCOPED(hc_buffer) levels = {0};
    if (!hc_holds_pictures(&e->labels->data))
        return true;
    bool ok = hc_find_mask_levels(e->labels, e->sets, &levels);
    for (int set = 0; set < e->sets; set++)
        ok = ok && hc_pictures_to_arrays(&e->labels[set], &levels,
                                         own_file(project, set, "-labels").text);
    return ok;
}

bool hc_find_examples(hc_examples *examples, hc_example_files files, bool of_pixels,
                      const char *project) {
    examples->sets = files.data[HC_VALIDATION_SET] ? 2 : 1;
    for (int set = 0; set < examples->sets; set++)
        if (!open_set(examples, &files, set, of_pixels, project))
            return false;
    if (examples->sets == 1 && examples->data->data.source.count < 2)
        return hc_fail("%s has one sample, but training and validation need one each",
                       files.data[HC_TRAINING_SET]);
    return (!of_pixels || convert_pictures(examples, project)) && count_classes(examples);
}

void hc_examples_free(hc_examples *examples) {
    for (int set = 0; set < HC_SAMPLE_SETS; set++) {
        hc_data_set_free(&examples->labels[set]);
        hc_data_set_free(&examples->data[set]);
    }
}
