// The checksum of TFRecord files.
#ifndef HC_IO_TFRECORD_CHECKSUM_H
#define HC_IO_TFRECORD_CHECKSUM_H

#include "base/common.h"

// CRC-32C. The first uses the processor's instruction if it has one, and otherwise the second.
uint32_t hc_crc32c(const void *bytes, size_t size);
uint32_t hc_crc32c_portable(const void *bytes, size_t size);
// The CRC-32C, masked as the files store it.
uint32_t hc_tfrecord_checksum(const void *bytes, size_t size);

#endif
