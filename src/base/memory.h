// Checked allocation: pools whose blocks are freed together, lists, and growing buffers.
#ifndef HC_BASE_MEMORY_H
#define HC_BASE_MEMORY_H

#include "base/common.h"

// Declares a local variable that its TYPE_free releases when the block is left, by whichever way:
// `HC_SCOPED(hc_buffer) text = {0};`
#define HC_SCOPED(type) __attribute__((cleanup(type##_free))) type

typedef struct {
    struct hc_pool_block *newest;
    struct hc_pool_cleanup *cleanups;
    size_t bytes;
    bool is_measuring; // large blocks are only addresses, and may add up to more than there is
    void *scratch;     // for any of its users, during one call; it may move until all have asked
    size_t scratch_size;
} hc_pool;

// Zeroed and aligned to a cache line. Large blocks are first touched by the thread that uses them.
void *hc_pool_alloc(hc_pool *pool, int64_t count, size_t size);
// Makes `scratch` at least so large.
bool hc_pool_reserve_scratch(hc_pool *pool, int64_t count, size_t size);
char *hc_pool_format(hc_pool *pool, const char *format, ...) HC_PRINTF(2, 3);
// Has hc_pool_free call `release` before it frees anything.
bool hc_pool_on_free(hc_pool *pool, void (*release)(void *), void *context);
void hc_pool_free(hc_pool *pool);

// A product of counts that saturates, so that an allocation of that size fails instead of wrapping.
int64_t hc_product(int64_t a, int64_t b);

// Pointers in order, ended by NULL.
typedef struct {
    void **items;
    int count, capacity;
} hc_list;

bool hc_list_add(hc_pool *pool, hc_list *list, void *item);
// The index of an item, or -1.
int hc_list_find(hc_list list, const void *item);
// Allocates a zeroed item and appends it.
void *hc_list_new(hc_pool *pool, hc_list *list, size_t size);
// For lists of strings. The first appends a copy.
bool hc_list_add_text(hc_pool *pool, hc_list *list, const char *text);
bool hc_list_has_text(hc_list list, const char *text);

// NOLINTBEGIN(bugprone-macro-parentheses): a type and a declared name cannot be parenthesised
#define HC_EACH(type, item, list)                                                                  \
    for (type * item, **item##_at = (type **)(list).items; item##_at && (item = *item##_at);       \
         item##_at++)
// NOLINTEND(bugprone-macro-parentheses)

// Bytes that are followed by a zero once any have been added, so that text is a C string.
typedef struct {
    char *data;
    size_t size, capacity;
} hc_buffer;

// A buffer as an array of some type.
#define HC_ITEMS(type, buffer) ((type *)(void *)(buffer).data)
#define HC_ITEM_COUNT(type, buffer) ((int)((buffer).size / sizeof(type)))

// Sets the size, keeping the content that fits. The capacity never shrinks.
bool hc_buffer_resize(hc_buffer *buffer, int64_t count, size_t size);
bool hc_buffer_append(hc_buffer *buffer, const void *bytes, size_t size);
bool hc_buffer_format(hc_buffer *buffer, const char *format, ...) HC_PRINTF(2, 3);
const char *hc_buffer_text(const hc_buffer *buffer);
void hc_buffer_free(hc_buffer *buffer);

#endif
