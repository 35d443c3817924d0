#include "base/memory.h"

#include "base/error.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, LARGE_BLOCK = 1 << 20 };

struct hc_pool_block {
    struct hc_pool_block *older;
    size_t mapped; // 0 if it has come from calloc
};

static bool out_of_memory(int64_t count, size_t size) {
    return hc_fail("out of memory: cannot allocate %s",
                   hc_format_bytes((double)count * (double)size).text);
}

static bool is_addressable(int64_t count, size_t size) {
    return count >= 0 && hc_product(count, (int64_t)size) < PTRDIFF_MAX / 4;
}

int64_t hc_product(int64_t a, int64_t b) {
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

// A kernel that strides through a large tensor would otherwise miss the TLB at every slice.
static void ask_for_huge_pages(char *start, size_t size) {
    const size_t page = (size_t)2 << 20, lead = (page - (uintptr_t)start % page) % page;
    if (size >= lead + page)
        madvise(start + lead, (size - lead) / page * page, MADV_HUGEPAGE);
}

static struct hc_pool_block *new_block(const hc_pool *pool, size_t bytes) {
    size_t size = sizeof(struct hc_pool_block) + CACHE_LINE + bytes;
    if (!pool->is_measuring || bytes < LARGE_BLOCK)
        return calloc(1, size);
    struct hc_pool_block *block = mmap(NULL, size, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (block == MAP_FAILED)
        return NULL;
    block->mapped = size;
    return block;
}

void *hc_pool_alloc(hc_pool *pool, int64_t count, size_t size) {
    struct hc_pool_block *block = NULL;
    if (is_addressable(count, size))
        block = new_block(pool, (size_t)count * size);
    if (!block) {
        out_of_memory(count, size);
        return NULL;
    }
    block->older = pool->newest;
    pool->newest = block;
    pool->bytes += (size_t)count * size;
    char *start = (char *)(block + 1);
    if (!pool->is_measuring)
        ask_for_huge_pages(start, (size_t)count * size);
    return start + (CACHE_LINE - (uintptr_t)start % CACHE_LINE) % CACHE_LINE;
}

bool hc_pool_reserve_scratch(hc_pool *pool, int64_t count, size_t size) {
    if (!is_addressable(count, size))
        return out_of_memory(count, size);
    size_t bytes = (size_t)count * size;
    if (bytes <= pool->scratch_size)
        return true;
    void *larger = pool->is_measuring ? NULL : malloc(bytes);
    if (!larger && !pool->is_measuring)
        return out_of_memory(count, size);
    free(pool->scratch);
    pool->scratch = larger;
    pool->bytes += bytes - pool->scratch_size;
    pool->scratch_size = bytes;
    return true;
}

char *hc_pool_format(hc_pool *pool, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = hc_pool_alloc(pool, (int64_t)length + 1, 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
    return text;
}

struct hc_pool_cleanup {
    struct hc_pool_cleanup *older;
    void (*release)(void *);
    void *context;
};

bool hc_pool_on_free(hc_pool *pool, void (*release)(void *), void *context) {
    struct hc_pool_cleanup *cleanup = hc_pool_alloc(pool, 1, sizeof *cleanup);
    if (!cleanup)
        return false;
    *cleanup = (struct hc_pool_cleanup){pool->cleanups, release, context};
    pool->cleanups = cleanup;
    return true;
}

void hc_pool_free(hc_pool *pool) {
    for (struct hc_pool_cleanup *cleanup = pool->cleanups; cleanup; cleanup = cleanup->older)
        cleanup->release(cleanup->context);
    free(pool->scratch);
    struct hc_pool_block *block = pool->newest;
    *pool = (hc_pool){0};
    while (block) {
        struct hc_pool_block *older = block->older;
        if (block->mapped > 0)
            munmap(block, block->mapped);
        else
            free(block);
        block = older;
    }
}

bool hc_list_add(hc_pool *pool, hc_list *list, void *item) {
    if (list->count + 1 >= list->capacity) {
        int capacity = hc_max(8, 2 * list->capacity);
        void **items = hc_pool_alloc(pool, capacity, sizeof *items);
        if (!items)
            return false;
        for (int i = 0; i < list->count; i++)
            items[i] = list->items[i];
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count++] = item;
    return true;
}

int hc_list_find(hc_list list, const void *item) {
    for (int i = 0; i < list.count; i++)
        if (list.items[i] == item)
            return i;
    return -1;
}

void *hc_list_new(hc_pool *pool, hc_list *list, size_t size) {
    void *item = hc_pool_alloc(pool, 1, size);
    return item && hc_list_add(pool, list, item) ? item : NULL;
}

bool hc_list_add_text(hc_pool *pool, hc_list *list, const char *text) {
    char *copy = hc_pool_format(pool, "%s", text);
    return copy && hc_list_add(pool, list, copy);
}

bool hc_list_has_text(hc_list list, const char *text) {
    HC_EACH (const char, item, list)
        if (strcmp(item, text) == 0)
            return true;
    return false;
}

bool hc_buffer_resize(hc_buffer *buffer, int64_t count, size_t size) {
    if (!is_addressable(count, size))
        return out_of_memory(count, size);
    size_t wanted = (size_t)count * size;
    if (wanted >= buffer->capacity) {
        size_t grown = buffer->capacity + buffer->capacity / 2;
        size_t capacity = wanted >= grown ? wanted + 1 : grown;
        char *data = realloc(buffer->data, capacity);
        if (!data)
            return out_of_memory(count, size);
        buffer->data = data;
        buffer->capacity = capacity;
    }
    buffer->size = wanted;
    buffer->data[wanted] = '\0';
    return true;
}

bool hc_buffer_append(hc_buffer *buffer, const void *bytes, size_t size) {
    size_t at = buffer->size;
    if (!hc_buffer_resize(buffer, (int64_t)(at + size), 1))
        return false;
    if (size > 0)
        memcpy(buffer->data + at, bytes, size);
    return true;
}

bool hc_buffer_format(hc_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    size_t at = buffer->size;
    if (!hc_buffer_resize(buffer, (int64_t)at + length, 1))
        return false;
    va_start(arguments, format);
    vsnprintf(buffer->data + at, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return true;
}

const char *hc_buffer_text(const hc_buffer *buffer) {
    return buffer->size > 0 ? buffer->data : "";
}

void hc_buffer_free(hc_buffer *buffer) {
    free(buffer->data);
    *buffer = (hc_buffer){0};
}
