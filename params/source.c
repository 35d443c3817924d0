#include "params/source.h"

#include "base/text.h"

bool hc_read_params_text(const char *path, hc_buffer *text) {
    return hc_text_read(path, text);
}
