#include "app/project/photos.h"

#include "base/error.h"
#include "base/log.h"
#include "io/crc.h"
#include "io/image/image.h"
#include "io/source/formats.h"
#include "library/drawing/picture.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

// A decoded photograph takes hundreds of megabytes, and each thread holds one.
enum { COLOURS = 3, MOST_THREADS = 8, LONGEST_NAME = 100, WIDEST_RATIO = 2 };
enum { MOST_WARNINGS = 20 };

// Why a file is not even tried, or NULL if it is.
static const char *reason_to_skip(const char *name, const char *path) {
    if (name[0] == '.' || strstr(name, "/."))
        return "is hidden";
    if (hc_is_folder(path))
        return "is a link to a folder";
    return hc_format_takes(&hc_picture_format, name)
               ? NULL
               : "is not named as a PNG, JPEG, BMP or PNM file";
}

static int by_checksum(const void *a, const void *b) {
    const char *first = *(const char *const *)a, *second = *(const char *const *)b;
    uint32_t left = hc_crc(0, first, strlen(first)), right = hc_crc(0, second, strlen(second));
    return left != right ? (left < right ? -1 : 1) : strcmp(first, second);
}

bool hc_find_photos(const char *folder, int most, hc_photos *photos) {
    hc_list names = {0};
    if (!hc_is_folder(folder))
        return hc_fail("%s is not a folder", folder);
    bool ok = hc_folder_list_files(folder, &photos->pool, &names);
    if (names.count > 0)
        qsort(names.items, (size_t)names.count, sizeof(void *), by_checksum);
    HC_EACH (const char, name, names) {
        hc_path path = hc_path_join(folder, name);
        const char *reason = reason_to_skip(name, path.text);
        if (!reason && ++photos->found > most)
            reason = "is beyond the number of pictures that are copied";
        char *entry = reason ? hc_pool_format(&photos->pool, "%s %s", path.text, reason)
                             : hc_pool_format(&photos->pool, "%s", path.text);
        ok = ok && entry &&
             hc_list_add(&photos->pool, reason ? &photos->skipped : &photos->paths, entry);
    }
    return ok && (photos->found > 0 ||
                  hc_fail("%s holds no PNG, JPEG, BMP or PNM files%s%s", folder,
                          names.count > 0 ? "; for example, " : "",
                          names.count > 0 ? (const char *)photos->skipped.items[0] : ""));
}

// A weighted mean about a point, wide enough that detail too fine for the copy does not alias.
static void blend(const hc_image *image, double x, double y, double reach, uint8_t *pixel) {
    double sums[COLOURS] = {0}, total = 0;
    for (int row = (int)fmax(0, ceil(y - reach)); row < image->height && row < y + reach; row++)
        for (int at = (int)fmax(0, ceil(x - reach)); at < image->width && at < x + reach; at++) {
            double weight = (reach - fabs(row - y)) * (reach - fabs(at - x));
            total += weight;
            for (int c = 0; c < COLOURS; c++)
                sums[c] += weight * hc_pixel(image, at, row)[c];
        }
    for (int c = 0; c < COLOURS; c++)
        pixel[c] = (uint8_t)lround(UINT8_MAX * sums[c] / total);
}

// Of a long, thin picture it keeps the middle.
static bool rescale(const hc_image *image, int side, hc_picture *copy) {
    double step = (double)hc_min(image->width, image->height) / side;
    if (!hc_picture_create(copy,
                           hc_min64(llround(image->width / step), (int64_t)WIDEST_RATIO * side),
                           hc_min64(llround(image->height / step), (int64_t)WIDEST_RATIO * side)))
        return false;
    double left = (image->width - 1 - (copy->width - 1) * step) / 2;
    double top = (image->height - 1 - (copy->height - 1) * step) / 2;
    uint8_t *pixel = (uint8_t *)copy->pixels.data;
    for (int y = 0; y < copy->height; y++)
        for (int x = 0; x < copy->width; x++, pixel += COLOURS)
            blend(image, left + x * step, top + y * step, fmax(1, step), pixel);
    return true;
}

// The number keeps equal names apart. A line break would not survive the list.
static hc_path name_copy(const char *path, int index) {
    const char *name = hc_path_name(path);
    int length = (int)(strrchr(name, '.') - name);
    length = hc_min(hc_min(length, LONGEST_NAME), (int)strcspn(name, "\r\n"));
    while (length > 0 && (name[length] & 0xC0) == 0x80) // within a UTF-8 character
        length--;
    return hc_path_format("photos/%04d-%.*s.png", index, length, name);
}

typedef struct {
    bool was_read, has_colour;
    char error[HC_ERROR_SIZE];
} outcome;

static void copy_photo(const char *path, int side, const char *target, outcome *result) {
    hc_image image = {0};
    hc_picture copy = {0};
    result->was_read = hc_image_read(path, COLOURS, &image);
    if (!result->was_read || !rescale(&image, side, &copy) || !hc_picture_save(&copy, target))
        snprintf(result->error, sizeof result->error, "%s", hc_error_message());
    for (size_t at = 0; at < copy.pixels.size; at++)
        result->has_colour |= copy.pixels.data[at] != copy.pixels.data[at - at % COLOURS];
    hc_error_clear();
    hc_buffer_free(&image.memory);
    hc_buffer_free(&copy.pixels);
}

static bool list_copies(hc_photos *photos, const outcome *outcomes, hc_buffer *list) {
    hc_list paths = photos->paths;
    for (int i = 0; i < paths.count; i++) {
        if (!outcomes[i].was_read)
            hc_warn("left out: %s", outcomes[i].error);
        else if (outcomes[i].error[0] != '\0')
            return hc_fail("%s", outcomes[i].error);
        else if (!hc_buffer_format(list, "%s\n", name_copy(paths.items[i], i).text))
            return false;
        photos->copied += outcomes[i].was_read;
        photos->has_colour |= outcomes[i].has_colour;
    }
    return photos->copied > 0 || hc_fail("none of the %d pictures can be read", paths.count);
}

// A long list would bury the other messages, so it goes to a file.
static bool name_skipped(hc_list skipped, const char *project) {
    for (int i = 0; i < hc_min(skipped.count, MOST_WARNINGS); i++)
        hc_warn("left out: %s", (const char *)skipped.items[i]);
    if (skipped.count <= MOST_WARNINGS)
        return true;
    hc_path path = hc_path_join(project, "left-out.txt");
    HC_SCOPED(hc_buffer) text = {0};
    bool ok = true;
    HC_EACH (const char, line, skipped)
        ok = ok && hc_buffer_format(&text, "%s\n", line);
    hc_warn("left out: %d more files; %s names all", skipped.count - MOST_WARNINGS, path.text);
    return ok && hc_file_write_all(path.text, text.data, text.size);
}

bool hc_copy_photos(hc_photos *photos, int side, const char *project) {
    hc_list paths = photos->paths;
    HC_SCOPED(hc_pool) pool = {0};
    HC_SCOPED(hc_buffer) list = {0};
    outcome *outcomes = hc_pool_alloc(&pool, paths.count, sizeof *outcomes);
    bool ok = outcomes && hc_folder_create(hc_path_join(project, "photos").text);
    int count = ok ? paths.count : 0;
#pragma omp parallel for schedule(dynamic) num_threads(hc_min(omp_get_max_threads(), MOST_THREADS))
    for (int i = 0; i < count; i++)
        copy_photo(paths.items[i], side,
                   hc_path_join(project, name_copy(paths.items[i], i).text).text, &outcomes[i]);
    return ok && list_copies(photos, outcomes, &list) && name_skipped(photos->skipped, project) &&
           hc_file_write_all(hc_path_join(project, "photos.txt").text, list.data, list.size);
}
