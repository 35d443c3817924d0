#include "layers/input/frames/framing.h"

#include "layers/input/frames/resize.h"

#include <string.h>

enum { CROP, PAD, LONGEST_RESIZED_SIDE = 1 << 29 };
enum { AT_START, AT_CENTRE, AT_END, ALIGNMENTS };

// An anchor is ALIGNMENTS * vertical + horizontal.
static const hc_choice anchors[] = {{"tl", 0}, {"tc", 1}, {"tr", 2}, {"cl", 3}, {"cc", 4},
                                    {"cr", 5}, {"bl", 6}, {"bc", 7}, {"br", 8}, {"lt", 0},
                                    {"ct", 1}, {"rt", 2}, {"lc", 3}, {"rc", 5}, {"lb", 6},
                                    {"cb", 7}, {"rb", 8}, {NULL, 0}};
static const hc_choice aspects[] = {{"crop", CROP}, {"pad", PAD}, {NULL, 0}};
static const hc_choice interpolations[] = {
    {"bicubic", HC_BICUBIC}, {"nearestNeighbor", HC_NEAREST_NEIGHBOR}, {NULL, 0}};

#define FIELD(member) HC_FIELD(hc_framing, member)
#define IF_RESIZED .flags = HC_ANY_CASE, .when = {"autoResizeFlag", HC_SET}

const hc_param hc_placement_params[] = {
    {"offsetAnchor", FIELD(anchor), .choices = anchors, .text = "tl", .flags = HC_ANY_CASE,
     .help = "where frame and layer line up: top, centre or bottom; left, centre or right"},
    {"offsetX", FIELD(offset[0]), .help = "moves the picture left"},
    {"offsetY", FIELD(offset[1]), .help = "moves the picture up"},
    HC_END,
};

const hc_param hc_resizing_params[] = {
    {"autoResizeFlag", FIELD(resize), .help = "scale the frame to the layer"},
    {"aspectRatioAdjustment", FIELD(aspect), .choices = aspects, .text = "crop", IF_RESIZED,
     .help = "fill the layer, or fit into it"},
    {"interpolationMethod", FIELD(interpolation), .choices = interpolations, .text = "bicubic",
     IF_RESIZED, .help = "how to resample"},
    HC_END,
};

const hc_param hc_padding_params[] = {
    {"useInputBCflag", FIELD(covers_border), .help = "the frame covers the layer's border too"},
    {"padValue", FIELD(pad_value), .help = "the value where the frame does not reach"},
    HC_END,
};

// Along one axis: the target's pixels that the frame reaches, and the frame's pixel for each.
typedef struct {
    int first, end;
    int64_t source; // for pixel 0
    int step;
} mapping;

static mapping map_axis(const hc_framing *framing, hc_pose pose, int axis, int frame, int target) {
    int alignment = axis == 0 ? framing->anchor % ALIGNMENTS : framing->anchor / ALIGNMENTS;
    int64_t anchor = alignment == AT_START    ? 0
                     : alignment == AT_CENTRE ? frame / 2 - target / 2
                                              : frame - target;
    int64_t moved = (int64_t)framing->offset[axis] - pose.shift[axis];
    int64_t first = hc_max64(0, -moved - anchor), end = hc_min64(target, frame - moved - anchor);
    if (framing->resize) { // what cropping has cut off does not come back
        first = hc_max64(first, -moved);
        end = hc_min64(end, target - moved);
    }
    if (first >= end)
        return (mapping){0};
    if (pose.flip[axis])
        return (mapping){target - (int)end, target - (int)first, target - 1 + moved + anchor, -1};
    return (mapping){(int)first, (int)end, moved + anchor, 1};
}

typedef struct {
    hc_image *image;
    mapping columns, rows;
} region;

// The part of a frame that the mapping reaches. The mapping then counts from that part's start.
static hc_resized_axis crop(mapping *map, int size) {
    int nearest = map->step < 0 ? map->end - 1 : map->first;
    hc_resized_axis part = {size, (int)(map->source + (int64_t)map->step * nearest),
                            map->end - map->first};
    map->source -= part.first;
    return part;
}

static bool scale_to_target(hc_framing *framing, const hc_image *frame, hc_pose pose,
                            region *valid) {
    const hc_image *target = valid->image;
    float across = (float)target->width / (float)frame->width;
    float down = (float)target->height / (float)frame->height;
    float zoom = framing->aspect == CROP ? fmaxf(across, down) : fminf(across, down);
    float width = fmaxf(1, nearbyintf(zoom * (float)frame->width));
    float height = fmaxf(1, nearbyintf(zoom * (float)frame->height));
    if (fmaxf(width, height) > LONGEST_RESIZED_SIDE)
        return hc_fail("a frame of %d x %d would be resized to %g x %g", frame->width,
                       frame->height, width, height);
    valid->columns = map_axis(framing, pose, 0, (int)width, target->width);
    valid->rows = map_axis(framing, pose, 1, (int)height, target->height);
    return hc_resize(frame, crop(&valid->columns, (int)width), crop(&valid->rows, (int)height),
                     framing->interpolation, &framing->resized);
}

static void place_row(const hc_image *frame, mapping columns, int source_row, hc_image *target,
                      int y) {
    int run = columns.step == 1 ? columns.end - columns.first : 1;
    for (int x = columns.first; x < columns.end; x += run)
        memcpy(hc_pixel(target, x, y),
               hc_pixel(frame, (int)columns.source + columns.step * x, source_row),
               (size_t)run * (size_t)target->features * sizeof(float));
}

bool hc_frame(hc_framing *framing, const hc_image *frame, hc_pose pose, hc_image *target,
              hc_frame_reach *valid) {
    region reached = {target, map_axis(framing, pose, 0, frame->width, target->width),
                      map_axis(framing, pose, 1, frame->height, target->height)};
    if (framing->resize) {
        if (!scale_to_target(framing, frame, pose, &reached))
            return false;
        frame = &framing->resized;
    }
    mapping columns = reached.columns, rows = reached.rows;
    *valid = (hc_frame_reach){columns.first, columns.end, rows.first, rows.end};
    target->departure = frame->departure;
    if (columns.end - columns.first < target->width || rows.end - rows.first < target->height)
        hc_fill(hc_pixel(target, 0, 0), (int64_t)(target->memory.size / sizeof(float)),
                framing->pad_value);
    for (int y = rows.first; y < rows.end; y++)
        place_row(frame, columns, (int)rows.source + rows.step * y, target, y);
    return true;
}

bool hc_fill_with_frame(hc_framing *framing, const hc_image *frame, hc_image *target) {
    *framing =
        (hc_framing){ALIGNMENTS * AT_CENTRE + AT_CENTRE,
                     .resize = frame->width != target->width || frame->height != target->height,
                     .aspect = CROP, .interpolation = HC_BICUBIC, .resized = framing->resized};
    return hc_frame(framing, frame, (hc_pose){0}, target, &(hc_frame_reach){0});
}
