#include "io/crc.h"

// libdeflate gives the same numbers with carry-less multiplication, many times faster.
#ifdef HC_HAVE_LIBDEFLATE
#include <libdeflate.h>
#define UPDATE_CRC libdeflate_crc32
#else
#include <zlib.h>
#define UPDATE_CRC crc32_z
#endif

// Both libraries take a null pointer as a request to start again.
uint32_t hc_crc(uint32_t crc, const void *bytes, size_t size) {
    return size > 0 ? (uint32_t)UPDATE_CRC(crc, bytes, size) : crc;
}
