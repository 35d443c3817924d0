#include "app/synthetic/shapes.h"

#include "base/random.h"
#include "io/arrays/array_writer.h"

#include <math.h>

enum { BALL, ROD, DISC, KINDS };
enum { VOXELS_FOR_A_PAIR = 8192, FIRST_NEW = 1 << 20 };

// The radii along an ellipsoid's axis and across it, in voxels, before they vary by a fifth.
static const struct {
    const char *name;
    double along, across;
} kinds[KINDS] = {{"ball", 4.5, 4.5}, {"rod", 8, 2.8}, {"disc", 1.5, 6}};

typedef struct {
    hc_shape shape;
    hc_taus random;
    float *values, *labels;
} volume;

static double between(volume *v, double low, double high) {
    return low + (high - low) * hc_taus_uniform(&v->random);
}

// The margin is the share of each side that the centre keeps away from its ends.
static void paint(volume *v, int kind, double margin, float value) {
    double centre[HC_AXES], axis[HC_AXES], length = 0, size = between(v, 0.8, 1.2);
    for (int a = 0; a < HC_AXES; a++) {
        centre[a] = between(v, margin, 1 - margin) * (v->shape.extent[a] - 1);
        axis[a] = hc_taus_gaussian(&v->random);
        length = hypot(length, axis[a]);
    }
    double along = size * kinds[kind].along, across = size * kinds[kind].across;
    for (int64_t i = 0; i < hc_element_size(v->shape); i++) {
        hc_point at = hc_start_of_row((hc_box){.shape = v->shape}, i / v->shape.nx);
        at.x = (int)(i % v->shape.nx);
        double square = 0, shadow = 0;
        for (int a = 0; a < HC_AXES; a++) {
            square += (at.at[a] - centre[a]) * (at.at[a] - centre[a]);
            shadow += (at.at[a] - centre[a]) * axis[a] / length;
        }
        if (shadow * shadow / (along * along) + (square - shadow * shadow) / (across * across) <=
            1) {
            v->values[i] = value;
            v->labels[i] = (float)(kind + 1);
        }
    }
}

// With a `kind`, it has one such body. With KINDS, it has balls and rods.
static void draw(volume *v, int number, int kind) {
    int64_t voxels = hc_element_size(v->shape);
    v->random = hc_taus_seeded((uint32_t)hc_scramble(1, (uint64_t)number));
    hc_fill(v->values, voxels, 0);
    hc_fill(v->labels, voxels, 0);
    if (kind < KINDS)
        paint(v, kind, 0.4, 1);
    for (int64_t pair = 0; kind == KINDS && pair < voxels / VOXELS_FOR_A_PAIR; pair++) {
        paint(v, BALL, 0.1, 1);
        paint(v, ROD, 0.1, -1);
    }
    float noise = kind == KINDS ? 0.5F : 0.15F; // a thin shape drowns sooner than a level
    for (int64_t i = 0; i < voxels; i++)
        v->values[i] += noise * hc_taus_gaussian(&v->random);
}

// A count of 0 is one volume, without an axis for samples.
static bool write_set(const char *stem, hc_shape shape, int first, int count, bool segments) {
    HC_SCOPED(hc_pool) pool = {0};
    HC_SCOPED(hc_buffer) table = {0};
    hc_array_writer values = {0}, labels = {0};
    volume v = {shape, .values = hc_pool_alloc(&pool, hc_element_size(shape), sizeof(float)),
                .labels = hc_pool_alloc(&pool, hc_element_size(shape), sizeof(float))};
    hc_path labels_path = hc_path_format("%s-labels.%s", stem, segments ? "npy" : "csv");
    bool ok = v.values && v.labels &&
              hc_array_writer_create(&values, hc_path_format("%s.npy", stem).text,
                                     (hc_array_plan){shape, count, HC_F32}) &&
              (segments ? hc_array_writer_create(&labels, labels_path.text,
                                                 (hc_array_plan){shape, count, HC_U8})
                        : hc_buffer_format(&table, "shape\n"));
    for (int i = 0; ok && i < hc_max(1, count); i++) {
        draw(&v, first + i, segments ? KINDS : i % KINDS);
        ok = hc_array_writer_append(&values, v.values, NULL) &&
             (segments ? hc_array_writer_append(&labels, v.labels, NULL)
                       : hc_buffer_format(&table, "%s\n", kinds[i % KINDS].name));
    }
    hc_array_writer_close(&values);
    return hc_array_writer_close(&labels) && ok &&
           (segments || hc_file_write_all(labels_path.text, table.data, table.size));
}

static hc_shape cube(int side) {
    return (hc_shape){.nb = 1, .nz = side, .ny = side, .nx = side, .nf = 1};
}

bool hc_write_volumes_to_segment(const char *folder) {
    hc_shape other = {.nb = 1, .nz = 27, .ny = 40, .nx = 53, .nf = 1};
    return write_set(hc_path_join(folder, "train").text, cube(32), 0, 40, true) &&
           write_set(hc_path_join(folder, "new").text, other, FIRST_NEW, 0, true);
}

bool hc_write_volumes_to_classify(const char *folder) {
    return write_set(hc_path_join(folder, "train").text, cube(16), 0, 600, false) &&
           write_set(hc_path_join(folder, "new").text, cube(16), FIRST_NEW, 30, false);
}
