#include "io/pvp/header.h"

#include "base/error.h"

bool hc_pvp_read_header(const hc_file *file, int64_t offset, hc_pvp_header *header) {
    const char *path = file->path.text;
    if (file->size - offset < (int64_t)sizeof *header)
        return hc_fail("%s is too short to hold a PVP header", path);
    if (!hc_file_read(file, offset, header, sizeof *header))
        return false;
    size_t size = hc_pvp_holds_weights(header) ? sizeof(hc_pvp_weight_header) : sizeof *header;
    if (header->header_size != (int32_t)size)
        return hc_fail("%s is not a PVP file: its headerSize is %d, not %zu", path,
                       header->header_size, size);
    if (header->file_type < HC_PVP_BINARY || header->file_type > HC_PVP_SPARSE)
        return hc_fail("%s has PVP file type %d, but only types 2 to 6 can be read", path,
                       header->file_type);
    return true;
}

bool hc_pvp_peek(const char *path, hc_pvp_header *header) {
    hc_file file;
    *header = (hc_pvp_header){.file_type = HC_PVP_SHARED};
    bool ok = hc_file_open(&file, path, HC_FILE_READ) &&
              (file.size == 0 || hc_pvp_read_header(&file, 0, header));
    return hc_file_close(&file) && ok;
}
