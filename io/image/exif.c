// EXIF data are a small TIFF file: a header, and a directory of tagged entries.
#include "io/image/decoders.h"

enum { DIRECTORY_AT = 4, ENTRY_SIZE = 12, TYPE_AT = 2, VALUE_AT = 8 };
enum { ORIENTATION_TAG = 274, LONG_TYPE = 4, ORIENTATIONS = 8 };

// In the byte order that the header names. What lies beyond the data reads as 0.
static uint32_t number_at(const uint8_t *exif, size_t size, size_t offset, size_t bytes) {
    uint32_t number = 0;
    for (size_t i = 0; offset + bytes <= size && i < bytes; i++)
        number = number << 8 | exif[offset + (exif[0] == 'M' ? i : bytes - 1 - i)];
    return number;
}

int hc_exif_orientation(const uint8_t *exif, size_t size) {
    size_t directory = number_at(exif, size, DIRECTORY_AT, 4);
    for (size_t i = 0, count = number_at(exif, size, directory, 2); i < count; i++) {
        size_t entry = directory + 2 + i * ENTRY_SIZE;
        if (number_at(exif, size, entry, 2) != ORIENTATION_TAG)
            continue;
        bool is_long = number_at(exif, size, entry + TYPE_AT, 2) == LONG_TYPE;
        uint32_t value = number_at(exif, size, entry + VALUE_AT, is_long ? 4 : 2);
        return value <= ORIENTATIONS ? (int)value : 0;
    }
    return 0;
}
