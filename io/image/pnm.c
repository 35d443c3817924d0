// Binary PGM (P5) and PPM (P6).
#include "io/image/decoders.h"

#include "base/error.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// Gives 0, which no field may be, if there is no number.
static int64_t next_number(const char **cursor) {
    while (isspace((unsigned char)**cursor) || **cursor == '#')
        *cursor += **cursor == '#' ? strcspn(*cursor, "\r\n") : 1;
    char *end;
    int64_t number = strtoll(*cursor, &end, 10);
    *cursor = end;
    return number;
}

bool hc_decode_pnm(const hc_buffer *file, hc_raster *raster) {
    int channels = file->data[1] == '5' ? 1 : 3;
    const char *cursor = file->data + 2;
    int64_t width = next_number(&cursor), height = next_number(&cursor);
    int64_t maximum = next_number(&cursor);
    if (maximum < 1 || maximum > UINT16_MAX || !isspace((unsigned char)*cursor++))
        return hc_fail("damaged PNM header");
    if (!hc_raster_check_size(raster, width, height))
        return false;
    int64_t size =
        hc_product(hc_product(width, height), maximum > UINT8_MAX ? 2 * channels : channels);
    if (size > file->data + file->size - cursor)
        return hc_fail("the file has been cut short");
    if (!hc_raster_prepare(raster, width, height, channels, (int)maximum))
        return false;
    memcpy(raster->samples.data, cursor, raster->samples.size);
    return true;
}
