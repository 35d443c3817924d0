#include "io/stage/catalogue.h"

#include "mpi/grid.h"

#include <stdlib.h>
#include <string.h>

bool hc_catalogue_add(hc_catalogue *catalogue, const char *name, hc_file_stamp stamp) {
    hc_staged_file file = {stamp, catalogue->names.size};
    return hc_buffer_append(&catalogue->names, name, strlen(name) + 1) &&
           hc_buffer_append(&catalogue->files, &file, sizeof file);
}

bool hc_catalogue_share(hc_comm world, hc_catalogue *catalogue) {
    return hc_broadcast_buffer(world, &catalogue->files) &&
           hc_broadcast_buffer(world, &catalogue->names);
}

static int compare_folders(const char *a, const char *b) {
    ptrdiff_t first = hc_path_name(a) - a, second = hc_path_name(b) - b;
    return first != second ? (int)(first - second) : memcmp(a, b, (size_t)first);
}

static int by_folder_and_name(const void *a, const void *b) {
    const char *first = ((const hc_staged_file *)a)->name;
    const char *second = ((const hc_staged_file *)b)->name;
    int order = compare_folders(first, second);
    return order != 0 ? order : strcmp(first, second);
}

void hc_catalogue_close(hc_catalogue *catalogue) {
    hc_staged_file *files = hc_catalogue_files(catalogue);
    int64_t count = hc_catalogue_count(catalogue), kept = 0;
    for (int64_t i = 0; i < count; i++)
        files[i].name = catalogue->names.data + files[i].name_at;
    if (count > 0)
        qsort(files, (size_t)count, sizeof *files, by_folder_and_name);
    for (int64_t i = 0; i < count; i++) {
        if (kept > 0 && strcmp(files[kept - 1].name, files[i].name) == 0)
            files[kept - 1].is_wanted |= files[i].is_wanted;
        else
            files[kept++] = files[i];
    }
    catalogue->files.size = (size_t)kept * sizeof *files;
}

const hc_staged_file *hc_catalogue_find(const hc_catalogue *catalogue, const char *name) {
    return bsearch(&(hc_staged_file){.name = name}, catalogue->files.data,
                   (size_t)hc_catalogue_count(catalogue), sizeof(hc_staged_file),
                   by_folder_and_name);
}

void hc_catalogue_want_shard(hc_catalogue *catalogue, int shard, int shards) {
    hc_staged_file *files = hc_catalogue_files(catalogue);
    int64_t count = hc_catalogue_count(catalogue);
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_folders(files[first].name, files[end].name) == 0)
            end++;
        int64_t size = end - first;
        for (int64_t i = 0; i < size; i++)
            files[first + i].is_wanted =
                size < shards || (i >= hc_shard_start(size, shard, shards) &&
                                  i < hc_shard_start(size, shard + 1, shards));
    }
}

void hc_catalogue_free(hc_catalogue *catalogue) {
    hc_buffer_free(&catalogue->files);
    hc_buffer_free(&catalogue->names);
}

hc_path hc_staged_path(const char *folder, const char *name) {
    hc_path below = hc_path_format("/%s", name);
    for (char *up = below.text; (up = strstr(up, "/../"));)
        up[1] = up[2] = '_';
    return hc_path_join(folder, below.text + strspn(below.text, "/"));
}
