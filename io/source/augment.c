#include "io/source/augment.h"

#include "base/random.h"
#include "io/source/preprocessing.h"

enum { X = 1 << HC_X, Y = 1 << HC_Y, Z = 1 << HC_Z };

static const hc_choice turns[] = {{"none", 0},   {"xy", X | Y},      {"xz", X | Z},
                                  {"yz", Y | Z}, {"xyz", X | Y | Z}, {NULL, 0}};
static const hc_choice flips[] = {{"none", 0},   {"x", X},           {"y", Y},
                                  {"z", Z},      {"xy", X | Y},      {"xz", X | Z},
                                  {"yz", Y | Z}, {"xyz", X | Y | Z}, {NULL, 0}};

#define FIELD(member) HC_FIELD(hc_augmentation, member), .flags = HC_PRINTED_IF_GIVEN

const hc_param hc_augmentation_params[] = {
    {"flipAxes", FIELD(moves.flipped_axes), .choices = flips, .text = "none",
     .help = "mirror half of the training samples along each of these axes"},
    {"turnAxes", FIELD(moves.turned_axes), .choices = turns, .text = "none",
     .help = "turn training samples by random quarter turns among these axes"},
    {"randomCrop", FIELD(moves.crops),
     .help = "take samples of any size, and show a random part; in validation, the middle"},
    {"padValue", FIELD(pad_value),
     .help = "what is shown beyond a sample that is smaller than the layer"},
    {"noiseStdDev", FIELD(noise), HC_AT_LEAST(0),
     .help = "add Gaussian noise to this layer's training samples, after preprocessing"},
    HC_END,
};

// Each choice has a number of its own on each axis, so that it does not depend on the others.
enum { ORDER, DIRECTION, FLIP, CROP, NOISE };

static int choose(uint64_t draw, int choice, int axis, int options) {
    return (int)(hc_scramble(draw, (uint64_t)choice * HC_AXES + (uint64_t)axis) %
                 (uint64_t)options);
}

// A random order and random directions of the axes, of which the last keeps left and right apart.
static void turn(hc_placement *placement, int axes, uint64_t draw) {
    int turned[HC_AXES] = {0}, count = 0, handedness = 1;
    for (int a = 0; a < HC_AXES; a++)
        if (axes >> a & 1)
            turned[count++] = a;
    for (int i = count - 1; i > 0; i--) {
        int a = turned[i], other = turned[choose(draw, ORDER, a, i + 1)], held = placement->axis[a];
        placement->axis[a] = placement->axis[other];
        placement->axis[other] = held;
        placement->step[a] = choose(draw, DIRECTION, a, 2) ? -1 : 1;
        handedness *= other == a ? placement->step[a] : -placement->step[a];
    }
    placement->step[turned[0]] = handedness;
}

hc_placement hc_place_sample(const hc_augmentation *augmentation, const uint64_t *draw,
                             hc_shape sample, hc_shape layer) {
    hc_moves moves = augmentation->moves;
    hc_placement placement = {hc_has_moves(moves),
                              sample,
                              layer,
                              .axis = {HC_Z, HC_Y, HC_X},
                              .step = {1, 1, 1},
                              .pad_value = augmentation->pad_value};
    if (draw) {
        turn(&placement, moves.turned_axes, *draw);
        placement.noise = augmentation->noise;
        placement.noise_key =
            hc_scramble(*draw ^ augmentation->noise_salt, (uint64_t)NOISE * HC_AXES);
    }
    for (int a = 0; a < HC_AXES; a++) {
        if (draw && moves.flipped_axes >> a & 1 && choose(*draw, FLIP, a, 2))
            placement.step[a] *= -1;
        int slack = sample.extent[placement.axis[a]] - layer.extent[a];
        int first =
            draw ? hc_min(0, slack) + choose(*draw, CROP, a, hc_max(slack, -slack) + 1) : slack / 2;
        placement.start[a] = placement.step[a] > 0 ? first : first + layer.extent[a] - 1;
    }
    return placement;
}

hc_box hc_shown_part(const hc_placement *placement, hc_box window) {
    hc_box part = window;
    for (int a = 0; a < HC_AXES; a++) {
        int axis = placement->axis[a], length = window.shape.extent[a];
        int near = placement->start[a] + placement->step[a] * window.origin.at[a];
        int first = placement->step[a] > 0 ? near : near - length + 1;
        part.origin.at[axis] = hc_max(0, first);
        part.shape.extent[axis] =
            hc_min(first + length, placement->sample.extent[axis]) - hc_max(0, first);
        if (part.shape.extent[axis] <= 0)
            return (hc_box){0};
    }
    return part;
}

static void levelled_values(const hc_sample *sample, hc_point origin, hc_shape shape,
                            float *values) {
    hc_sample_values(sample, origin, shape, values);
    if (sample->levels.size > 0)
        hc_apply_levels((const hc_level *)sample->levels.data, shape.nf, hc_element_size(shape),
                        values);
}

static void mirror(float *values, int64_t pixels, int64_t features) {
    for (int64_t low = 0, high = pixels - 1; low < high; low++, high--)
        for (int64_t f = 0; f < features; f++) {
            float held = values[low * features + f];
            values[low * features + f] = values[high * features + f];
            values[high * features + f] = held;
        }
}

// A row of the layer is a line of the sample along any axis, in either direction.
static void moved_row(const hc_sample *sample, hc_box row, float *values) {
    const hc_placement *placement = &sample->placement;
    hc_box line = hc_shown_part(placement, row);
    int axis = placement->axis[HC_X], step = placement->step[HC_X],
        length = line.shape.extent[axis];
    if (length < row.shape.nx)
        hc_fill(values, hc_element_size(row.shape), placement->pad_value);
    if (length == 0)
        return;
    int near = line.origin.at[axis] + (step > 0 ? 0 : length - 1);
    values += (int64_t)((near - placement->start[HC_X]) * step - row.origin.x) * row.shape.nf;
    levelled_values(sample, line.origin, line.shape, values);
    if (step < 0)
        mirror(values, length, row.shape.nf);
}

// Box and Muller's method, on two draws of 24 bits.
static void add_noise(const hc_placement *placement, hc_box row, float *values) {
    hc_shape layer = placement->layer;
    int64_t first =
        (((int64_t)row.origin.z * layer.ny + row.origin.y) * layer.nx + row.origin.x) * layer.nf;
    for (int64_t i = 0, count = hc_element_size(row.shape); i < count; i++) {
        uint64_t bits = hc_scramble(placement->noise_key, (uint64_t)(first + i));
        float radius = sqrtf(-2 * logf((float)((bits >> 40) + 1) * 0x1p-24F));
        values[i] +=
            placement->noise * radius * cosf((float)(bits & 0xFFFFFF) * (float)(M_PI * 0x1p-23));
    }
}

void hc_shown_values(const hc_sample *sample, hc_point origin, hc_shape shape, float *values) {
    hc_box box = {0, origin, shape}, row = box;
    row.shape.nz = row.shape.ny = 1;
    for (int64_t index = 0; index < (int64_t)shape.nz * shape.ny; index++) {
        row.origin = hc_start_of_row(box, index);
        if (sample->placement.is_moved)
            moved_row(sample, row, values);
        else
            levelled_values(sample, row.origin, row.shape, values);
        if (sample->placement.noise > 0)
            add_noise(&sample->placement, row, values);
        values += hc_element_size(row.shape);
    }
}
