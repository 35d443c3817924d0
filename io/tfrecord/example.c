// Example { Features features = 1 }    Features { map<string, Feature> feature = 1 }
// Feature { BytesList = 1 | FloatList = 2 | Int64List = 3 }, each with `repeated value = 1`.
#include "io/tfrecord/example.h"

#include "base/error.h"

#include <string.h>

enum { VARINT = 0, FIXED_64 = 1, DELIMITED = 2, FIXED_32 = 5 };
enum { CONTENT = 1, ENTRY_KEY = 1, ENTRY_VALUE = 2 };
enum { BYTES_LIST = 1, FLOAT_LIST, INT64_LIST };
enum { MOST_KEYS_TEXT = 200 };

typedef struct {
    uint64_t number;
    int wire;
    hc_bytes body;
} field;

static size_t length_of(hc_bytes bytes) {
    return (size_t)(bytes.end - bytes.at);
}

static bool malformed(void) {
    return hc_fail("the record is not a tf.train.Example");
}

static bool take_varint(hc_bytes *bytes, uint64_t *value) {
    *value = 0;
    for (int shift = 0; shift < 64 && bytes->at < bytes->end; shift += 7) {
        unsigned char byte = (unsigned char)*bytes->at++;
        *value |= (uint64_t)(byte & 127) << shift;
        if (byte < 128)
            return true;
    }
    return malformed();
}

// False at the end of the message, and with an error if it is malformed.
static bool take_field(hc_bytes *message, field *taken) {
    uint64_t tag, size;
    if (message->at == message->end || !take_varint(message, &tag))
        return false;
    *taken = (field){tag >> 3, (int)(tag & 7), *message};
    if (taken->wire == FIXED_32 || taken->wire == FIXED_64)
        size = taken->wire == FIXED_32 ? 4 : 8;
    else if ((taken->wire != VARINT && taken->wire != DELIMITED) || !take_varint(message, &size))
        return malformed();
    if (taken->wire != VARINT) {
        if (size > length_of(*message))
            return malformed();
        taken->body.at = message->at;
        message->at += size;
    }
    taken->body.end = message->at;
    return true;
}

static bool take_part(hc_bytes *message, uint64_t number, hc_bytes *part) {
    for (field taken; take_field(message, &taken);)
        if (taken.number == number && taken.wire == DELIMITED) {
            *part = taken.body;
            return true;
        }
    return false;
}

static hc_bytes part_or_nothing(hc_bytes message, uint64_t number) {
    hc_bytes part = {message.at, message.at};
    take_part(&message, number, &part);
    return part;
}

// Of two entries with one key the later counts, as in any protocol buffer.
static bool find_feature(hc_bytes example, const char *key, hc_bytes *feature) {
    char keys[MOST_KEYS_TEXT] = "";
    bool found = false;
    for (hc_bytes features, entry; take_part(&example, CONTENT, &features);)
        while (take_part(&features, CONTENT, &entry)) {
            hc_bytes name = part_or_nothing(entry, ENTRY_KEY);
            size_t used = strlen(keys), length = length_of(name);
            if (length == strlen(key) && memcmp(name.at, key, length) == 0) {
                *feature = part_or_nothing(entry, ENTRY_VALUE);
                found = true;
            } else if (used + length + 2 <= sizeof keys) {
                keys[used] = ' ';
                memcpy(keys + used + 1, name.at, length);
            }
        }
    return !hc_error_pending() &&
           (found || hc_fail("there is no such key; the record has:%s", *keys ? keys : " none"));
}

static bool read_string(hc_bytes list, hc_feature *feature) {
    int strings = 0;
    for (hc_bytes string; take_part(&list, CONTENT, &string); strings++)
        *feature = (hc_feature){true, {HC_U8, string.at, (int64_t)length_of(string)}};
    return strings == 1 || hc_fail("it holds %d byte strings, where one is needed", strings);
}

static bool append_integers(hc_bytes varints, hc_buffer *floats) {
    int64_t count = (int64_t)(floats->size / sizeof(float)), most = count;
    for (const char *at = varints.at; at < varints.end; at++)
        most += (unsigned char)*at < 128;
    if (!hc_buffer_resize(floats, most, sizeof(float)))
        return false;
    for (uint64_t value; varints.at < varints.end;) {
        if (!take_varint(&varints, &value))
            return false;
        ((float *)floats->data)[count++] = (float)(int64_t)value;
    }
    return true;
}

// The body of an unpacked value is that of a packed run of one.
static bool read_list(hc_bytes list, bool of_floats, hc_buffer *scratch, hc_numbers *numbers) {
    bool ok = hc_buffer_resize(scratch, 0, 1);
    for (field run; ok && take_field(&list, &run);) {
        size_t size = length_of(run.body);
        if (run.number != CONTENT)
            continue;
        if ((run.wire != DELIMITED && run.wire != (of_floats ? FIXED_32 : VARINT)) ||
            (of_floats && size % sizeof(float) != 0))
            return malformed();
        if (of_floats && scratch->size == 0 && list.at == list.end) {
            *numbers = (hc_numbers){HC_F32, run.body.at, (int64_t)(size / sizeof(float))};
            return true;
        }
        ok = of_floats ? hc_buffer_append(scratch, run.body.at, size)
                       : append_integers(run.body, scratch);
    }
    *numbers = (hc_numbers){HC_F32, scratch->data, (int64_t)(scratch->size / sizeof(float))};
    return ok;
}

bool hc_example_feature(hc_bytes example, const char *key, hc_buffer *scratch,
                        hc_feature *feature) {
    hc_bytes kinds = {0};
    *feature = (hc_feature){.numbers = {HC_F32, ""}};
    bool ok = find_feature(example, key, &kinds);
    for (field list; ok && take_field(&kinds, &list);) {
        if (list.wire != DELIMITED || list.number < BYTES_LIST || list.number > INT64_LIST)
            continue;
        feature->is_string = false;
        ok = list.number == BYTES_LIST
                 ? read_string(list.body, feature)
                 : read_list(list.body, list.number == FLOAT_LIST, scratch, &feature->numbers);
    }
    return ok && !hc_error_pending();
}
