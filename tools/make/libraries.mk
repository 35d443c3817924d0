# The libraries to link, and the optional ones that this machine has.

# $(call compiles,HEADER)
compiles = $(shell $(MPICC) $(CPPFLAGS) -E -include stdio.h -include $(1) -x c /dev/null \
                   >/dev/null 2>&1 && echo yes)

# Looked for once, and only by a recipe that needs the answer.
HAS_JPEG = $(eval HAS_JPEG := $(call compiles,jpeglib.h))$(HAS_JPEG)
HAS_LIBDEFLATE = $(eval HAS_LIBDEFLATE := $(call compiles,libdeflate.h))$(HAS_LIBDEFLATE)

LIBRARY_FLAGS = $(if $(HAS_JPEG),-DHC_HAVE_JPEG) $(if $(HAS_LIBDEFLATE),-DHC_HAVE_LIBDEFLATE)
LIBS = -lpng -lz -liniparser -lm $(if $(HAS_JPEG),-ljpeg) $(if $(HAS_LIBDEFLATE),-ldeflate)
