# The libraries to link, and the optional ones that this machine has.

# $(call compiles,HEADER,FLAGS)
compiles = $(shell $(MPICC) $(CPPFLAGS) $(2) -E -include stdio.h -include $(1) -x c /dev/null \
                   >/dev/null 2>&1 && echo yes)

# Looked for once, and only by a recipe that needs the answer.
HAS_JPEG = $(eval HAS_JPEG := $(call compiles,jpeglib.h))$(HAS_JPEG)
HAS_INIPARSER = $(eval HAS_INIPARSER := $(call compiles,iniparser/iniparser.h))$(HAS_INIPARSER)
HAS_LIBDEFLATE = $(eval HAS_LIBDEFLATE := $(call compiles,libdeflate.h))$(HAS_LIBDEFLATE)
# Distributions differ in where they put Lua and in what they call it. LUA_FLAGS and LUA_LIBS say it
# for one that pkg-config does not know; `make HAS_LUA=` builds without.
lua_config = $(shell for name in lua5.4 lua-5.4 lua54 'lua >= 5.4'; do \
                         pkg-config $(1) "$$name" 2>/dev/null && break; done)
LUA_FLAGS ?= $(eval LUA_FLAGS := $(patsubst -I%,-isystem %,$(call lua_config,--cflags)))$(LUA_FLAGS)
LUA_LIBS ?= $(eval LUA_LIBS := $(call lua_config,--libs))$(LUA_LIBS)
HAS_LUA = $(eval HAS_LUA := $(and $(LUA_LIBS),$(call compiles,lauxlib.h,$(LUA_FLAGS))))$(HAS_LUA)
# So it is with HDF5. Its flags reach only the one file that calls it.
hdf5_config = $(shell pkg-config $(1) hdf5 2>/dev/null)
HDF5_FLAGS ?= $(eval HDF5_FLAGS := $(patsubst -I%,-isystem %,$(call hdf5_config,--cflags)))$(HDF5_FLAGS)
HDF5_LIBS ?= $(eval HDF5_LIBS := $(or $(call hdf5_config,--libs),-lhdf5))$(HDF5_LIBS)
HAS_HDF5 = $(eval HAS_HDF5 := $(and $(HDF5_LIBS),$(call compiles,hdf5.h,$(HDF5_FLAGS))))$(HAS_HDF5)
$(BUILD)/obj/io/arrays/hdf5.o tidy/io/arrays/hdf5.c: \
    private BASE_FLAGS += $(if $(HAS_HDF5),-DHC_HAVE_HDF5 $(HDF5_FLAGS))

LIBRARY_FLAGS = $(if $(HAS_JPEG),-DHC_HAVE_JPEG) $(if $(HAS_LIBDEFLATE),-DHC_HAVE_LIBDEFLATE) \
                $(if $(HAS_INIPARSER),-DHC_HAVE_INIPARSER) $(if $(HAS_LUA),-DHC_HAVE_LUA $(LUA_FLAGS))
LIBS = -lpng -lz -ljansson $(if $(HAS_JPEG),-ljpeg) $(if $(HAS_LIBDEFLATE),-ldeflate) \
       $(if $(HAS_INIPARSER),-liniparser) $(if $(HAS_LUA),$(LUA_LIBS)) \
       $(if $(HAS_HDF5),$(HDF5_LIBS)) -lm

# What this build cannot do, as words for the shell.
LEFT_OUT = $(if $(HAS_JPEG),,'libjpeg: JPEG input') $(if $(HAS_LUA),,'Lua 5.4: Lua params') \
           $(if $(HAS_HDF5),,'libhdf5: HDF5 files') \
           $(if $(HAS_INIPARSER),,'iniparser: "Key = value" in config files ("Key:value" works)')
SAY_LEFT_OUT = set -- $(LEFT_OUT); for what; do echo "Off in this build, for lack of $$what"; done

# What no build can do without and this machine lacks, in the same form.
LACKING = $(if $(call compiles,omp.h,-fopenmp), \
               $(if $(call compiles,mpi.h),,'the headers of your MPI (or set MPICC=none)') \
               $(if $(call compiles,png.h),,'libpng with its headers (libpng-dev)') \
               $(if $(call compiles,zlib.h),,'zlib with its headers (zlib1g-dev)') \
               $(if $(call compiles,jansson.h),,'Jansson with its headers (libjansson-dev)'), \
               'a C compiler with OpenMP, such as gcc ($(firstword $(MPICC)) fails; MPICC or CC names another)')
