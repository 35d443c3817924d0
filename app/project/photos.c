#include "app/project/photos.h"

#include "app/plot/picture.h"
#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "io/crc.h"
#include "io/image/image.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// A decoded photograph takes hundreds of megabytes, and each thread holds one.
enum { COLOURS = 3, MOST_THREADS = 8, LONGEST_NAME = 100, WIDEST_RATIO = 2 };

static bool is_picture(const char *name) {
    static const char *const endings[] = {".png", ".jpg", ".jpeg", ".bmp", ".ppm", ".pgm", ".pnm"};
    const char *dot = strrchr(name, '.');
    bool is_hidden = name[0] == '.' || strstr(name, "/.");
    for (int i = 0; dot && !is_hidden && i < HC_COUNT(endings); i++)
        if (strcasecmp(dot, endings[i]) == 0)
            return true;
    return false;
}

static int by_checksum(const void *a, const void *b) {
    const char *first = *(const char *const *)a, *second = *(const char *const *)b;
    uint32_t left = hc_crc(0, first, strlen(first)), right = hc_crc(0, second, strlen(second));
    return left != right ? (left < right ? -1 : 1) : strcmp(first, second);
}

bool hc_find_photos(const char *folder, hc_pool *pool, hc_list *paths) {
    hc_list names = {0};
    if (!hc_is_folder(folder))
        return hc_fail("%s is not a folder", folder);
    bool ok = hc_folder_list_files(folder, pool, &names);
    if (names.count > 0)
        qsort(names.items, (size_t)names.count, sizeof(void *), by_checksum);
    HC_EACH (const char, name, names) {
        if (!ok || !is_picture(name))
            continue;
        char *path = hc_pool_format(pool, "%s", hc_path_join(folder, name).text);
        ok = path && hc_list_add(pool, paths, path);
    }
    return ok && (paths->count > 0 || hc_fail("%s holds no PNG, JPEG, BMP or PNM files", folder));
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
    bool was_read;
    char error[HC_ERROR_SIZE];
} outcome;

static void copy_photo(const char *path, int side, const char *target, outcome *result) {
    hc_image image = {0};
    hc_picture copy = {0};
    result->was_read = hc_image_read(path, COLOURS, &image);
    if (!result->was_read || !rescale(&image, side, &copy) || !hc_picture_save(&copy, target))
        snprintf(result->error, sizeof result->error, "%s", hc_error_message());
    hc_error_clear();
    hc_buffer_free(&image.memory);
    hc_buffer_free(&copy.pixels);
}

static bool list_copies(hc_list paths, const outcome *outcomes, hc_buffer *list, int *copied) {
    *copied = 0;
    for (int i = 0; i < paths.count; i++) {
        if (!outcomes[i].was_read)
            hc_warn("left out: %s", outcomes[i].error);
        else if (outcomes[i].error[0] != '\0')
            return hc_fail("%s", outcomes[i].error);
        else if (!hc_buffer_format(list, "%s\n", name_copy(paths.items[i], i).text))
            return false;
        *copied += outcomes[i].was_read;
    }
    return *copied > 0 || hc_fail("none of the %d pictures can be read", paths.count);
}

bool hc_copy_photos(hc_list paths, int side, const char *project, int *copied) {
    hc_pool pool = {0};
    hc_buffer list = {0};
    outcome *outcomes = hc_pool_alloc(&pool, paths.count, sizeof *outcomes);
    bool ok = outcomes && hc_folder_create(hc_path_join(project, "photos").text);
    int count = ok ? paths.count : 0;
#pragma omp parallel for schedule(dynamic) num_threads(hc_min(omp_get_max_threads(), MOST_THREADS))
    for (int i = 0; i < count; i++)
        copy_photo(paths.items[i], side,
                   hc_path_join(project, name_copy(paths.items[i], i).text).text, &outcomes[i]);
    ok = ok && list_copies(paths, outcomes, &list, copied) &&
         hc_file_write_all(hc_path_join(project, "photos.txt").text, list.data, list.size);
    hc_buffer_free(&list);
    hc_pool_free(&pool);
    return ok;
}
