#include "io/inflate.h"

#include "base/error.h"

#ifdef HC_HAVE_LIBDEFLATE
#include <libdeflate.h>
#endif

enum { CHUNK = 1 << 16, LEAST_INPUT = 512, GZIP_OR_ZLIB = MAX_WBITS + 32, GZIP_FIRST_BYTE = 0x1F };

void hc_inflater_end(hc_inflater *inflater) {
    if (inflater->is_started)
        inflateEnd(&inflater->stream);
    *inflater = (hc_inflater){0};
}

bool hc_inflater_start(hc_inflater *inflater) {
    hc_inflater_end(inflater);
    inflater->is_started = inflateInit2(&inflater->stream, GZIP_OR_ZLIB) == Z_OK;
    return inflater->is_started || hc_fail("out of memory");
}

bool hc_inflater_start_bare(hc_inflater *inflater, int64_t offset) {
    hc_inflater_end(inflater);
    inflater->is_bare = true;
    inflater->offset = offset;
    inflater->is_started = inflateInit2(&inflater->stream, -MAX_WBITS) == Z_OK;
    return inflater->is_started || hc_fail("out of memory");
}

bool hc_inflater_copy(hc_inflater *to, hc_inflater *from) {
    hc_inflater_end(to);
    to->offset = from->offset;
    to->is_bare = from->is_bare;
    to->is_between_streams = from->is_between_streams;
    to->is_started = inflateCopy(&to->stream, &from->stream) == Z_OK;
    return to->is_started || hc_fail("out of memory");
}

// Input that is left over is read again next time, so that a place needs no buffer of its own.
static bool inflate_chunk(hc_inflater *inflater, const hc_file *file, char *bytes, int64_t size,
                          int64_t *got) {
    unsigned char input[CHUNK];
    int64_t offered = hc_min64(hc_min64(CHUNK, size + LEAST_INPUT), file->size - inflater->offset);
    if (!hc_file_read(file, inflater->offset, input, (size_t)offered))
        return false;
    z_stream *stream = &inflater->stream;
    // gzip files may be joined end to end.
    if (inflater->is_between_streams)
        inflateReset(stream);
    stream->next_in = input;
    stream->avail_in = (uInt)offered;
    stream->next_out = (unsigned char *)bytes;
    stream->avail_out = (uInt)size;
    int status = inflate(stream, Z_NO_FLUSH);
    inflater->offset += offered - stream->avail_in;
    inflater->is_between_streams = status == Z_STREAM_END;
    *got += size - stream->avail_out;
    stream->next_in = stream->next_out = NULL;
    if (status == Z_MEM_ERROR)
        return hc_fail("out of memory");
    if (status == Z_BUF_ERROR)
        return hc_fail("the file has been cut short: its compressed stream does not end");
    return status == Z_OK || status == Z_STREAM_END ||
           hc_fail("the file is damaged, or is no plain, gzip or zlib file of its format (%s)",
                   stream->msg ? stream->msg : zError(status));
}

bool hc_inflate(hc_inflater *inflater, const hc_file *file, char *bytes, int64_t size,
                int64_t *got) {
    char skipped[CHUNK];
    *got = 0;
    while (*got < size &&
           !(inflater->is_between_streams && (inflater->is_bare || inflater->offset == file->size)))
        if (!inflate_chunk(inflater, file, bytes ? bytes + *got : skipped,
                           hc_min64(size - *got, bytes ? INT32_MAX : CHUNK), got))
            return false;
    return true;
}

#ifdef HC_HAVE_LIBDEFLATE

bool hc_inflate_whole(const hc_file *file, hc_buffer *scratch, hc_buffer *content) {
    if (file->size / 2 > (int64_t)content->size + LEAST_INPUT)
        return false;
    if (!hc_buffer_resize(scratch, file->size, 1) ||
        !hc_file_read(file, 0, scratch->data, scratch->size)) {
        hc_error_clear();
        return false;
    }
    struct libdeflate_decompressor *decoder = libdeflate_alloc_decompressor();
    size_t used = 0;
    bool ok = decoder && (scratch->data[0] == GZIP_FIRST_BYTE ? libdeflate_gzip_decompress_ex
                                                              : libdeflate_zlib_decompress_ex)(
                             decoder, scratch->data, scratch->size, content->data, content->size,
                             &used, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(decoder);
    return ok && used == scratch->size;
}

#else

bool hc_inflate_whole(const hc_file *file, hc_buffer *scratch, hc_buffer *content) {
    (void)file, (void)scratch, (void)content;
    return false;
}

#endif
