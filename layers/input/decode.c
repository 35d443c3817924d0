// From a source to the samples of one request: reading, checking, preprocessing and placing them.
//
// A small sample is preprocessed whole. A large or cropped one of an array file is never whole in
// memory: only what is shown of it is read, and what preprocessing must know of all of it is
// measured in bands, once in a run. Which of the two it is does not depend on the layout.
#include "io/source/arrays.h"
#include "layers/input/input.h"

#include <string.h>

enum { BAND_VALUES = 1 << 19 };

// A sample, and the layer that is to show it.
typedef struct {
    hc_input_layer *consumer;
    hc_sample_set set;
    int64_t index;
} reading;

typedef struct {
    bool are_known;
    float divisor;
    hc_level levels[]; // of each feature
} measures;

static hc_source *source_of(reading r) {
    return &r.consumer->reader->sources[r.set];
}

static bool is_measured_in_bands(const hc_input_layer *input) {
    return input->is_large ||
           (input->augmentation.moves.crops && input->preprocessing.local_mean_width == 0);
}

static bool needs_measures(const hc_input_layer *input) {
    return input->transform == HC_DIVIDE_BY_MEAN || hc_preprocesses(&input->preprocessing);
}

static bool find_shape(reading r, hc_shape *shape) {
    *shape = r.consumer->selection.shape;
    return !r.consumer->selection.takes_any_size ||
           hc_arrays_shape(source_of(r), r.index, &r.consumer->selection, shape);
}

static bool transform_and_check(reading r, hc_transform transform, hc_sample *sample) {
    const hc_source *source = source_of(r);
    return hc_sample_transform(sample, transform) &&
           (source->format->is_always_finite || hc_sample_is_finite(sample) ||
            hc_fail("%s, %s %lld: it holds NaN or infinity%s", hc_sample_name(source, r.index),
                    hc_input_type_of(r.consumer)->policy->noun, (long long)r.index,
                    transform == HC_LOG1P ? " after log1p, which needs values above -1" : ""));
}

// A part cannot know the whole's mean, so the divisor is left to the caller.
static bool read_part(reading r, hc_box part, hc_sample *sample) {
    hc_selection selection = r.consumer->selection;
    selection.part_origin = part.origin;
    selection.part = part.shape;
    bool ok = r.consumer->reader == r.consumer
                  ? hc_source_read(source_of(r), r.index, &selection, sample)
                  : source_of(r)->format->read_feature(source_of(r), r.index, &selection, sample);
    return ok && transform_and_check(
                     r, r.consumer->transform == HC_LOG1P ? HC_LOG1P : HC_NO_TRANSFORM, sample);
}

typedef struct {
    reading of;
    float divisor;
    double mean; // of the stored numbers
} survey;

// Whole slices if they are small, and otherwise rows of one. Without `removed`, only for the mean.
static bool survey_bands(void *context, hc_removed *removed) {
    survey *s = context;
    hc_sample *sample = &s->of.consumer->unframed;
    hc_shape whole;
    if (!find_shape(s->of, &whole))
        return false;
    int rows = (int)hc_max64(1, BAND_VALUES / ((int64_t)whole.nx * whole.nf));
    hc_box band = {.shape = whole};
    double sum = 0;
    for (; band.origin.z < whole.nz; band.origin.z += band.shape.nz) {
        band.shape.nz = hc_min(hc_max(1, rows / whole.ny), whole.nz - band.origin.z);
        for (band.origin.y = 0; band.origin.y < whole.ny; band.origin.y += rows) {
            band.shape.ny = hc_min(rows, whole.ny - band.origin.y);
            if (!read_part(s->of, band, sample))
                return false;
            if (!removed) {
                sum += hc_sample_sum(sample);
                continue;
            }
            sample->divisor = s->divisor;
            hc_tensor values = hc_sample_tensor(hc_sample_floats(sample), band.shape);
            if (!values.origin)
                return false;
            hc_survey_rows(removed, &values, NULL);
        }
    }
    s->mean = sum / (double)hc_element_size(whole);
    return true;
}

static bool measure(reading r, measures *found) {
    hc_input_layer *input = r.consumer;
    survey s = {r};
    if (input->transform == HC_DIVIDE_BY_MEAN && !survey_bands(&s, NULL))
        return false;
    found->divisor = s.divisor = (float)s.mean;
    if (!hc_find_levels(&input->preprocessing, input->selection.shape.nf, survey_bands, &s,
                        &input->removed))
        return false;
    memcpy(found->levels, input->removed.levels.data, input->removed.levels.size);
    found->are_known = true;
    return true;
}

// Of the ranks that read parts of one sample, the first measures it for all.
static bool take_measures(reading r, hc_sample *sample) {
    hc_input_layer *input = r.consumer;
    if (!hc_buffer_resize(&sample->levels, input->selection.shape.nf, sizeof(hc_level)))
        return false;
    if (input->reads_own_part && input->layer.object.column->grid.slice.rank > 0)
        return true;
    hc_buffer *all = &input->measures[r.set];
    size_t size = sizeof(measures) + sample->levels.size;
    if (all->size == 0) {
        if (!hc_buffer_resize(all, source_of(r)->count, size))
            return false;
        memset(all->data, 0, all->size);
    }
    measures *own = (measures *)(all->data + (size_t)r.index * size);
    bool may_have_changed = source_of(r)->lent != NULL;
    if ((!own->are_known || may_have_changed) && !measure(r, own))
        return false;
    sample->divisor = own->divisor;
    memcpy(sample->levels.data, own->levels, sample->levels.size);
    return true;
}

void hc_share_measures(const hc_input_layer *reader, const hc_request *requests) {
    hc_comm slice = reader->layer.object.column->grid.slice;
    for (int b = 0; b < reader->window.shape.nb && needs_measures(reader); b++) {
        hc_sample *sample = requests[b].samples;
        hc_broadcast(slice, &sample->divisor, sizeof sample->divisor);
        hc_broadcast(slice, sample->levels.data, sample->levels.size);
    }
}

static bool read_and_preprocess(reading r, hc_sample *sample) {
    hc_input_layer *input = r.consumer;
    if (!read_part(r, (hc_box){0}, sample) ||
        (input->transform == HC_DIVIDE_BY_MEAN && !hc_sample_transform(sample, HC_DIVIDE_BY_MEAN)))
        return false;
    if (!hc_preprocesses(&input->preprocessing))
        return true;
    hc_tensor whole = hc_sample_tensor(hc_sample_floats(sample), sample->shape);
    return whole.origin && hc_preprocess(&input->preprocessing, &whole, NULL, &input->removed);
}

static bool read_placed(reading r, const hc_request *request, hc_sample *sample) {
    hc_input_layer *input = r.consumer;
    hc_shape whole;
    if (!find_shape(r, &whole))
        return false;
    sample->placement =
        hc_place_sample(&input->augmentation, r.set == HC_TRAINING_SET ? &request->draw : NULL,
                        whole, input->selection.shape);
    if (needs_measures(input) && !is_measured_in_bands(input))
        return read_and_preprocess(r, sample);
    hc_box part = hc_shown_part(&sample->placement, input->window);
    bool is_spared = part.shape.nx == 0 && source_of(r)->format->open_array;
    return (is_spared || read_part(r, part, sample)) &&
           (!needs_measures(input) || take_measures(r, sample));
}

static bool read_framed(reading r, int element, hc_sample *sample) {
    hc_input_layer *input = r.consumer;
    return hc_source_read(source_of(r), r.index, &input->selection, &input->unframed) &&
           hc_input_type_of(input)->policy->frame(input, element, &input->unframed, sample) &&
           transform_and_check(r, (hc_transform)input->transform, sample);
}

bool hc_decode(hc_input_layer *reader, hc_sample_set set, const hc_request *request) {
    hc_sample *sample = request->samples;
    HC_EACH (hc_input_layer, consumer, reader->consumers) {
        reading r = {consumer, set, request->index};
        if (!(hc_input_type_of(consumer)->policy->frame ? read_framed(r, request->element, sample)
                                                        : read_placed(r, request, sample)))
            return hc_blame(&consumer->layer.object,
                            consumer == reader ? hc_path_param(set) : NULL);
        sample++;
    }
    return true;
}

// Another epoch would show another crop, so all of the sample is checked.
bool hc_input_try_sample(hc_input_layer *reader, hc_sample_set set, int64_t index) {
    reader->requests->index = index;
    if (!hc_decode(reader, set, reader->requests))
        return false;
    return !reader->augmentation.moves.crops ||
           survey_bands(&(survey){{reader, set, index}}, NULL) ||
           hc_blame(&reader->layer.object, hc_path_param(set));
}
