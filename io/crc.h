// The checksum of checkpoints, staged files and output files.
#ifndef HC_IO_CRC_H
#define HC_IO_CRC_H

#include "base/common.h"

// zlib's CRC-32, continued over more bytes. It starts at 0.
uint32_t hc_crc(uint32_t crc, const void *bytes, size_t size);

#endif
